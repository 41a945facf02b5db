#include "plan/deadline/draft.h"

#include "base/sort.h"
#include "plan/order/schedule.h"

static void link_followers(Region *region, Draft *draft) {
    const Net *net = draft->net;
    TaskId *last = region_no_ids(region, net->lane_count);
    for (TaskId task = 0; task < net->count; task++) {
        LaneId lane = net->work[task].lane;
        if (lane == NO_ID) {
            continue;
        }
        TaskId *before = &last[lane == ANY_WORKER ? 0 : lane];
        if (*before != NO_ID &&
            (draft->set->options->keep_order || net->flow->tasks.items[task].part > 0)) {
            draft->follower[*before] = task;
            draft->waits[task]++;
        }
        *before = task;
    }
}

static void link_ring(Region *region, Draft *draft) {
    const Net *net = draft->net;
    VEC(Keyed) calls = {0};
    for (TaskId task = 0; task < net->count; task++) {
        if (net->work[task].lane != NO_ID) {
            VEC_PUSH(region, &calls, (Keyed){draft->set->windows[task].earliest_start, task});
        }
    }
    sort_keyed(calls.items, calls.count);
    TaskId last = net->count;
    for (uint32_t i = 0; i <= calls.count; i++) {
        TaskId task = i < calls.count ? calls.items[i].id : net->count;
        draft->next[last] = task;
        draft->previous[task] = last;
        last = task;
    }
}

static uint32_t deepest_before(Draft *draft, TaskId task) {
    Lists before = draft->net->before;
    uint32_t depth = 0;
    for (uint32_t i = before.first[task]; draft->by_levels && i < before.first[task + 1]; i++) {
        depth = max_u32(depth, draft->depths[before.items[i]]);
    }
    draft->steps += 1 + before.first[task + 1] - before.first[task];
    return depth;
}

Option draft_option(Draft *draft, TaskId task, LaneId lane, Cycles now) {
    const Net *net = draft->net;
    Arrival arrival = net_arrival(net, draft->sent, task);
    Option option = {task, lane, arrival_on(net, &arrival, lane), deepest_before(draft, task)};
    if (lane == NO_ID) {
        return option;
    }
    option.start = max_u64(option.start, max_u64(now, draft->lanes[lane].free));
    if (draft->by_levels) {
        const Move *last = draft_last(draft);
        option.depth =
            1 + max_u32(option.depth, lane < net->workers ? 0 : draft->lanes[lane].depth);
        bool opens_level = option.depth > last->level && last->level > 0;
        option.start =
            max_u64(option.start, opens_level ? last->last_end + net->handover : last->barrier);
    }
    return option;
}

static void take_lane(Draft *draft, Move *move) {
    const Net *net = draft->net;
    Option option = move->option;
    const Work *work = &net->work[option.task];
    move->lane_before = draft->lanes[option.lane];
    draft->lanes[option.lane] = (LaneState){option.start + work->hold, option.depth};
    draft->sent[option.task] = arrival_of_call(net, option.lane, option.start + work->cycles);
    if (option.depth > move->level) {
        move->barrier = move->level > 0 ? move->last_end + net->handover : 0;
        move->level = option.depth;
    }
    if (option.lane < net->workers) {
        move->workers_used = max_u32(move->workers_used, option.lane + 1);
    }
    move->last_end = max_u64(move->last_end, option.start + work->cycles);
    draft->next[draft->previous[option.task]] = draft->next[option.task];
    draft->previous[draft->next[option.task]] = draft->previous[option.task];
}

static void add_move(Draft *draft, Option option) {
    const Net *net = draft->net;
    TaskId task = option.task;
    Move *move = &draft->moves[++draft->count];
    *move = move[-1];
    move->option = option;
    move->done = toggle_fact(move->done, task, UNLIMITED);
    draft->depths[task] = option.depth;
    if (option.lane != NO_ID) {
        take_lane(draft, move);
    } else {
        bool is_join = net->flow->tasks.items[task].op == NO_ID; /* else a unit's later part */
        draft->sent[task] =
            is_join ? net_arrival(net, draft->sent, task) : (Arrival){.home = NO_ID};
    }
    if (draft->follower[task] != NO_ID) {
        draft->waits[draft->follower[task]]--;
    }
    for (uint32_t i = net->after.first[task]; i < net->after.first[task + 1]; i++) {
        TaskId successor = net->after.items[i];
        if (--draft->waits[successor] == 0 && net->work[successor].lane == NO_ID) {
            draft->joins.items[draft->joins.count++] = successor;
        }
        draft->steps++;
    }
}

static void place_joins(Draft *draft) {
    while (draft->joins.count > 0) {
        add_move(draft, draft_option(draft, draft->joins.items[--draft->joins.count], NO_ID, 0));
    }
}

Draft draft_new(Region *region, const TaskSet *set) {
    const Net *net = set->net;
    Draft draft = {.set = set,
                   .net = net,
                   .by_levels = set->options->mode == MODE_LEVELS,
                   .moves = NEW_ARRAY(region, Move, net->count + 1),
                   .lanes = NEW_ARRAY(region, LaneState, net->lane_count),
                   .sent = NEW_ARRAY(region, Arrival, net->count),
                   .depths = NEW_ARRAY(region, uint32_t, net->count),
                   .waits = net_count_waits(region, net),
                   .follower = region_no_ids(region, net->count),
                   .next = NEW_ARRAY(region, TaskId, net->count + 1),
                   .previous = NEW_ARRAY(region, TaskId, net->count + 1),
                   .joins = {.items = NEW_ARRAY(region, TaskId, net->count)}};
    link_followers(region, &draft);
    link_ring(region, &draft);
    for (TaskId task = 0; task < net->count; task++) {
        if (net->work[task].lane == NO_ID && draft.waits[task] == 0) {
            draft.joins.items[draft.joins.count++] = task;
        }
    }
    place_joins(&draft);
    return draft;
}

void draft_place(Draft *draft, Option option) {
    add_move(draft, option);
    place_joins(draft);
}

void draft_undo(Draft *draft, uint32_t count) {
    const Net *net = draft->net;
    for (; draft->count > count; draft->count--) {
        const Move *move = draft_last(draft);
        TaskId task = move->option.task;
        for (uint32_t i = net->after.first[task]; i < net->after.first[task + 1]; i++) {
            draft->waits[net->after.items[i]]++;
        }
        if (draft->follower[task] != NO_ID) {
            draft->waits[draft->follower[task]]++;
        }
        if (move->option.lane != NO_ID) {
            draft->lanes[move->option.lane] = move->lane_before;
            draft->next[draft->previous[task]] = task;
            draft->previous[draft->next[task]] = task;
        }
    }
}

Fingerprint draft_state(Draft *draft, Cycles now, bool *is_quiet) {
    const Net *net = draft->net;
    Fingerprint state = draft_last(draft)->done;
    *is_quiet = true;
    for (uint32_t i = draft->count; i > 0 && draft->moves[i].last_end + net->handover > now; i--) {
        Option option = draft->moves[i].option;
        if (option.lane != NO_ID &&
            option.start + net->work[option.task].cycles + net->handover > now) {
            state = toggle_fact(state, (uint64_t)option.lane << 32 | option.task, option.start);
            *is_quiet = false;
        }
        draft->steps++;
    }
    return state;
}

Schedule draft_schedule(Region *region, const Draft *draft) {
    const Net *net = draft->net;
    Schedule schedule = schedule_new(region, net);
    for (uint32_t i = 0; i < draft->count; i++) {
        Option option = draft->moves[i + 1].option;
        schedule.order[i] = option.task;
        schedule.lane[option.task] = option.lane;
        schedule.start[option.task] = option.start;
    }
    schedule.makespan = draft_last(draft)->last_end;
    schedule_sort(&schedule, net);
    schedule_number_parts(&schedule, net);
    return schedule;
}
