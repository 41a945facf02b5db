#include "plan/spill/spill.h"

#include <inttypes.h>

#include "plan/deadline/deadline.h"
#include "plan/depend.h"
#include "plan/finish.h"
#include "plan/spill/dues.h"
#include "plan/spill/fit.h"
#include "plan/spill/goals.h"
#include "plan/spill/write.h"

enum { MOST_TIGHTENINGS = 4 };

typedef struct {
    Plan *plan;            /* NULL when none was found */
    Bytes traffic_limit;   /* within which its cycles were made fewest */
    bool is_worth_another; /* it is late for reasons that another search would know of */
} Outcome;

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

static Outcome plan_problem(Region *region, const Problem *problem, Diag *diag) {
    SpillBounds bounds = find_spill_bounds(region, problem);
    const Seeker *seeker = pursue_goals(region, problem, &bounds);
    Itinerary itinerary;
    if (!check_outcome(seeker, diag) ||
        !find_stays(region, problem, &seeker->best_actions, &itinerary, diag)) {
        return (Outcome){0};
    }
    Plan *plan = write_spill_plan(problem, &itinerary, &bounds);
    plan_finish(plan);
    bool is_worth_another = first_late_op(plan) != NO_ID && problem->dues &&
                            seeker->best_cost.lateness == 0 &&
                            dues_tighten(problem->dues, problem, &seeker->best_actions, plan);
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
    if (outcome.plan && first_late_op(outcome.plan) != NO_ID) {
        report_late_plan(outcome.plan, diag);
        plan_free(outcome.plan);
        return (Outcome){0};
    }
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
                                    : (Cost){.bytes = plan->traffic, .cycles = plan->makespan};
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
        diag_error(diag, flow->graph->position,
                   "--objective peak with --npu-plan cannot be used with a 'timeline'");
        return NULL;
    }
    return options->effort == EFFORT_MAX ? search_twice(flow, options, diag)
                                         : search_spills(flow, options, diag).plan;
}
