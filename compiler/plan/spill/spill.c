/* Runs the stages of the spill search for each goal in turn: recipes, then local search. The
 * fewest cycles are sought from a plan with little traffic, which also sets the default limit. */
#include "plan/spill/spill.h"

#include <inttypes.h>

#include "base/progress.h"
#include "plan/depend.h"
#include "plan/finish.h"
#include "plan/spill/bounds.h"
#include "plan/spill/seeker.h"
#include "plan/spill/stays.h"

enum {
    STEPS_PER_NODE_SQUARED = 80, /* a small graph has little to try */
    BASE_STEPS = 24000000,
    STEPS_PER_NODE = 700,
    RECIPE_TRIES = 2000,
    RECIPE_OVERHEAD = 100, /* in nodes */
    USUAL_USES = 2,        /* of a node; with more, each step takes longer */
    EFFORT_FACTOR = 20,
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

static void pursue(Seeker *seeker, Cookbook *cookbook, Goal goal, uint64_t steps) {
    seeker->goal = goal;
    seeker->step_limit = seeker->window->steps + steps;
    const Problem *problem = seeker->leads->problem;
    uint64_t tastes = problem->options->effort == EFFORT_MAX ? 8 * RECIPE_TRIES : RECIPE_TRIES;
    try_recipes(cookbook, min_u64(steps / 2, tastes * (problem->nodes.count + RECIPE_OVERHEAD)));
    refine(seeker, cookbook);
}

static void seek(Seeker *seeker, Cookbook *cookbook, const SpillBounds *bounds) {
    const Options *options = seeker->leads->problem->options;
    uint64_t steps = step_budget(seeker->leads->problem);
    if (options->order_only) {
        pursue(seeker, cookbook, (Goal){OBJECTIVE_PEAK, UNLIMITED, bounds->peak, UNLIMITED},
               2 * steps);
        return;
    }
    bool wants_time = options->objective == OBJECTIVE_TIME;
    bool has_limit = wants_time && options->max_traffic != UNLIMITED;
    Bytes enough = has_limit ? max_u64(options->max_traffic, bounds->traffic) : bounds->traffic;
    pursue(seeker, cookbook, (Goal){OBJECTIVE_TRAFFIC, UNLIMITED, enough, UNLIMITED}, steps);
    Bytes least = seeker->best_cost.bytes;
    if (seeker->best_cost.faults > 0 || least > options->max_traffic) {
        return;
    }
    Bytes limit = has_limit    ? options->max_traffic
                  : wants_time ? least + least / DEFAULT_EXTRA_TRAFFIC_DIVISOR
                               : least;
    uint64_t unspent = steps - min_u64(steps, seeker->window->steps);
    steps = has_limit ? steps + unspent / 3 : (unspent + (wants_time ? steps : 0)) / 2;
    pursue(seeker, cookbook, (Goal){OBJECTIVE_TIME, limit, limit, bounds->cycles}, steps);
}

static bool check_outcome(const Seeker *seeker, Diag *diag) {
    const Problem *problem = seeker->leads->problem;
    Cost cost = seeker->best_cost;
    if (cost.faults > 0) {
        report_no_room(problem, seeker->fault_node, seeker->fault_pool, diag);
        return false;
    }
    if (!problem->options->order_only && cost.bytes > problem->options->max_traffic) {
        diag_error(diag, problem->graph->position,
                   "found no plan within --max-traffic %" PRIu64 "; the least found moves %" PRIu64
                   " bytes",
                   problem->options->max_traffic, cost.bytes);
        return false;
    }
    return true;
}

static Plan *plan_problem(Region *region, const Problem *problem, Diag *diag) {
    SpillBounds bounds = find_spill_bounds(region, problem);
    const Leads *coarse = coarse_leads(region, problem);
    Seeker *seeker = seeker_new(region, fine_leads(region, coarse));
    seek(seeker, cookbook_new(seeker, coarse), &bounds);
    progress_clear();
    Itinerary itinerary;
    if (!check_outcome(seeker, diag) ||
        !find_stays(region, problem, &seeker->best_events, &itinerary, diag)) {
        return NULL;
    }
    Plan *plan = write_spill_plan(problem, &itinerary);
    plan->makespan_lower_bound = bounds.cycles;
    plan->traffic_lower_bound = bounds.traffic;
    for (PoolId pool = 0; pool < problem->graph->pools.count; pool++) {
        plan->pools[pool].lower_bound = bounds.operands[pool];
        plan->pools[pool].proved_least = plan->pools[pool].size == bounds.operands[pool];
    }
    plan_finish(plan);
    return plan;
}

static Plan *attempt(const Flow *flow, const Options *options, bool takes_last_pools, Diag *diag) {
    Region *region = region_new();
    Problem *problem = problem_new(region, flow, options, takes_last_pools);
    Plan *plan = check_fit(region, problem, diag) ? plan_problem(region, problem, diag) : NULL;
    region_free(region);
    return plan;
}

static bool has_pool_choices(const Graph *graph) {
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        if (graph->buffers.items[id].pools.count > 1) {
            return true;
        }
    }
    return false;
}

static Plan *attempt_quietly(const Flow *flow, const Options *options) {
    Plan *plan = attempt(flow, options, false, &(Diag){0});
    return plan || !has_pool_choices(flow->graph) ? plan : attempt(flow, options, true, &(Diag){0});
}

/* The storage as declared can fit where `replan` does not: it parts one name into two operands, and
 * leaves groups that no name covers. Errors are those of the first attempt, which is made again. */
Plan *plan_spill(const Flow *flow, const Options *options, Diag *diag) {
    if (flow->graph->timeline) {
        diag_error(diag, flow->graph->position, "%s",
                   options->order_only
                       ? "--objective peak with --npu-plan cannot be used with a 'timeline'"
                       : "a 'timeline' cannot be planned with spills: raise the capacities");
        return NULL;
    }
    Plan *plan =
        options->replan || has_pool_choices(flow->graph) ? attempt_quietly(flow, options) : NULL;
    if (!plan && options->replan) {
        Region *region = region_new();
        const Flow *declared = depend(region, flow->graph, false, &(Diag){0});
        plan = declared ? attempt_quietly(declared, options) : NULL;
        region_free(region);
    }
    return plan ? plan : attempt(flow, options, false, diag);
}
