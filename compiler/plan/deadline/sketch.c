#include "plan/deadline/sketch.h"

#include "base/sort.h"
#include "plan/order/schedule.h"

static void link_followers(Region *region, Sketch *sketch) {
    const Net *net = sketch->net;
    TaskId *last = region_no_ids(region, net->lane_count);
    for (TaskId task = 0; task < net->count; task++) {
        LaneId lane = net->work[task].lane;
        if (lane == NO_ID) {
            continue;
        }
        TaskId *before = &last[lane == ANY_WORKER ? 0 : lane];
        if (*before != NO_ID &&
            (sketch->set->options->keep_order || net->flow->tasks.items[task].part > 0)) {
            sketch->follower[*before] = task;
            sketch->waits[task]++;
        }
        *before = task;
    }
}

static void link_ring(Region *region, Sketch *sketch) {
    const Net *net = sketch->net;
    VEC(Keyed) calls = {0};
    for (TaskId task = 0; task < net->count; task++) {
        if (net->work[task].lane != NO_ID) {
            VEC_PUSH(region, &calls, (Keyed){sketch->set->windows[task].earliest_start, task});
        }
    }
    sort_keyed(calls.items, calls.count);
    for (uint32_t i = 0; i < calls.count; i++) {
        ring_append(&sketch->left, calls.items[i].id);
    }
}

static uint32_t deepest_before(Sketch *sketch, TaskId task) {
    Lists before = sketch->net->before;
    uint32_t depth = 0;
    for (uint32_t i = before.first[task]; sketch->by_levels && i < before.first[task + 1]; i++) {
        depth = max_u32(depth, sketch->depths[before.items[i]]);
    }
    sketch->steps += 1 + list_length(before, task);
    return depth;
}

LaneId sketch_free_worker(Sketch *sketch) {
    LaneId first = 0;
    for (LaneId lane = 1; lane < sketch->net->workers; lane++) {
        first = sketch->lanes[lane].free < sketch->lanes[first].free ? lane : first;
    }
    sketch->steps += sketch->net->workers / 4;
    return first;
}

Option sketch_option(Sketch *sketch, TaskId task, LaneId lane, Cycles now) {
    const Net *net = sketch->net;
    Arrival arrival = net_arrival(net, sketch->sent, task);
    Option option = {task, lane, arrival_on(net, &arrival, lane), deepest_before(sketch, task)};
    if (lane == NO_ID) {
        return option;
    }
    option.start = max_u64(option.start, max_u64(now, sketch->lanes[lane].free));
    if (sketch->by_levels) {
        const Move *last = sketch_last(sketch);
        option.depth =
            1 + max_u32(option.depth, lane < net->workers ? 0 : sketch->lanes[lane].depth);
        bool opens_level = option.depth > last->level && last->level > 0;
        option.start =
            max_u64(option.start, opens_level ? last->last_end + net->handover : last->barrier);
    }
    return option;
}

typedef void LedgerChange(Ledger *ledger, TaskId task);

/* Applies the change to each task that is still running at `time`, and returns their first end. */
static Cycles change_running(Sketch *sketch, Cycles time, LedgerChange *change) {
    Cycles first_end = UNLIMITED;
    for (uint32_t i = sketch->count; i > 0 && sketch->moves[i].last_end > time; i--) {
        Option option = sketch->moves[i].option;
        Cycles end = option.start + sketch->net->work[option.task].cycles;
        if (option.lane != NO_ID && end > time) {
            change(&sketch->ledger, option.task);
            first_end = min_u64(first_end, end);
        }
        sketch->steps++;
    }
    return first_end;
}

Option sketch_wait_for_room(Sketch *sketch, Option option) {
    while (sketch->set->room && option.start != UNLIMITED) {
        change_running(sketch, option.start, ledger_undo_end);
        Load load = ledger_preview(&sketch->ledger, option.task);
        Cycles next_end = change_running(sketch, option.start, ledger_end);
        sketch->steps += 2;
        if (load_within(&load, &sketch->set->room->limit)) {
            break;
        }
        option.start = next_end;
    }
    return option;
}

static void take_room(Sketch *sketch, Option option) {
    Cycles time = option.lane == NO_ID ? UNLIMITED : option.start;
    change_running(sketch, time, ledger_undo_end);
    ledger_start(&sketch->ledger, option.task);
    change_running(sketch, time, ledger_end);
    ledger_end(&sketch->ledger, option.task);
}

static void take_lane(Sketch *sketch, Move *move) {
    const Net *net = sketch->net;
    Option option = move->option;
    const Work *work = &net->work[option.task];
    move->lane_before = sketch->lanes[option.lane];
    sketch->lanes[option.lane] = (LaneState){option.start + work->hold, option.depth};
    sketch->sent[option.task] = arrival_of_call(net, option.lane, option.start + work->cycles);
    if (option.depth > move->level) {
        move->barrier = move->level > 0 ? move->last_end + net->handover : 0;
        move->level = option.depth;
    }
    if (option.lane < net->workers) {
        move->workers_used = max_u32(move->workers_used, option.lane + 1);
    }
    move->last_end = max_u64(move->last_end, option.start + work->cycles);
    ring_take(&sketch->left, option.task);
}

static void add_move(Sketch *sketch, Option option) {
    const Net *net = sketch->net;
    TaskId task = option.task;
    if (sketch->set->room) {
        take_room(sketch, option);
    }
    Move *move = &sketch->moves[++sketch->count];
    *move = move[-1];
    move->option = option;
    move->done = toggle_fact(move->done, task, UNLIMITED - option.depth);
    sketch->depths[task] = option.depth;
    if (option.lane != NO_ID) {
        take_lane(sketch, move);
    } else {
        bool is_join = net->flow->tasks.items[task].op == NO_ID; /* else a unit's later part */
        sketch->sent[task] =
            is_join ? net_arrival(net, sketch->sent, task) : (Arrival){.home = NO_ID};
    }
    if (sketch->follower[task] != NO_ID) {
        sketch->waits[sketch->follower[task]]--;
    }
    FOR_EACH_IN(later, net->after, task) {
        if (--sketch->waits[*later] == 0 && net->work[*later].lane == NO_ID) {
            sketch->joins.items[sketch->joins.count++] = *later;
        }
        sketch->steps++;
    }
}

static void place_joins(Sketch *sketch) {
    while (sketch->joins.count > 0) {
        add_move(sketch,
                 sketch_option(sketch, sketch->joins.items[--sketch->joins.count], NO_ID, 0));
    }
}

Sketch sketch_new(Region *region, const TaskSet *set) {
    const Net *net = set->net;
    Sketch sketch = {.set = set,
                     .net = net,
                     .by_levels = set->by_levels,
                     .moves = NEW_ARRAY(region, Move, net->count + 1),
                     .lanes = NEW_ARRAY(region, LaneState, net->lane_count),
                     .sent = NEW_ARRAY(region, Arrival, net->count),
                     .depths = NEW_ARRAY(region, uint32_t, net->count),
                     .waits = net_count_waits(region, net),
                     .follower = region_no_ids(region, net->count),
                     .left = ring_new(region, net->count),
                     .joins = {.items = NEW_ARRAY(region, TaskId, net->count)}};
    if (set->room) {
        sketch.ledger = ledger_new(region, set->room->accounts);
    }
    link_followers(region, &sketch);
    link_ring(region, &sketch);
    for (TaskId task = 0; task < net->count; task++) {
        if (net->work[task].lane == NO_ID && sketch.waits[task] == 0) {
            sketch.joins.items[sketch.joins.count++] = task;
        }
    }
    place_joins(&sketch);
    return sketch;
}

void sketch_place(Sketch *sketch, Option option) {
    add_move(sketch, option);
    place_joins(sketch);
}

void sketch_undo(Sketch *sketch, uint32_t count) {
    const Net *net = sketch->net;
    for (; sketch->count > count; sketch->count--) {
        const Move *move = sketch_last(sketch);
        TaskId task = move->option.task;
        FOR_EACH_IN(later, net->after, task) {
            sketch->waits[*later]++;
        }
        if (sketch->follower[task] != NO_ID) {
            sketch->waits[sketch->follower[task]]++;
        }
        if (sketch->set->room) {
            ledger_undo_end(&sketch->ledger, task);
            ledger_undo_start(&sketch->ledger, task);
        }
        if (move->option.lane != NO_ID) {
            sketch->lanes[move->option.lane] = move->lane_before;
            ring_put_back(&sketch->left, task);
        }
    }
}

Fingerprint sketch_state(Sketch *sketch, Cycles now, bool *is_quiet) {
    const Net *net = sketch->net;
    Fingerprint state = sketch_last(sketch)->done;
    *is_quiet = true;
    for (uint32_t i = sketch->count; i > 0 && sketch->moves[i].last_end + net->handover > now;
         i--) {
        Option option = sketch->moves[i].option;
        if (option.lane != NO_ID &&
            option.start + net->work[option.task].cycles + net->handover > now) {
            state = toggle_fact(state, (uint64_t)option.lane << 32 | option.task, option.start);
            *is_quiet = false;
        }
        sketch->steps++;
    }
    return state;
}

Schedule sketch_schedule(Region *region, const Sketch *sketch) {
    const Net *net = sketch->net;
    Schedule schedule = schedule_new(region, net);
    for (uint32_t i = 0; i < sketch->count; i++) {
        Option option = sketch->moves[i + 1].option;
        schedule.order[i] = option.task;
        schedule.lane[option.task] = option.lane;
        schedule.start[option.task] = option.start;
    }
    schedule.makespan = sketch_last(sketch)->last_end;
    schedule_sort(&schedule, net);
    schedule_number_parts(&schedule, net);
    return schedule;
}
