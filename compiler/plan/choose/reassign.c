#include "plan/choose/reassign.h"

#include "plan/order/dispatch.h"
#include "plan/order/insertion.h"
#include "plan/order/time_bound.h"

/* A Flow with a task for each step, and no values. */
static Flow flow_of_steps(Region *region, const Plan *plan) {
    Flow flow = {.graph = plan->graph,
                 .dag = plan->dag,
                 .first_task_value = NEW_ARRAY(region, uint32_t, (size_t)plan->steps.count + 1)};
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        UnitId unit = lane_is_unit(plan, step->lane) ? step->lane - plan->options.workers : NO_ID;
        VEC_PUSH(region, &flow.tasks, (Task){step->op, step->part, unit, step->cycles});
    }
    return flow;
}

typedef struct {
    const Flow *flow;
    Schedule *schedule;
    uint32_t *waits;
    uint32_t count;
    Cycles now;
} Translator;

static void append(Translator *translator, TaskId task, LaneId lane) {
    translator->schedule->order[translator->count++] = task;
    translator->schedule->lane[task] = lane;
    translator->schedule->start[task] = translator->now;
}

/* The Flow's own joins go in as soon as all that they wait for is in. */
static void append_freed_joins(Translator *translator, uint32_t from) {
    const Dag *dag = &translator->flow->dag;
    for (uint32_t place = from; place < translator->count; place++) {
        TaskId task = translator->schedule->order[place];
        for (uint32_t i = dag->first_successor[task]; i < dag->first_successor[task + 1]; i++) {
            TaskId next = dag->successors[i];
            if (translator->flow->tasks.items[next].op == NO_ID &&
                ++translator->waits[next] == dag_predecessor_count(dag, next)) {
                append(translator, next, NO_ID);
            }
        }
    }
}

bool reassign(Schedule *schedule, const Flow *flow, const Plan *plan, uint64_t steps) {
    Region *scratch = region_new();
    Flow step_flow = flow_of_steps(scratch, plan);
    Net net = net_new(scratch, &step_flow, plan->options.workers);
    Schedule found = dispatch(scratch, &net, critical_first(scratch, &net), NULL);
    search_insertions(&net, &found, makespan_bound(&net), steps, 0);
    bool is_faster = found.makespan < plan->makespan;
    Translator translator = {.flow = flow,
                             .schedule = schedule,
                             .waits = NEW_ARRAY(scratch, uint32_t, flow->tasks.count)};
    for (uint32_t place = 0; is_faster && place < net.count; place++) {
        StepId id = found.order[place];
        const Step *step = &plan->steps.items[id];
        if (step->kind == STEP_CALL) {
            translator.now = found.start[id];
            append(&translator, flow->first_task[step->op] + step->part, found.lane[id]);
            append_freed_joins(&translator, translator.count - 1);
        }
    }
    schedule->makespan = is_faster ? found.makespan : schedule->makespan;
    region_free(scratch);
    return is_faster;
}
