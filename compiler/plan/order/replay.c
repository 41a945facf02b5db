#include "plan/order/replay.h"

Clock clock_new(Region *region, const Net *net) {
    return (Clock){.lane_free = NEW_ARRAY(region, Cycles, net->lane_count),
                   .running = NEW_ARRAY(region, Keyed, net->count)};
}

void clock_assign(Clock *to, const Clock *from, const Net *net) {
    to->now = from->now;
    to->latest = from->latest;
    to->running_count = from->running_count;
    for (LaneId lane = 0; lane < net->lane_count; lane++) {
        to->lane_free[lane] = from->lane_free[lane];
    }
    for (uint32_t i = 0; i < from->running_count; i++) {
        to->running[i] = from->running[i];
    }
}

Replay replay_new(Region *region, const Net *net, const Accounts *accounts, Load limit) {
    return (Replay){.net = net,
                    .limit = limit,
                    .ledger = ledger_new(region, accounts),
                    .sent = NEW_ARRAY(region, Arrival, net->count),
                    .clock = clock_new(region, net),
                    .ended = NEW_ARRAY(region, TaskId, net->count)};
}

static void advance(Replay *replay, Cycles time) {
    Clock *clock = &replay->clock;
    clock->now = max_u64(clock->now, time);
    while (clock->running_count > 0 && clock->running[clock->running_count - 1].key <= clock->now) {
        TaskId task = clock->running[--clock->running_count].id;
        ledger_end(&replay->ledger, task);
        replay->ended[replay->ended_count++] = task;
    }
}

static bool wait_for_memory(Replay *replay, TaskId task) {
    const Clock *clock = &replay->clock;
    for (;;) {
        Load load = ledger_preview(&replay->ledger, task);
        bool fits = load_within(&load, &replay->limit);
        if (fits || clock->running_count == 0) {
            return fits;
        }
        advance(replay, clock->running[clock->running_count - 1].key);
    }
}

static LaneId wait_for_lane(Replay *replay, const Work *work, const Arrival *arrival) {
    const Net *net = replay->net;
    Clock *clock = &replay->clock;
    LaneId lane = work->lane == ANY_WORKER
                      ? soonest_worker(net, clock->lane_free, arrival, clock->now)
                      : work->lane;
    advance(replay,
            max_u64(arrival_on(net, arrival, lane), lane == NO_ID ? 0 : clock->lane_free[lane]));
    return lane;
}

bool replay_task(Replay *replay, TaskId task, LaneId *lane) {
    const Work *work = &replay->net->work[task];
    Clock *clock = &replay->clock;
    Arrival arrival = net_arrival(replay->net, replay->sent, task);
    advance(replay, arrival.end);
    bool fits = wait_for_memory(replay, task);
    *lane = wait_for_lane(replay, work, &arrival);
    ledger_start(&replay->ledger, task);

    Cycles end = clock->now + work->cycles;
    replay->sent[task] = *lane == NO_ID ? arrival : arrival_of_call(replay->net, *lane, end);
    if (*lane != NO_ID) {
        clock->lane_free[*lane] = clock->now + work->hold;
    }
    uint32_t slot = clock->running_count++;
    for (; slot > 0 && clock->running[slot - 1].key < end; slot--) {
        clock->running[slot] = clock->running[slot - 1];
    }
    clock->running[slot] = (Keyed){end, task};
    clock->latest = max_u64(clock->latest, end);
    return fits;
}

Schedule replay_order(Region *region, const Net *net, const Accounts *accounts, Load limit,
                      const TaskId *order) {
    Region *scratch = region_new();
    Replay replay = replay_new(scratch, net, accounts, limit);
    Schedule schedule = schedule_new(region, net);
    for (uint32_t place = 0; place < net->count; place++) {
        TaskId task = schedule.order[place] = order[place];
        replay_task(&replay, task, &schedule.lane[task]);
        schedule.start[task] = replay.clock.now;
    }
    schedule.makespan = replay.clock.latest;
    region_free(scratch);
    return schedule;
}
