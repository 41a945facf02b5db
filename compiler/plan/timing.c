#include "plan/timing.h"

#include "base/arith.h"
#include "model/report.h"
#include "plan/order/arrival.h"

static Arrival find_arrival(const Plan *plan, const Arrival *sent, StepId id) {
    const Dag *dag = &plan->dag;
    OpId op = plan->steps.items[id].op;
    Arrival arrival = arrival_at(op == NO_ID ? 0 : plan->graph->ops.items[op].release);
    for (uint32_t i = dag->first_edge[id]; i < dag->first_edge[id + 1]; i++) {
        arrival_add(&arrival, &sent[dag->edges[i].from]);
    }
    return arrival;
}

static void start_early(Plan *plan) {
    Region *scratch = region_new();
    Arrival *sent = NEW_ARRAY(scratch, Arrival, plan->steps.count);
    Cycles *lane_free = NEW_ARRAY(scratch, Cycles, plan_lane_count(plan));
    plan->makespan = 0;
    for (StepId id = 0; id < plan->steps.count; id++) {
        Step *step = &plan->steps.items[id];
        Arrival arrival = sent[id] = find_arrival(plan, sent, id);
        if (step->kind == STEP_JOIN) {
            step->start = arrival.end;
            continue;
        }
        bool on_unit = lane_is_unit(plan, step->lane);
        Cycles ready = on_unit ? arrival.end : arrival_at_worker(&arrival, step->lane);
        step->start = max_u64(ready, lane_free[step->lane]);
        Cycles end = step_end(step);
        lane_free[step->lane] = step_holds_lane(plan, step) ? end : step->start;
        sent[id] = on_unit ? arrival_at(end)
                           : arrival_from_worker(step->lane, end, plan->graph->handover_cycles);
        plan->makespan = max_u64(plan->makespan, end);
    }
    region_free(scratch);
}

static void delay_join(Step *join, const Step *predecessor) {
    if (predecessor->epoch > join->epoch ||
        (predecessor->epoch == join->epoch && step_end(predecessor) > join->start)) {
        join->epoch = predecessor->epoch;
        join->start = step_end(predecessor);
    }
}

void plan_set_times(Plan *plan) {
    const Dag *dag = &plan->dag;
    plan->max_depth = 0;
    for (StepId id = 0; id < plan->steps.count; id++) {
        Step *step = &plan->steps.items[id];
        uint32_t deepest = 0;
        for (uint32_t i = dag->first_edge[id]; i < dag->first_edge[id + 1]; i++) {
            const Step *predecessor = &plan->steps.items[dag->edges[i].from];
            deepest = max_u32(deepest, predecessor->depth);
            if (plan->fixed_times && step->kind == STEP_JOIN) {
                delay_join(step, predecessor);
            }
        }
        step->depth = deepest + (step->kind != STEP_JOIN);
        plan->max_depth = max_u32(plan->max_depth, step->depth);
    }
    if (!plan->fixed_times) {
        start_early(plan);
    }
}
