#include "plan/spill/goals.h"

#include "base/progress.h"
#include "plan/deadline/deadline.h"
#include "plan/spill/refine.h"

enum {
    STEPS_PER_NODE_SQUARED = 80, /* a small graph has little to try */
    BASE_STEPS = 24000000,
    STEPS_PER_NODE = 700,
    RECIPE_TRIES = 2000,
    RECIPE_OVERHEAD = 100, /* in nodes */
    USUAL_USES = 2,        /* of a node; with more, each step takes longer */
    EFFORT_FACTOR = 20,
    LEAST_ON_TIME_STEPS = 400000, /* even a small graph is worth these before it is refused */
    DEFAULT_EXTRA_TRAFFIC_DIVISOR = 10,
};

/* For one goal. */
static uint64_t step_budget(const Problem *problem) {
    uint64_t nodes = problem->nodes.count;
    uint64_t steps = min_u64(BASE_STEPS, STEPS_PER_NODE_SQUARED * nodes * nodes);
    steps += STEPS_PER_NODE * nodes;
    double weight = (double)(nodes + problem->uses.count) / (double)((1 + USUAL_USES) * nodes + 1);
    steps = weight > 1 ? (uint64_t)((double)steps / weight) : steps;
    Effort effort = problem->options->effort;
    return effort == EFFORT_MAX    ? steps + (EFFORT_FACTOR - 1) * min_u64(steps, BASE_STEPS)
           : effort == EFFORT_FAST ? steps / EFFORT_FACTOR + 64 * nodes
                                   : steps;
}

/* Returns the steps that it leaves. */
static uint64_t pursue(Seeker *seeker, Trials *trials, Goal goal, uint64_t steps) {
    seeker->goal = goal;
    seeker->step_limit = seeker->window->steps + steps;
    const Problem *problem = seeker->leads->problem;
    uint64_t tries = problem->options->effort == EFFORT_MAX ? 8 * RECIPE_TRIES : RECIPE_TRIES;
    try_recipes(trials, min_u64(steps / 2, tries * (problem->nodes.count + RECIPE_OVERHEAD)));
    refine(seeker, trials);
    return seeker->step_limit - min_u64(seeker->step_limit, seeker->window->steps);
}

/* The search for time is the one that shortens waits. It stops at the first draft that is sound. */
static bool get_on_time(Seeker *seeker, Trials *trials, uint64_t steps) {
    Goal goal = {OBJECTIVE_TIME, seeker->leads->problem->options->max_traffic, UNLIMITED,
                 UNLIMITED};
    pursue(seeker, trials, goal, max_u64(steps, LEAST_ON_TIME_STEPS));
    return seeker->best_cost.lateness == 0;
}

static void cut_traffic_then_cycles(Seeker *seeker, Trials *trials, const SpillBounds *bounds,
                                    uint64_t steps) {
    const Options *options = seeker->leads->problem->options;
    bool wants_time = options->objective == OBJECTIVE_TIME;
    bool has_limit = wants_time && options->max_traffic != UNLIMITED;
    Bytes enough = has_limit ? max_u64(options->max_traffic, bounds->traffic) : bounds->traffic;
    uint64_t unspent =
        pursue(seeker, trials, (Goal){OBJECTIVE_TRAFFIC, UNLIMITED, enough, UNLIMITED}, steps);
    Bytes least = seeker->best_cost.bytes;
    if (seeker->best_cost.faults > 0 || least > options->max_traffic) {
        return;
    }
    Bytes limit = has_limit    ? options->max_traffic
                  : wants_time ? least + least / DEFAULT_EXTRA_TRAFFIC_DIVISOR
                               : least;
    /* Even when only traffic counts, this goal is worth a share: fewer cycles often spill less. */
    steps = has_limit ? steps + unspent / 3 : (unspent + (wants_time ? steps : steps / 2)) / 2;
    pursue(seeker, trials, (Goal){OBJECTIVE_TIME, limit, limit, bounds->cycles}, steps);
}

const Seeker *pursue_goals(Region *region, const Problem *problem, const SpillBounds *bounds) {
    const Leads *coarse = coarse_leads(region, problem);
    Seeker *seeker = seeker_new(region, fine_leads(region, coarse));
    Trials *trials = trials_new(seeker, coarse);
    uint64_t steps = step_budget(problem);
    if (problem->options->order_only) {
        pursue(seeker, trials, (Goal){OBJECTIVE_PEAK, UNLIMITED, bounds->peak, UNLIMITED},
               2 * steps);
    } else if (!has_deadlines(problem->graph) || get_on_time(seeker, trials, steps)) {
        cut_traffic_then_cycles(seeker, trials, bounds, steps);
    }
    progress_clear();
    return seeker;
}
