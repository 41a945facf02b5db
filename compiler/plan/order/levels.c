#include "plan/order/levels.h"

#include "plan/order/schedule.h"

Cycles time_by_levels(const Plan *plan) {
    Region *scratch = region_new();
    Cycles *work = NEW_ARRAY(scratch, Cycles, (size_t)plan->max_depth + 1);
    Cycles *longest = NEW_ARRAY(scratch, Cycles, (size_t)plan->max_depth + 1);
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        if (step->kind != STEP_JOIN) {
            bool holds_worker = !plan->graph->ops.items[step->op].async;
            work[step->depth] += holds_worker && !lane_is_unit(plan, step->lane) ? step->cycles : 0;
            longest[step->depth] = max_u64(longest[step->depth], step->cycles);
        }
    }
    Cycles time = 0;
    for (uint32_t depth = 1; depth <= plan->max_depth; depth++) {
        time += max_u64(longest[depth], divide_up(work[depth], plan->options.workers));
    }
    region_free(scratch);
    return max_u64(time, plan->makespan);
}

/* By task. A join has the depth of its deepest predecessor, and a unit's tasks form a chain. */
static Cycles *find_depths(Region *region, const Net *net, const TaskId *order) {
    Cycles *depths = NEW_ARRAY(region, Cycles, net->count);
    Cycles *lane_depth = NEW_ARRAY(region, Cycles, net->lane_count);
    for (uint32_t place = 0; place < net->count; place++) {
        TaskId task = order[place];
        LaneId lane = net->work[task].lane;
        Cycles deepest = lane < net->lane_count ? lane_depth[lane] : 0;
        for (uint32_t i = net->before.first[task]; i < net->before.first[task + 1]; i++) {
            deepest = max_u64(deepest, depths[net->before.items[i]]);
        }
        depths[task] = deepest + (lane != NO_ID);
        if (lane < net->lane_count) {
            lane_depth[lane] = depths[task];
        }
    }
    return depths;
}

Schedule schedule_by_levels(Region *region, const Net *net, const TaskId *order) {
    Region *scratch = region_new();
    Schedule by_depth = {.order = COPY_ARRAY(scratch, order, net->count),
                         .start = find_depths(scratch, net, order)};
    schedule_sort(&by_depth, net);
    Schedule schedule = schedule_in_order(region, net, by_depth.order, NULL);
    schedule.start = COPY_ARRAY(region, by_depth.start, net->count);
    region_free(scratch);
    return schedule;
}
