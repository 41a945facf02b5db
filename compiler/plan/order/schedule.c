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
    sort_keyed(keyed, net->count);
    for (uint32_t place = 0; place < net->count; place++) {
        schedule->order[place] = keyed[place].id;
    }
    region_free(scratch);
}

void schedule_number_parts(Schedule *schedule, const Net *net) {
    const Flow *flow = net->flow;
    Region *scratch = region_new();
    Schedule old = schedule_copy(scratch, schedule, net);
    uint32_t *parts_seen = NEW_ARRAY(scratch, uint32_t, flow->graph->ops.count);
    for (uint32_t place = 0; place < net->count; place++) {
        TaskId task = old.order[place];
        OpId op = flow->tasks.items[task].op;
        if (op != NO_ID) {
            TaskId part = flow->first_task[op] + parts_seen[op]++;
            schedule->order[place] = part;
            schedule->lane[part] = old.lane[task];
            schedule->start[part] = old.start[task];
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
