#include "plan/spill/seeker.h"

#include <string.h>

#include "base/progress.h"

Seeker *seeker_new(Region *region, const Leads *leads) {
    Seeker *seeker = NEW(region, Seeker);
    *seeker = (Seeker){.region = region,
                       .leads = leads,
                       .window = window_new(region, leads),
                       .lane_weights = NEW_ARRAY(region, float, leads->problem->lane_count),
                       .best = draft_new(region, leads),
                       .best_cost = COST_REJECTED};
    return seeker;
}

uint64_t seeker_steps_left(const Seeker *seeker) {
    Cost best = seeker->best_cost;
    uint64_t steps = seeker->window->steps;
    bool is_met = cost_is_sound(best) && best.bytes <= seeker->goal.enough_bytes &&
                  best.cycles <= seeker->goal.enough_cycles;
    progress_show("spilling", steps, seeker->step_limit);
    return is_met || steps >= seeker->step_limit ? 0 : seeker->step_limit - steps;
}

/* The busiest lanes decide how soon a run can end, so they weigh most. */
static void weigh_lanes(Seeker *seeker) {
    uint32_t lane_count = seeker->leads->problem->lane_count;
    float *weights = seeker->lane_weights, total = 0;
    memset(weights, 0, lane_count * sizeof *weights);
    for (uint32_t i = 0; i < seeker->best_actions.count; i++) {
        const Action *action = &seeker->best_actions.items[i];
        if (action->kind != ACTION_PLACE) {
            weights[action->lane] += (float)(action->end - action->start);
        }
    }
    for (LaneId lane = 0; lane < lane_count; lane++) {
        weights[lane] /= (float)seeker->best_cost.cycles + 1;
        weights[lane] *= weights[lane];
        total += weights[lane];
    }
    for (LaneId lane = 0; total > 0 && lane < lane_count; lane++) {
        weights[lane] /= total;
    }
}

bool seeker_offer(Seeker *seeker, const Draft *draft, Cost cost) {
    if (!cost_is_better(&seeker->goal, cost, seeker->best_cost)) {
        return false;
    }
    ActionVec spare = seeker->best_actions;
    seeker->best_actions = seeker->window->actions;
    seeker->window->actions = spare;
    seeker->best_cost = cost;
    seeker->fault_node = seeker->window->fault_node;
    seeker->fault_pool = seeker->window->fault_pool;
    draft_copy(&seeker->best, draft, seeker->leads);
    weigh_lanes(seeker);
    return true;
}
