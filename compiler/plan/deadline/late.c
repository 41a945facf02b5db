/* Finds the ops that a finished plan makes late. */
#include <inttypes.h>

#include "base/arith.h"
#include "base/sort.h"
#include "model/lanes.h"
#include "plan/deadline/deadline.h"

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

/* Whichever worker is free first takes the step; a unit has one step a level. */
static Cycles start_in_level(Region *region, const Plan *plan, const Step *step, Heap *workers,
                             Cycles barrier) {
    Cycles start = max_u64(step->start, barrier);
    if (!lane_is_unit(plan, step->lane)) {
        Keyed worker = heap_pop(workers);
        start = max_u64(start, worker.key);
        heap_push(region, workers, start + (step_is_async(plan, step) ? 0 : step->cycles),
                  worker.id);
    }
    return start;
}

/* A plan's times leave out the barriers, so this puts them in. */
static Cycles *ends_by_levels(Region *region, const Plan *plan, uint32_t worker_count) {
    Keyed *by_depth = NEW_ARRAY(region, Keyed, plan->steps.count);
    for (StepId id = 0; id < plan->steps.count; id++) {
        by_depth[id] = (Keyed){plan->steps.items[id].depth, id};
    }
    sort_keyed(by_depth, plan->steps.count);
    Heap workers = {0};
    for (LaneId lane = 0; lane < worker_count; lane++) {
        heap_push(region, &workers, 0, lane);
    }
    Cycles *ends = NEW_ARRAY(region, Cycles, plan->steps.count);
    Cycles handover = worker_count > 1 ? plan->graph->handover_cycles : 0;
    Cycles barrier = 0, last_end = 0;
    for (uint32_t i = 0; i < plan->steps.count; i++) {
        StepId id = by_depth[i].id;
        const Step *step = &plan->steps.items[id];
        if (i > 0 && step->depth > 1 && step->depth > by_depth[i - 1].key) {
            barrier = last_end + handover;
        }
        if (step->kind != STEP_JOIN) {
            ends[id] = start_in_level(region, plan, step, &workers, barrier) + step->cycles;
            last_end = max_u64(last_end, ends[id]);
        }
    }
    return ends;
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

const Cycles *plan_step_ends(Region *region, const Plan *plan) {
    if (plan->options.mode == MODE_LEVELS) {
        const Cycles *ends = ends_by_levels(region, plan, plan->options.workers);
        bool runs_alone = first_late_step(plan, ends) != NO_ID && leaves_other_workers_idle(plan);
        return runs_alone ? ends_by_levels(region, plan, 1) : ends;
    }
    Cycles *ends = NEW_ARRAY(region, Cycles, plan->steps.count);
    for (StepId id = 0; id < plan->steps.count; id++) {
        ends[id] = step_end(&plan->steps.items[id]);
    }
    return ends;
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
