/* Runs the stages of the spill search for each goal in turn: recipes, then local search. The
 * fewest cycles are sought from a plan with little traffic, which also sets the default limit. */
#include "plan/spill/spill.h"

#include <inttypes.h>

#include "base/progress.h"
#include "plan/deadline/deadline.h"
#include "plan/depend.h"
#include "plan/finish.h"
#include "plan/spill/bounds.h"
#include "plan/spill/seeker.h"
#include "plan/spill/stays.h"
#include "plan/spill/timetable.h"

enum {
    STEPS_PER_NODE_SQUARED = 80, /* a small graph has little to try */
    BASE_STEPS = 24000000,
    STEPS_PER_NODE = 700,
    RECIPE_TRIES = 2000,
    RECIPE_OVERHEAD = 100, /* in nodes */
    USUAL_USES = 2,        /* of a node; with more, each step takes longer */
    EFFORT_FACTOR = 20,
    LEAST_MENDING_STEPS = 400000, /* a refusal is worth more than a small graph's budget */
    MOST_TIGHTENINGS = 4,
    DEFAULT_EXTRA_TRAFFIC_DIVISOR = 10,
};

typedef struct {
    Plan *plan;            /* NULL when none was found */
    Bytes traffic_limit;   /* within which its cycles were made fewest */
    bool is_worth_another; /* it is late for reasons that another search would know of */
} Outcome;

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
    if (has_deadlines(seeker->leads->problem->graph)) {
        Goal on_time = {OBJECTIVE_TIME, options->max_traffic, UNLIMITED, UNLIMITED};
        pursue(seeker, cookbook, on_time, max_u64(steps, LEAST_MENDING_STEPS));
        if (seeker->best_cost.lateness > 0) {
            return;
        }
    }
    uint64_t first_step = seeker->window->steps;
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
    uint64_t unspent = steps - min_u64(steps, seeker->window->steps - first_step);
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
                   "found no plan within --max-traffic %" PRIu64 "%s found moves %" PRIu64 " bytes",
                   problem->options->max_traffic,
                   has_deadlines(problem->graph) ? " that meets the deadlines; the best"
                                                 : "; the least",
                   cost.bytes);
        return false;
    }
    return true;
}

/* By node. */
static Cycles *simulated_ends(Region *region, const Seeker *seeker) {
    Cycles *ends = NEW_ARRAY(region, Cycles, seeker->leads->problem->nodes.count);
    for (uint32_t i = 0; i < seeker->best_events.count; i++) {
        const Event *event = &seeker->best_events.items[i];
        if (event->kind == EVENT_CALL) {
            ends[event->subject] = max_u64(ends[event->subject], event->end);
        }
    }
    return ends;
}

static Outcome plan_problem(Region *region, const Problem *problem, Diag *diag) {
    SpillBounds bounds = find_spill_bounds(region, problem);
    const Leads *coarse = coarse_leads(region, problem);
    Seeker *seeker = seeker_new(region, fine_leads(region, coarse));
    seek(seeker, cookbook_new(seeker, coarse), &bounds);
    progress_clear();
    Itinerary itinerary;
    if (!check_outcome(seeker, diag) ||
        !find_stays(region, problem, &seeker->best_events, &itinerary, diag)) {
        return (Outcome){0};
    }
    Plan *plan = write_spill_plan(problem, &itinerary);
    plan->makespan_lower_bound = bounds.cycles;
    plan->traffic_lower_bound = bounds.traffic;
    for (PoolId pool = 0; pool < problem->graph->pools.count; pool++) {
        plan->pools[pool].lower_bound = bounds.operands[pool];
        plan->pools[pool].proved_least = plan->pools[pool].size == bounds.operands[pool];
    }
    plan_finish(plan);
    bool is_worth_another =
        first_late_op(plan) != NO_ID && problem->timetable && seeker->best_cost.lateness == 0 &&
        timetable_tighten(problem->timetable, problem, simulated_ends(region, seeker), plan);
    return (Outcome){plan, seeker->goal.most_bytes, is_worth_another};
}

static Outcome attempt(const Flow *flow, const Options *options, bool takes_last_pools,
                       Diag *diag) {
    Region *region = region_new();
    Problem *problem = problem_new(region, flow, options, takes_last_pools);
    Outcome outcome =
        check_fit(region, problem, diag) ? plan_problem(region, problem, diag) : (Outcome){0};
    for (int round = 0; round < MOST_TIGHTENINGS && outcome.is_worth_another; round++) {
        plan_free(outcome.plan);
        outcome = plan_problem(region, problem, diag);
    }
    region_free(region);
    return outcome;
}

static bool has_pool_choices(const Graph *graph) {
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        if (graph->buffers.items[id].pools.count > 1) {
            return true;
        }
    }
    return false;
}

static Outcome attempt_quietly(const Flow *flow, const Options *options) {
    Outcome outcome = attempt(flow, options, false, &(Diag){0});
    return outcome.plan || !has_pool_choices(flow->graph)
               ? outcome
               : attempt(flow, options, true, &(Diag){0});
}

/* The storage as declared can fit where `replan` does not: it parts one name into two operands, and
 * leaves groups that no name covers. Errors are those of the first attempt, which is made again. */
static Outcome search_spills(const Flow *flow, const Options *options, Diag *diag) {
    Outcome outcome = options->replan || has_pool_choices(flow->graph)
                          ? attempt_quietly(flow, options)
                          : (Outcome){0};
    if (!outcome.plan && options->replan) {
        Region *region = region_new();
        const Flow *declared = depend(region, flow->graph, false, &(Diag){0});
        outcome = declared ? attempt_quietly(declared, options) : outcome;
        region_free(region);
    }
    return outcome.plan ? outcome : attempt(flow, options, false, diag);
}

static Cost cost_of(const Plan *plan) {
    return plan->options.order_only ? (Cost){.bytes = plan_measure_peaks(plan, NULL)}
                                    : (Cost){.faults = first_late_op(plan) != NO_ID,
                                             .bytes = plan->traffic,
                                             .cycles = plan->makespan};
}

/* A longer search takes other turns, and can end worse, so the default one is run as well. The two
 * are judged under the lower of their limits on traffic. */
static Plan *search_twice(const Flow *flow, const Options *options, Diag *diag) {
    Options usual_options = *options;
    usual_options.effort = EFFORT_DEFAULT;
    Outcome usual = search_spills(flow, &usual_options, &(Diag){0});
    if (!usual.plan) {
        return search_spills(flow, options, diag).plan;
    }
    usual.plan->options.effort = options->effort;
    Outcome longer = search_spills(flow, options, &(Diag){0});
    if (!longer.plan) {
        return usual.plan;
    }
    Goal goal = {.objective = options->objective,
                 .most_bytes = min_u64(usual.traffic_limit, longer.traffic_limit)};
    bool keeps_usual = cost_is_better(&goal, cost_of(usual.plan), cost_of(longer.plan));
    plan_free(keeps_usual ? longer.plan : usual.plan);
    return keeps_usual ? usual.plan : longer.plan;
}

Plan *plan_spill(const Flow *flow, const Options *options, Diag *diag) {
    if (flow->graph->timeline) {
        diag_error(diag, flow->graph->position, "%s",
                   options->order_only
                       ? "--objective peak with --npu-plan cannot be used with a 'timeline'"
                       : "a 'timeline' cannot be planned with spills: raise the capacities");
        return NULL;
    }
    Plan *plan = options->effort == EFFORT_MAX ? search_twice(flow, options, diag)
                                               : search_spills(flow, options, diag).plan;
    if (plan && first_late_op(plan) != NO_ID) {
        report_late_plan(plan, diag);
        plan_free(plan);
        return NULL;
    }
    return plan;
}
