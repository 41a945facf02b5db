#include "plan/order/schedule.h"

#include <string.h>

#include "base/sort.h"

Schedule schedule_new(Region *region, const Net *net) {
    return (Schedule){.order = NEW_ARRAY(region, TaskId, net->count),
                      .lane = NEW_ARRAY(region, LaneId, net->count),
                      .start = NEW_ARRAY(region, Cycles, net->count)};
}

void schedule_assign(Schedule *to, const Schedule *from, const Net *net) {
    memcpy(to->order, from->order, net->count * sizeof *to->order);
    memcpy(to->lane, from->lane, net->count * sizeof *to->lane);
    memcpy(to->start, from->start, net->count * sizeof *to->start);
    to->makespan = from->makespan;
}

Schedule schedule_copy(Region *region, const Schedule *from, const Net *net) {
    Schedule copy = schedule_new(region, net);
    schedule_assign(&copy, from, net);
    return copy;
}

uint32_t *order_places(Region *region, const TaskId *order, uint32_t count) {
    uint32_t *places = NEW_ARRAY(region, uint32_t, count);
    for (uint32_t place = 0; place < count; place++) {
        places[order[place]] = place;
    }
    return places;
}

void schedule_sort(Schedule *schedule, const Net *net) {
    Region *scratch = region_new();
    Keyed *keyed = NEW_ARRAY(scratch, Keyed, net->count);
    for (uint32_t place = 0; place < net->count; place++) {
        keyed[place] = (Keyed){schedule->start[schedule->order[place]], schedule->order[place]};
    }
    sort_to_ids(keyed, net->count, schedule->order);
    region_free(scratch);
}

void schedule_number_parts(Schedule *schedule, const Net *net) {
    const Flow *flow = net->flow;
    Region *scratch = region_new();
    Schedule old = schedule_copy(scratch, schedule, net);
    uint32_t *parts_seen = NEW_ARRAY(scratch, uint32_t, flow->graph->ops.count);
    uint32_t count = 0;
    for (uint32_t place = 0; place < net->count; place++) {
        TaskId id = old.order[place];
        const Task *task = &flow->tasks.items[id];
        if (task->op == NO_ID) {
            schedule->order[count++] = id;
            continue;
        }
        uint32_t parts = task->unit == NO_ID ? 1 : flow->graph->ops.items[task->op].parts;
        Cycles start = old.start[id];
        for (uint32_t i = 0; i < parts && (task->unit == NO_ID || task->part == 0); i++) {
            TaskId part = flow->first_task[task->op] + parts_seen[task->op]++;
            schedule->order[count++] = part;
            schedule->lane[part] = old.lane[id];
            schedule->start[part] = start;
            start += flow->tasks.items[part].cycles;
        }
    }
    region_free(scratch);
}

Schedule schedule_in_order(Region *region, const Net *net, const TaskId *order,
                           const LaneId *workers) {
    Schedule schedule = schedule_new(region, net);
    Region *scratch = region_new();
    Arrival *sent = NEW_ARRAY(scratch, Arrival, net->count);
    Cycles *lane_free = NEW_ARRAY(scratch, Cycles, net->lane_count);
    for (uint32_t place = 0; place < net->count; place++) {
        TaskId task = schedule.order[place] = order[place];
        const Work *work = &net->work[task];
        sent[task] = net_arrival(net, sent, task);
        LaneId lane = work->lane;
        if (lane == ANY_WORKER) {
            lane = workers && workers[task] < net->workers
                       ? workers[task]
                       : soonest_worker(net, lane_free, &sent[task], 0);
        }
        Cycles start = arrival_on(net, &sent[task], lane);
        if (lane != NO_ID) {
            start = max_u64(start, lane_free[lane]);
            lane_free[lane] = start + work->hold;
            sent[task] = arrival_of_call(net, lane, start + work->cycles);
        }
        schedule.lane[task] = lane;
        schedule.start[task] = start;
        schedule.makespan = max_u64(schedule.makespan, start + work->cycles);
    }
    region_free(scratch);
    return schedule;
}

void schedule_gather_chains(Schedule *schedule, const Net *net) {
    Region *scratch = region_new();
    Arrival *sent = NEW_ARRAY(scratch, Arrival, net->count);
    Cycles *lane_free = NEW_ARRAY(scratch, Cycles, net->workers);
    for (uint32_t place = 0; place < net->count; place++) {
        TaskId task = schedule->order[place];
        const Work *work = &net->work[task];
        Cycles start = schedule->start[task];
        sent[task] = net_arrival(net, sent, task);
        if (work->lane == ANY_WORKER) {
            schedule->lane[task] = soonest_worker(net, lane_free, &sent[task], start);
            lane_free[schedule->lane[task]] = start + work->hold;
        }
        if (work->lane != NO_ID) {
            sent[task] = arrival_of_call(net, schedule->lane[task], start + work->cycles);
        }
    }
    region_free(scratch);
}
