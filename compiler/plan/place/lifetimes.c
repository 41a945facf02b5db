#include "plan/place/lifetimes.h"

#include "base/arith.h"
#include "base/bisect.h"

/* Finds the last place in an order at which a task starts before a given time. */
typedef struct {
    uint32_t count;
    Cycles *earliest;    /* by place: the least start from there on */
    uint32_t *run_start; /* by place: where its run of tasks on one lane begins */
} Starts;

static Starts index_starts(Region *region, const Flow *flow, const Schedule *schedule) {
    uint32_t count = flow->tasks.count;
    Starts starts = {count, NEW_ARRAY(region, Cycles, count), NEW_ARRAY(region, uint32_t, count)};
    Cycles earliest = UNLIMITED;
    for (uint32_t place = count; place-- > 0;) {
        earliest = min_u64(earliest, schedule->start[schedule->order[place]]);
        starts.earliest[place] = earliest;
    }
    for (uint32_t place = 1; place < count; place++) {
        bool same_lane =
            schedule->lane[schedule->order[place]] == schedule->lane[schedule->order[place - 1]];
        starts.run_start[place] = same_lane ? starts.run_start[place - 1] : place;
    }
    return starts;
}

/* The first place from `lower` on, after which nothing starts before `time`. It is usually near. */
static uint32_t first_place_after(const Starts *starts, uint32_t lower, Cycles time) {
    uint32_t upper = lower;
    for (uint32_t stride = 1; upper < starts->count && starts->earliest[upper] < time;
         stride *= 2) {
        lower = upper + 1;
        upper = min_u32(upper + stride, starts->count);
    }
    return bisect(starts->earliest, lower, upper, time);
}

static uint32_t find_upper(const Flow *flow, const Schedule *schedule, const Starts *starts,
                           uint32_t place, Reuse reuse) {
    if (reuse == REUSE_IN_ORDER || reuse == REUSE_NEVER) {
        return reuse == REUSE_NEVER ? starts->count : place + 1;
    }
    TaskId task = schedule->order[place];
    if (reuse == REUSE_BY_START) {
        return first_place_after(starts, place + 1, schedule->start[task] + 1);
    }
    Cycles end = schedule->start[task] + flow->tasks.items[task].cycles;
    uint32_t upper = first_place_after(starts, place + 1, end);
    if (reuse == REUSE_IN_TIME || flow->tasks.items[task].unit != NO_ID) {
        return upper;
    }
    uint32_t heard = first_place_after(starts, upper, end + flow->graph->handover_cycles);
    bool own_lane = schedule->lane[schedule->order[heard - 1]] == schedule->lane[task];
    return own_lane ? max_u32(upper, starts->run_start[heard - 1]) : heard;
}

/* A group's next value may take the same bytes, and its maker is one of the task's descendants. */
static void end_before_rewrites(const Flow *flow, Life *tasks, TaskId task) {
    bool rewritten = false;
    for (uint32_t i = flow->first_task_value[task]; i < flow->first_task_value[task + 1]; i++) {
        GroupId group = flow->values.items[flow->task_values[i]].group;
        rewritten |= flow->groups.items[group].value_count > 1;
    }
    const Dag *dag = &flow->dag;
    for (uint32_t i = dag->first_successor[task]; rewritten && i < dag->first_successor[task + 1];
         i++) {
        tasks[task].upper = min_u32(tasks[task].upper, tasks[dag->successors[i]].lower);
    }
}

/* The values' lifetimes, given the span over which each task keeps its operands. */
static Lifetimes lifetimes_of_tasks(Region *region, const Flow *flow, const Life *tasks) {
    uint32_t length = max_u32(flow->tasks.count, 1);
    Life *values = NEW_ARRAY(region, Life, flow->values.count);
    for (ValueId id = 0; id < flow->values.count; id++) {
        const Value *value = &flow->values.items[id];
        Life span = {length - 1, 1};
        for (uint32_t i = 0; i < value->user_count; i++) {
            Life user = tasks[flow->users.items[value->first_user + i]];
            span = (Life){min_u32(span.lower, user.lower), max_u32(span.upper, user.upper)};
        }
        span.lower = value->from_start ? 0 : span.lower;
        span.upper = value->to_end ? length : max_u32(span.upper, span.lower + 1);
        values[id] = span;
    }
    return (Lifetimes){tasks, values, length};
}

Lifetimes lifetimes_of_schedule(Region *region, const Flow *flow, const Schedule *schedule,
                                Reuse reuse) {
    Region *scratch = region_new();
    Starts starts = index_starts(scratch, flow, schedule);
    Life *tasks = NEW_ARRAY(region, Life, flow->tasks.count);
    for (uint32_t place = 0; place < flow->tasks.count; place++) {
        tasks[schedule->order[place]] =
            (Life){place, find_upper(flow, schedule, &starts, place, reuse)};
    }
    for (TaskId task = 0; task < flow->tasks.count; task++) {
        end_before_rewrites(flow, tasks, task);
    }
    region_free(scratch);
    return lifetimes_of_tasks(region, flow, tasks);
}
