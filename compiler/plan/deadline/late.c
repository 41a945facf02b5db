/* Finds the ops that a finished plan makes late. */
#include <inttypes.h>

#include "base/arith.h"
#include "plan/deadline/deadline.h"
#include "plan/order/levels.h"

static bool is_late(const Plan *plan, const Cycles *ends, StepId id) {
    const Step *step = &plan->steps.items[id];
    return step->kind == STEP_CALL && ends[id] > plan->graph->ops.items[step->op].deadline;
}

static StepId first_late_step(const Plan *plan, const Cycles *ends) {
    for (StepId id = 0; id < plan->steps.count; id++) {
        if (is_late(plan, ends, id)) {
            return id;
        }
    }
    return NO_ID;
}

static bool leaves_other_workers_idle(const Plan *plan) {
    for (StepId id = 0; id < plan->steps.count; id++) {
        LaneId lane = plan->steps.items[id].lane;
        if (lane > 0 && lane < plan->options.workers) {
            return false;
        }
    }
    return true;
}

/* The report's own times must be on time too. */
static Cycles *no_sooner_than_planned(const Plan *plan, Cycles *ends) {
    for (StepId id = 0; id < plan->steps.count; id++) {
        ends[id] = max_u64(ends[id], step_end(&plan->steps.items[id]));
    }
    return ends;
}

const Cycles *plan_step_ends(Region *region, const Plan *plan) {
    if (plan->options.mode != MODE_LEVELS) {
        return no_sooner_than_planned(plan, NEW_ARRAY(region, Cycles, plan->steps.count));
    }
    Cycles *ends = ends_by_levels(region, plan, plan->options.workers);
    bool runs_alone = first_late_step(plan, ends) != NO_ID && leaves_other_workers_idle(plan);
    return no_sooner_than_planned(plan, runs_alone ? ends_by_levels(region, plan, 1) : ends);
}

OpId first_late_op(const Plan *plan) {
    if (plan->graph->timeline || !has_deadlines(plan->graph)) {
        return NO_ID;
    }
    Region *scratch = region_new();
    StepId late = first_late_step(plan, plan_step_ends(scratch, plan));
    region_free(scratch);
    return late == NO_ID ? NO_ID : plan->steps.items[late].op;
}

static bool is_bound_by_capacities(const Plan *plan) {
    bool has_capacity = false;
    for (PoolId pool = 0; pool < plan->graph->pools.count; pool++) {
        has_capacity |= plan->graph->pools.items[pool].capacity != UNLIMITED;
    }
    return has_capacity && !plan->options.order_only;
}

void report_late_plan(const Plan *plan, Diag *diag) {
    Region *scratch = region_new();
    const Cycles *ends = plan_step_ends(scratch, plan);
    StepId late = first_late_step(plan, ends);
    const Op *op = &plan->graph->ops.items[plan->steps.items[late].op];
    bool by_levels = plan->options.mode == MODE_LEVELS, is_bound = is_bound_by_capacities(plan);
    diag_error(diag, op->position,
               "no plan was found that %smeets the deadline of op '%s', %" PRIu64
               "; one may still exist",
               is_bound ? "both fits the pools and " : "", op->name, op->deadline);
    diag_note(diag, NO_POSITION, "one that was tried%s ends it at %" PRIu64 "%s",
              plan->traffic
                  ? region_printf(scratch, ", whose spills move %" PRIu64 " bytes,", plan->traffic)
                  : "",
              ends[late], by_levels ? ", counting the barriers of --mode levels" : "");
    /* The deadline pass found a schedule, but with a kept order it leaves the barriers out. */
    if (is_bound && !(by_levels && plan->options.keep_order)) {
        diag_note(diag, NO_POSITION, "with large enough pools, every deadline can be met");
    }
    region_free(scratch);
}
