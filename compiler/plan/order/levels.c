#include "plan/order/levels.h"

#include "base/sort.h"
#include "model/lanes.h"
#include "plan/order/schedule.h"

/* Joins take no part, and have a depth of 0 here. */
typedef struct {
    Cycles depth;
    Work work;
} LevelledCall;

/* Whichever worker is free first takes the next call of a level; a unit has one call a level. */
static Cycles *run_levels(Region *region, const LevelledCall *calls, uint32_t count,
                          uint32_t worker_count, Cycles handover) {
    Region *scratch = region_new();
    Keyed *by_depth = NEW_ARRAY(scratch, Keyed, count);
    for (uint32_t id = 0; id < count; id++) {
        by_depth[id] = (Keyed){calls[id].depth, id};
    }
    sort_keyed(by_depth, count);
    Heap workers = {0};
    for (LaneId lane = 0; lane < worker_count; lane++) {
        heap_push(scratch, &workers, 0, lane);
    }
    Cycles *ends = NEW_ARRAY(region, Cycles, count);
    Cycles depth = 1, barrier = 0, last_end = 0;
    for (uint32_t i = 0; i < count; i++) {
        const LevelledCall *call = &calls[by_depth[i].id];
        if (call->depth > depth) {
            depth = call->depth;
            barrier = last_end + (worker_count > 1 ? handover : 0);
        }
        Cycles start = max_u64(call->work.release, barrier);
        if (call->work.lane == ANY_WORKER) {
            Keyed worker = heap_pop(&workers);
            start = max_u64(start, worker.key);
            heap_push(scratch, &workers, start + call->work.hold, worker.id);
        }
        ends[by_depth[i].id] = start + call->work.cycles;
        last_end = max_u64(last_end, start + call->work.cycles);
    }
    region_free(scratch);
    return ends;
}

static Cycles last_of(const Cycles *ends, uint32_t count) {
    Cycles last = 0;
    for (uint32_t i = 0; i < count; i++) {
        last = max_u64(last, ends[i]);
    }
    return last;
}

Cycles *ends_by_levels(Region *region, const Plan *plan, uint32_t worker_count) {
    LevelledCall *calls = NEW_ARRAY(region, LevelledCall, plan->steps.count);
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        calls[id].work.lane = step->lane < plan->options.workers ? ANY_WORKER : step->lane;
        if (step->kind != STEP_JOIN) {
            calls[id].depth = step->depth;
            calls[id].work.release =
                step->op == NO_ID ? 0 : plan->graph->ops.items[step->op].release;
            calls[id].work.cycles = step->cycles;
            calls[id].work.hold = step_is_async(plan, step) ? 0 : step->cycles;
        }
    }
    return run_levels(region, calls, plan->steps.count, worker_count, plan->graph->handover_cycles);
}

Cycles time_by_levels(const Plan *plan) {
    Region *scratch = region_new();
    Cycles time = last_of(ends_by_levels(scratch, plan, plan->options.workers), plan->steps.count);
    region_free(scratch);
    return max_u64(time, plan->makespan);
}

/* A join has the depth of its deepest predecessor, and a unit's tasks form a chain. */
static Cycles *find_depths(Region *region, const Net *net, Levelling levelling) {
    const TaskId *order = levelling.order;
    uint32_t width = levelling.width;
    Cycles *depths = NEW_ARRAY(region, Cycles, net->count);
    Cycles *lane_depth = NEW_ARRAY(region, Cycles, net->lane_count);
    Cycles closed = 0; /* the deepest level of the tasks that are `width` or more behind */
    for (uint32_t place = 0; place < net->count; place++) {
        TaskId task = order[place];
        LaneId lane = net->work[task].lane;
        closed = place < width ? 0 : max_u64(closed, depths[order[place - width]]);
        Cycles deepest = max_u64(closed, lane < net->lane_count ? lane_depth[lane] : 0);
        FOR_EACH_IN(input, net->before, task) {
            deepest = max_u64(deepest, depths[*input]);
        }
        depths[task] = deepest + (lane != NO_ID);
        if (lane < net->lane_count) {
            lane_depth[lane] = depths[task];
        }
    }
    return depths;
}

/* The order by depth, with each task's depth as its start. Of one depth, only joins wait for
 * others, so the order stays legal while they keep theirs and come last. */
static Schedule sort_into_levels(Region *region, const Net *net, Levelling levelling) {
    Schedule levels = {.order = NEW_ARRAY(region, TaskId, net->count),
                       .start = find_depths(region, net, levelling)};
    Region *scratch = region_new();
    Keyed *keyed = NEW_ARRAY(scratch, Keyed, net->count);
    for (uint32_t place = 0; place < net->count; place++) {
        TaskId task = levelling.order[place];
        Cycles length = net->work[task].lane == NO_ID ? 0 : net->work[task].cycles + 1;
        keyed[place] = (Keyed){levelling.longest_first ? TOTAL_LIMIT + 1 - length : 0, task};
    }
    sort_to_ids(keyed, net->count, levels.order);
    region_free(scratch);
    schedule_sort(&levels, net);
    return levels;
}

Cycles levelling_time(const Net *net, Levelling levelling) {
    Region *scratch = region_new();
    Schedule levels = sort_into_levels(scratch, net, levelling);
    LevelledCall *calls = NEW_ARRAY(scratch, LevelledCall, net->count);
    for (uint32_t place = 0; place < net->count; place++) {
        TaskId task = levels.order[place];
        calls[place] =
            (LevelledCall){net->work[task].lane == NO_ID ? 0 : levels.start[task], net->work[task]};
    }
    Cycles time =
        last_of(run_levels(scratch, calls, net->count, net->workers, net->handover), net->count);
    region_free(scratch);
    return time;
}

Schedule levelling_schedule(Region *region, const Net *net, Levelling levelling) {
    Schedule levels = sort_into_levels(region, net, levelling);
    Schedule schedule = schedule_in_order(region, net, levels.order, NULL);
    schedule.start = levels.start;
    return schedule;
}
