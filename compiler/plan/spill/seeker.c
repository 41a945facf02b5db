#include "plan/spill/seeker.h"

#include <string.h>

#include "base/progress.h"

Draft draft_new(Region *region, const Leads *leads) {
    return (Draft){.order = NEW_ARRAY(region, LeadId, leads->count),

                   .hints = NEW_ARRAY(region, Hint, leads->problem->uses.count)};
}

void draft_copy(Draft *to, const Draft *from, const Leads *leads) {
    memcpy(to->order, from->order, leads->count * sizeof *to->order);
    memcpy(to->hints, from->hints, leads->problem->uses.count * sizeof *to->hints);
    to->policy = from->policy;
}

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

bool cost_is_better(const Goal *goal, Cost one, Cost other) {
    if (one.faults != other.faults) {
        return one.faults < other.faults;
    }
    if (one.lateness != other.lateness) {
        return one.lateness < other.lateness;
    }
    Bytes allowed = goal->objective == OBJECTIVE_TIME ? goal->most_bytes : 0;
    if (max_u64(one.bytes, allowed) != max_u64(other.bytes, allowed)) {
        return one.bytes < other.bytes;
    }
    return one.cycles != other.cycles ? one.cycles < other.cycles : one.bytes < other.bytes;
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
    for (uint32_t i = 0; i < seeker->best_events.count; i++) {
        const Event *event = &seeker->best_events.items[i];
        if (event->kind != EVENT_PLACE) {
            weights[event->lane] += (float)(event->end - event->start);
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
    EventVec spare = seeker->best_events;
    seeker->best_events = seeker->window->events;
    seeker->window->events = spare;
    seeker->best_cost = cost;
    seeker->fault_node = seeker->window->fault_node;
    seeker->fault_pool = seeker->window->fault_pool;
    draft_copy(&seeker->best, draft, seeker->leads);
    weigh_lanes(seeker);
    return true;
}
