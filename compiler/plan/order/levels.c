#include "plan/order/levels.h"

#include "plan/order/schedule.h"

typedef struct {
    Cycles work; /* that keeps a worker busy */
    Cycles longest;
} Level;

static void add_call(Level *level, Cycles cycles, bool holds_worker) {
    level->work += holds_worker ? cycles : 0;
    level->longest = max_u64(level->longest, cycles);
}

static Cycles total_time(const Level *levels, uint32_t max_depth, uint32_t workers) {
    Cycles time = 0;
    for (uint32_t depth = 1; depth <= max_depth; depth++) {
        time += max_u64(levels[depth].longest, divide_up(levels[depth].work, workers));
    }
    return time;
}

Cycles time_by_levels(const Plan *plan) {
    Region *scratch = region_new();
    Level *levels = NEW_ARRAY(scratch, Level, (size_t)plan->max_depth + 1);
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        if (step->kind != STEP_JOIN) {
            add_call(&levels[step->depth], step->cycles,
                     !plan->graph->ops.items[step->op].async && !lane_is_unit(plan, step->lane));
        }
    }
    Cycles time = total_time(levels, plan->max_depth, plan->options.workers);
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

Cycles levelling_time(const Net *net, Levelling levelling) {
    Region *scratch = region_new();
    const Cycles *depths = find_depths(scratch, net, levelling);
    Level *levels = NEW_ARRAY(scratch, Level, (size_t)net->count + 1);
    for (TaskId task = 0; task < net->count; task++) {
        const Work *work = &net->work[task];
        add_call(&levels[depths[task]], work->cycles, work->lane == ANY_WORKER && work->hold > 0);
    }
    Cycles time = total_time(levels, net->count, net->workers);
    region_free(scratch);
    return time;
}

Schedule levelling_schedule(Region *region, const Net *net, Levelling levelling) {
    Region *scratch = region_new();
    Schedule by_depth = {.order = COPY_ARRAY(scratch, levelling.order, net->count),
                         .start = find_depths(region, net, levelling)};
    schedule_sort(&by_depth, net);
    Schedule schedule = schedule_in_order(region, net, by_depth.order, NULL);
    schedule.start = by_depth.start;
    region_free(scratch);
    return schedule;
}
