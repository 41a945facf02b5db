/* Checks each step's lane, cost, depth and time, and the totals that the plan claims. On a
 * timeline, times count from each epoch and steps can share a slot, so verify/timeline.h checks
 * them. */
#include <inttypes.h>

#include "base/arith.h"
#include "model/report.h"
#include "verify/check.h"

/* What a step passes on to a successor on a worker: the latest end, with the handover, of the
 * workers' steps behind it, and the latest on any other worker than that one. */
typedef struct {
    Cycles latest, runner_up;
    LaneId lane;
} Handover;

typedef struct {
    Check *check;
    Handover *handovers; /* by step */
    StepId *occupant;    /* by lane: the last step that held it */
    OpId *last_op;       /* by lane */
} Clock;

static bool ends_by(const Check *check, const Step *earlier, const Step *later) {
    return check->graph->timeline || step_end(earlier) <= later->start;
}

static void check_cost(Check *check, StepId id, UnitId unit, Cycles cycles) {
    const Plan *plan = check->plan;
    const Step *step = check_step(check, id);
    if (unit == NO_ID ? lane_is_unit(plan, step->lane)
                      : step->lane != plan->options.workers + unit) {
        step_fault(check, id, "may not run on '%s'",
                   plan_lane_name(check->region, plan, step->lane));
    } else if (step->cycles != cycles) {
        step_fault(check, id, "is given %" PRIu64 " cycles, but takes %" PRIu64, step->cycles,
                   cycles);
    }
}

static void check_move(Check *check, StepId id) {
    const Plan *plan = check->plan;
    const Step *step = check_step(check, id);
    const Operand *moved = moved_operand(plan, step);
    PoolId pool = moved->address.pool;
    if (pool == NO_ID || check->graph->pools.items[pool].spill.to == NO_ID) {
        step_fault(check, id, "moves a buffer whose memory does not spill");
        return;
    }
    const Spill *spill = &check->graph->pools.items[pool].spill;
    bool leaves = step->kind == STEP_SPILL_OUT || step->kind == STEP_DROP;
    Cycles cycles = step->kind == STEP_DROP
                        ? 0
                        : spill_cycles(spill, graph_footprint(check->graph, moved->buffer));
    UnitId unit = leaves ? spill->out_unit : spill->in_unit;
    if (step->kind == STEP_RELOAD && !check->graph->npu) {
        unit = check->graph->ops.items[step->op].unit;
        cycles = check->graph->ops.items[step->op].cycles;
    }
    check_cost(check, id, unit, cycles);
}

static void check_call(Clock *clock, StepId id) {
    Check *check = clock->check;
    const Step *step = check_step(check, id);
    const Op *op = &check->graph->ops.items[step->op];
    check_cost(check, id, op->unit, op_part_cycles(op, step->part));
    if (check->graph->timeline) {
        return;
    }
    if (step->start < op->release || step_end(step) > op->deadline) {
        step_fault(check, id, "runs from %" PRIu64 " to %" PRIu64 ", %s", step->start,
                   step_end(step),
                   step->start < op->release ? "before its release" : "past its deadline");
    }
    if (check->plan->options.keep_order && step->op < clock->last_op[step->lane]) {
        step_fault(check, id, "follows '%s', which --keep-order forbids",
                   check->graph->ops.items[clock->last_op[step->lane]].name);
    }
    clock->last_op[step->lane] = step->op;
}

static void check_lane(Clock *clock, StepId id) {
    Check *check = clock->check;
    const Step *step = check_step(check, id);
    if (!step_holds_lane(check->plan, step)) {
        return;
    }
    StepId occupant = clock->occupant[step->lane];
    if (occupant != NO_ID && !ends_by(check, check_step(check, occupant), step)) {
        step_fault(check, id, "starts at %" PRIu64 ", but %s holds '%s' until %" PRIu64,
                   step->start, check_step_name(check, occupant),
                   plan_lane_name(check->region, check->plan, step->lane),
                   step_end(check_step(check, occupant)));
    }
    /* Otherwise the edges between whole ops could not say what waits for what. */
    if (step->part > 0 && lane_is_unit(check->plan, step->lane) && occupant != NO_ID &&
        check->next_part[occupant] != id) {
        step_fault(check, id, "is parted from the part before it by %s, on their unit",
                   check_step_name(check, occupant));
    }
    clock->occupant[step->lane] = id;
}

static Handover join_handovers(Handover left, Handover right) {
    if (left.latest < right.latest) {
        return join_handovers(right, left);
    }
    left.runner_up =
        max_u64(left.runner_up, left.lane == right.lane ? right.runner_up : right.latest);
    return left;
}

static void check_handover(Clock *clock, StepId id, Handover behind) {
    Check *check = clock->check;
    const Step *step = check_step(check, id);
    if (step->kind == STEP_JOIN) {
        clock->handovers[id] = behind;
    } else if (!lane_is_unit(check->plan, step->lane) && check->graph->handover_cycles) {
        Cycles ready = behind.lane == step->lane ? behind.runner_up : behind.latest;
        if (step->start < ready) {
            step_fault(check, id, "starts at %" PRIu64 ", but is handed over only at %" PRIu64,
                       step->start, ready);
        }
        clock->handovers[id] =
            (Handover){step_end(step) + check->graph->handover_cycles, 0, step->lane};
    }
}

static void check_waits(Clock *clock, StepId id) {
    Check *check = clock->check;
    const Dag *dag = &check->plan->dag;
    const Step *step = check_step(check, id);
    Handover behind = {0};
    for (uint32_t i = dag->first_edge[id]; i < dag->first_edge[id + 1]; i++) {
        StepId from = dag->edges[i].from;
        const Step *earlier = check_step(check, from);
        if (step->depth < (uint64_t)earlier->depth + (step->kind != STEP_JOIN)) {
            step_fault(check, id, "has depth %u, but waits for %s at depth %u", step->depth,
                       check_step_name(check, from), earlier->depth);
        }
        if (!ends_by(check, earlier, step)) {
            step_fault(check, id, "starts at %" PRIu64 ", but waits for %s, which ends at %" PRIu64,
                       step->start, check_step_name(check, from), step_end(earlier));
            return;
        }
        behind = join_handovers(behind, clock->handovers[from]);
    }
    check_handover(clock, id, behind);
}

static void check_total(Check *check, const char *name, uint64_t claimed, uint64_t actual) {
    if (claimed != actual) {
        diag_error(check->diag, check->graph->position,
                   "the plan gives its %s as %" PRIu64 ", but its steps make it %" PRIu64, name,
                   claimed, actual);
    }
}

static void check_bound(Check *check, const char *name, uint64_t value, const char *bound_name,
                        uint64_t bound) {
    if (value > bound) {
        diag_error(check->diag, check->graph->position,
                   "the plan's %s, %" PRIu64 ", is more than its %s, %" PRIu64, name, value,
                   bound_name, bound);
    }
}

static void check_totals(Check *check) {
    const Plan *plan = check->plan;
    Cycles makespan = 0;
    Bytes traffic = 0;
    uint32_t max_depth = 0;
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = check_step(check, id);
        max_depth = max_u32(max_depth, step->depth);
        if (step->kind == STEP_JOIN) {
            continue;
        }
        makespan = max_u64(makespan, step_end(step));
        if (step->kind != STEP_CALL && step->kind != STEP_DROP) {
            Bytes size = graph_footprint(check->graph, moved_operand(plan, step)->buffer);
            traffic = saturating_add(traffic, size);
        }
    }
    check_total(check, "makespan", plan->makespan,
                check->graph->timeline ? plan->makespan : makespan);
    check_total(check, "traffic", plan->traffic, traffic);
    check_total(check, "max_depth", plan->max_depth, max_depth);
    check_bound(check, "makespan_lower_bound", plan->makespan_lower_bound, "makespan",
                plan->makespan);
    check_bound(check, "traffic_lower_bound", plan->traffic_lower_bound, "traffic", plan->traffic);
    check_bound(check, "traffic", plan->traffic, "max_traffic", plan->options.max_traffic);
}

void check_timing(Check *check, Region *scratch) {
    const Plan *plan = check->plan;
    Clock clock = {.check = check,
                   .handovers = NEW_ARRAY(scratch, Handover, plan->steps.count),
                   .occupant = region_no_ids(scratch, plan_lane_count(plan)),
                   .last_op = NEW_ARRAY(scratch, OpId, plan_lane_count(plan))};
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = check_step(check, id);
        uint32_t errors = check->diag->error_count;
        if (step->kind == STEP_JOIN ? step->cycles != 0 : step->depth == 0) {
            step_fault(check, id, step->kind == STEP_JOIN ? "takes time" : "has depth 0");
        }
        check_waits(&clock, id);
        if (step->kind == STEP_JOIN) {
            continue;
        }
        if (errors == check->diag->error_count) {
            check_lane(&clock, id);
        }
        if (step->kind == STEP_CALL) {
            check_call(&clock, id);
        } else {
            check_move(check, id);
        }
    }
    check_totals(check);
}
