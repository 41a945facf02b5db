#include "plan/timing.h"

#include "base/arith.h"
#include "model/report.h"

/* When all of a step's predecessors are done, as each lane sees it. A join passes this on. */
typedef struct {
    Cycles done;
    LaneId lane;           /* the worker whose result is the last to be handed over */
    Cycles handed_over;    /* when other workers have that result */
    Cycles others_arrived; /* when `lane` has the results of the other workers */
} Arrival;

static void merge_arrival(Arrival *into, Arrival from) {
    into->done = max_u64(into->done, from.done);
    if (from.handed_over > into->handed_over) {
        Arrival earlier = *into;
        *into = (Arrival){earlier.done, from.lane, from.handed_over, from.others_arrived};
        from = earlier;
    }
    Cycles foreign = from.lane == into->lane ? from.others_arrived : from.handed_over;
    into->others_arrived = max_u64(into->others_arrived, foreign);
}

static Arrival departure_of(const Plan *plan, const Step *step) {
    Cycles end = step_end(step);
    return (Arrival){.done = end,
                     .lane = step->lane,
                     .handed_over =
                         lane_is_unit(plan, step->lane) ? 0 : end + plan->graph->handover_cycles};
}

static Cycles ready_time(const Plan *plan, const Step *step, Arrival arrival) {
    Cycles ready = arrival.done;
    if (!lane_is_unit(plan, step->lane)) {
        ready = max_u64(ready,
                        step->lane == arrival.lane ? arrival.others_arrived : arrival.handed_over);
    }
    return step->op == NO_ID ? ready : max_u64(ready, plan->graph->ops.items[step->op].release);
}

static void start_early(Plan *plan) {
    Region *scratch = region_new();
    const Dag *dag = &plan->dag;
    Arrival *departures = NEW_ARRAY(scratch, Arrival, plan->steps.count);
    Cycles *lane_free = NEW_ARRAY(scratch, Cycles, plan_lane_count(plan));
    plan->makespan = 0;
    for (StepId id = 0; id < plan->steps.count; id++) {
        Step *step = &plan->steps.items[id];
        Arrival arrival = {.lane = NO_ID};
        for (uint32_t i = dag->first_edge[id]; i < dag->first_edge[id + 1]; i++) {
            merge_arrival(&arrival, departures[dag->edges[i].from]);
        }
        if (step->kind == STEP_JOIN) {
            step->start = arrival.done;
            departures[id] = arrival;
            continue;
        }
        step->start = max_u64(ready_time(plan, step, arrival), lane_free[step->lane]);
        lane_free[step->lane] = step_holds_lane(plan, step) ? step_end(step) : step->start;
        departures[id] = departure_of(plan, step);
        plan->makespan = max_u64(plan->makespan, step_end(step));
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
