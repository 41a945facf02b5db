#include "plan/order/time_bound.h"

#include "base/sort.h"
#include "plan/order/ancestry.h"

/* Work that cannot start before `head`, and has `tail` still to follow it. */
typedef struct {
    Cycles head, hold, tail;
} Chore;

typedef struct {
    const Net *net;
    Chore *chores;
    Keyed *by_lane, *events;
} Bounder;

static Bounder bounder_new(Region *region, const Net *net) {
    return (Bounder){net, NEW_ARRAY(region, Chore, net->count),
                     NEW_ARRAY(region, Keyed, net->count),
                     NEW_ARRAY(region, Keyed, 2 * (size_t)net->count)};
}

/* The latest that `lanes` lanes can be done with the chores, over every time from which the rest of
 * their work could be shared out evenly. */
static Cycles work_bound(const Bounder *bounder, uint32_t count, uint32_t lanes) {
    Cycles least_tail = UNLIMITED;
    for (size_t i = 0; i < count; i++) {
        Chore chore = bounder->chores[i];
        bounder->events[2 * i] = (Keyed){chore.head, 0};
        bounder->events[2 * i + 1] = (Keyed){chore.head + chore.hold, 1};
        least_tail = min_u64(least_tail, chore.tail);
    }
    sort_keyed(bounder->events, 2 * (size_t)count);
    Cycles bound = 0;
    Cycles work = 0;
    uint64_t active = 0;
    for (size_t i = 2 * (size_t)count - 1; i > 0; i--) {
        Cycles time = bounder->events[i - 1].key;
        active += bounder->events[i].id ? 1 : UINT64_MAX;
        work += active * (bounder->events[i].key - time);
        bound = max_u64(bound, time + divide_up(work, lanes));
    }
    return bound + least_tail;
}

static Cycles lane_bound(const Bounder *bounder, uint32_t count, uint32_t lanes) {
    Cycles forwards = work_bound(bounder, count, lanes);
    for (uint32_t i = 0; i < count; i++) {
        Chore chore = bounder->chores[i];
        bounder->chores[i] = (Chore){chore.tail, chore.hold, chore.head};
    }
    return max_u64(forwards, work_bound(bounder, count, lanes));
}

/* Of the tasks from `lower` up to `upper`, counted from when the first of them can start. */
static Cycles stage_bound(const Bounder *bounder, const Cycles *head, TaskId lower, TaskId upper) {
    const Net *net = bounder->net;
    Cycles least_head = UNLIMITED;
    Cycles least_tail = UNLIMITED;
    Cycles longest = 0;
    uint32_t count = 0;
    for (TaskId task = lower; task < upper; task++) {
        least_head = min_u64(least_head, head[task]);
        least_tail = min_u64(least_tail, net->tail[task]);
        longest = max_u64(longest, head[task] + net->work[task].cycles + net->tail[task]);
        if (net->work[task].hold > 0) {
            bounder->by_lane[count++] = (Keyed){net->work[task].lane, task};
        }
    }
    sort_keyed(bounder->by_lane, count);
    for (uint32_t first = 0, next = 0; first < count; first = next) {
        for (; next < count && bounder->by_lane[next].key == bounder->by_lane[first].key; next++) {
            TaskId task = bounder->by_lane[next].id;
            bounder->chores[next - first] =
                (Chore){head[task], net->work[task].hold, net->tail[task]};
        }
        uint32_t lanes = bounder->by_lane[first].key == ANY_WORKER ? net->workers : 1;
        longest = max_u64(longest, lane_bound(bounder, next - first, lanes));
    }
    return longest - least_head - least_tail;
}

/* By task: whether every other task is its ancestor or its descendant. */
static bool *find_cuts(Region *region, const Net *net) {
    bool *is_cut = NEW_ARRAY(region, bool, net->count);
    TaskId reach = 0;
    for (TaskId task = 0; task < net->count; task++) {
        is_cut[task] = reach <= task;
        bool is_sink = net->after.first[task] == net->after.first[task + 1];
        reach = max_u32(reach, is_sink ? NO_ID : net->after.items[net->after.first[task]]);
    }
    reach = NO_ID;
    for (TaskId task = net->count; task-- > 0;) {
        is_cut[task] &= reach > task;
        bool is_source = net->before.first[task] == net->before.first[task + 1];
        reach =
            min_u32(reach, is_source ? 0 : net->before.items[net->before.first[task + 1] - 1] + 1);
    }
    return is_cut;
}

static Cycles cycles_divisor(const Net *net, TaskId lower, TaskId upper) {
    Cycles divisor = 0;
    for (TaskId task = lower; task < upper && divisor != 1; task++) {
        divisor = common_divisor(divisor, net->work[task].cycles);
    }
    return max_u64(divisor, 1);
}

/* Without releases and handovers, a stage's least time is a sum of some of its tasks' cycles. */
static Cycles add_up_stages(Region *scratch, const Bounder *bounder) {
    const Net *net = bounder->net;
    const bool *is_cut = find_cuts(scratch, net);
    Cycles total = 0;
    for (TaskId lower = 0, upper = 1; lower < net->count; lower = upper++) {
        while (!is_cut[lower] && upper < net->count && !is_cut[upper]) {
            upper++;
        }
        Cycles divisor = cycles_divisor(net, lower, upper);
        total += is_cut[lower]
                     ? net->work[lower].cycles
                     : divide_up(stage_bound(bounder, net->head, lower, upper), divisor) * divisor;
    }
    return total;
}

static Cycles bound_with_releases(Region *scratch, const Bounder *bounder) {
    const Net *net = bounder->net;
    Cycles *head = NEW_ARRAY(scratch, Cycles, net->count);
    Cycles least_head = UNLIMITED;
    for (TaskId task = 0; task < net->count; task++) {
        head[task] = net->work[task].release;
        FOR_EACH_IN(other, net->before, task) {
            head[task] = max_u64(head[task], head[*other] + net->work[*other].cycles);
        }
        least_head = min_u64(least_head, head[task]);
    }
    return least_head + stage_bound(bounder, head, 0, net->count);
}

Cycles makespan_bound(const Net *net) {
    Region *scratch = region_new();
    Bounder bounder = bounder_new(scratch, net);
    Cycles bound = add_up_stages(scratch, &bounder);
    if (net->has_releases) {
        bound = max_u64(bound, bound_with_releases(scratch, &bounder));
    }
    region_free(scratch);
    return bound;
}

/* A task's head, or its tail, is no shorter than its ancestors' or descendants' work allows. */
static const Cycles *crowd_paths(Region *region, const Bounder *bounder, const Ancestry *ancestry,
                                 bool heads) {
    const Net *net = bounder->net;
    Cycles *lengths = NEW_ARRAY(region, Cycles, net->count);
    for (uint32_t step = 0; step < net->count; step++) {
        TaskId task = heads ? step : net->count - 1 - step;
        uint32_t count = 0;
        for (TaskId other = 0; other < net->count; other++) {
            const Work *work = &net->work[other];
            if (heads ? is_ancestor(ancestry, other, task) : is_ancestor(ancestry, task, other)) {
                lengths[task] = max_u64(lengths[task], lengths[other] + work->cycles);
                bounder->chores[count] = (Chore){lengths[other], work->hold, 0};
                count += work->lane == ANY_WORKER && work->hold > 0;
            }
        }
        lengths[task] =
            max_u64(lengths[task], count ? work_bound(bounder, count, net->workers) : 0);
    }
    return lengths;
}

Net net_with_crowding(Region *region, const Net *net) {
    Region *scratch = region_new();
    Bounder bounder = bounder_new(scratch, net);
    Ancestry ancestry = ancestry_new(scratch, net);
    Net crowded = *net;
    crowded.head = crowd_paths(region, &bounder, &ancestry, true);
    crowded.tail = crowd_paths(region, &bounder, &ancestry, false);
    region_free(scratch);
    return crowded;
}

/* The interval leaves `before` cycles free at the start of the run and `after` at its end. */
static bool is_overloaded(const Net *net, Cycles makespan, Cycles before, Cycles after) {
    if (before + after >= makespan) {
        return false;
    }
    Cycles length = makespan - before - after;
    Cycles work = 0;
    for (TaskId task = 0; task < net->count; task++) {
        Cycles hold = net->work[task].lane == ANY_WORKER ? net->work[task].hold : 0;
        Cycles if_early = net->head[task] + hold - min_u64(net->head[task] + hold, before);
        Cycles if_late = net->tail[task] + hold - min_u64(net->tail[task] + hold, after);
        work += min_u64(min_u64(hold, length), min_u64(if_early, if_late));
    }
    return divide_up(work, net->workers) > length;
}

static bool is_too_short(const Net *net, Cycles makespan) {
    for (TaskId first = 0; first < net->count; first++) {
        for (TaskId last = 0; last < net->count; last++) {
            if (is_overloaded(net, makespan, net->head[first], net->tail[last])) {
                return true;
            }
        }
    }
    return false;
}

Cycles tighten_makespan_bound(const Net *net, Cycles bound, Cycles reached) {
    for (TaskId task = 0; task < net->count; task++) {
        bound = max_u64(bound, net->head[task] + net->work[task].cycles + net->tail[task]);
    }
    for (uint32_t tries = 0; tries < 3 && bound < reached; tries++) {
        Cycles trial = tries == 0 ? bound : bound + (reached - bound) / 2;
        if (is_too_short(net, trial)) {
            bound = trial + 1;
        } else {
            reached = trial;
        }
    }
    return bound;
}
