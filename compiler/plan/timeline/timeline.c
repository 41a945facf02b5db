#include "plan/timeline/timeline.h"

#include "base/sort.h"
#include "plan/timeline/shift.h"

/* By epoch and start. Of those on one cycle, any that takes no time goes first; the rest of the
 * order is as listed, which has each LOAD between its channel's PLAYs. */
static void order_tasks(Region *region, const Flow *flow, Schedule *schedule) {
    uint32_t count = flow->tasks.count;
    Keyed *keys = NEW_ARRAY(region, Keyed, count);
    for (TaskId task = 0; task < count; task++) {
        keys[task] =
            (Keyed){2 * schedule->start[task] + (flow->tasks.items[task].cycles > 0), task};
    }
    sort_keyed(keys, count);
    for (uint32_t i = 0; i < count; i++) {
        keys[i].key = schedule->epoch[keys[i].id];
    }
    sort_keyed(keys, count);
    for (uint32_t i = 0; i < count; i++) {
        schedule->order[i] = keys[i].id;
    }
}

const Schedule *schedule_timeline(Region *region, const Flow *flow, const Options *options,
                                  Diag *diag) {
    const Timeline *timeline = flow->graph->timeline;
    if (options->keep_order) {
        diag_error(diag, timeline->position,
                   "--keep-order does not apply to a timeline, whose order is that of its times");
        return NULL;
    }
    LoadTime *times = NEW_ARRAY(region, LoadTime, timeline->events.count);
    if (!schedule_loads(timeline, options->effort, times, diag)) {
        return NULL;
    }
    uint32_t count = flow->tasks.count;
    Schedule *schedule = NEW(region, Schedule);
    *schedule = (Schedule){.order = NEW_ARRAY(region, TaskId, count),
                           .lane = NEW_ARRAY(region, LaneId, count),
                           .start = NEW_ARRAY(region, Cycles, count),
                           .epoch = NEW_ARRAY(region, uint32_t, count)};
    for (TaskId task = 0; task < count; task++) {
        OpId op = flow->tasks.items[task].op;
        const Event *event = timeline_event(timeline, op);
        LoadTime time = op == event->load_op ? times[timeline->event_of_op[op]]
                                             : (LoadTime){event->epoch, event->at};
        schedule->lane[task] = options->workers + event->board;
        schedule->start[task] = time.start;
        schedule->epoch[task] = time.epoch;
    }
    order_tasks(region, flow, schedule);
    return schedule;
}
