#include "plan/order/branch.h"

#include "base/progress.h"
#include "base/random.h"
#include "base/sort.h"
#include "plan/order/schedule.h"

enum { BUCKET_COUNT = 1 << 14, BUCKET_SCAN_LIMIT = 64 };

/* A state from which nothing fast enough followed. */
typedef struct {
    uint64_t hash; /* of the set of started tasks */
    Cycles now;
    uint32_t first_running, running_count; /* in `Brancher.running` */
    uint32_t next;                         /* in its bucket */
} DeadEnd;

/* One level of the search. */
typedef struct {
    uint32_t first_choice, next_choice; /* in `Brancher.choices` */
    Cycles now;
    Cycles lane_was_free; /* before the choice that is being tried */
} Level;

typedef struct {
    Region *region;
    const Net *net;
    bool backwards;
    Schedule *best;
    Schedule path;
    uint32_t depth;
    Level *levels;
    uint64_t hash;
    uint32_t *waits; /* NO_ID once the task has started */
    Cycles *lane_free;
    TaskId *by_urgency;
    Keyed *dues;        /* how long before the end each task's work begins, then ends; falling */
    VEC(Keyed) choices; /* start and task */
    uint32_t *buckets;
    VEC(DeadEnd) dead_ends;
    VEC(Keyed) running; /* end and task */
    Budget budget;
} Brancher;

static Cycles end_of(const Brancher *brancher, TaskId task) {
    return brancher->path.start[task] + brancher->net->work[task].cycles;
}

static bool is_no_better(const Brancher *brancher, const DeadEnd *dead_end, Cycles now) {
    bool no_better = dead_end->hash == brancher->hash && dead_end->now <= now;
    for (uint32_t i = 0; no_better && i < dead_end->running_count; i++) {
        Keyed running = brancher->running.items[dead_end->first_running + i];
        no_better = running.key <= max_u64(now, end_of(brancher, running.id));
    }
    return no_better;
}

/* False if the same tasks have been started before with none of them ending later. */
static bool record_state(Brancher *brancher, Cycles now) {
    uint32_t *bucket = &brancher->buckets[brancher->hash % BUCKET_COUNT];
    uint32_t at = *bucket;
    for (uint32_t seen = 0; at < brancher->dead_ends.count && seen < BUCKET_SCAN_LIMIT; seen++) {
        budget_spend(&brancher->budget, 1);
        if (is_no_better(brancher, &brancher->dead_ends.items[at], now)) {
            return false;
        }
        at = brancher->dead_ends.items[at].next;
    }
    DeadEnd state = {brancher->hash, now, brancher->running.count, 0, *bucket};
    for (uint32_t place = 0; place < brancher->depth; place++) {
        TaskId task = brancher->path.order[place];
        if (end_of(brancher, task) > now) {
            VEC_PUSH(brancher->region, &brancher->running, (Keyed){end_of(brancher, task), task});
            state.running_count++;
        }
    }
    *bucket = brancher->dead_ends.count;
    VEC_PUSH(brancher->region, &brancher->dead_ends, state);
    return true;
}

/* Whether, by each time, the workers can do the work that must be done by then. */
static bool work_fits(const Brancher *brancher, Cycles now) {
    const Net *net = brancher->net;
    Cycles target = brancher->best->makespan - 1;
    Cycles work = 0;
    Cycles left = 0;
    uint64_t active = 0;
    for (uint32_t i = 0; i < 2 * net->count; i++) {
        Keyed due = brancher->dues[i];
        if (brancher->waits[due.id / 2] == NO_ID || net->work[due.id / 2].lane != ANY_WORKER) {
            continue;
        }
        work += active * (left - ~due.key);
        left = ~due.key;
        active += due.id % 2 ? UINT64_MAX : 1;
        Cycles time = target - min_u64(target, left);
        Cycles room = 0;
        for (LaneId lane = 0; due.id % 2 && lane < net->workers && room < work; lane++) {
            room += time - min_u64(time, max_u64(now, brancher->lane_free[lane]));
        }
        if (due.id % 2 && room < work) {
            return false;
        }
    }
    return true;
}

static LaneId first_free_worker(const Brancher *brancher) {
    LaneId first = 0;
    for (LaneId lane = 1; lane < brancher->net->workers; lane++) {
        first = brancher->lane_free[lane] < brancher->lane_free[first] ? lane : first;
    }
    return first;
}

static Cycles earliest_start(const Brancher *brancher, TaskId task, Cycles now, LaneId worker) {
    const Net *net = brancher->net;
    LaneId lane = net->work[task].lane == ANY_WORKER ? worker : net->work[task].lane;
    Cycles start = max_u64(max_u64(now, net->work[task].release),
                           lane == NO_ID ? 0 : brancher->lane_free[lane]);
    FOR_EACH_IN(input, net->before, task) {
        start = max_u64(start, end_of(brancher, *input));
    }
    return start;
}

/* Lists the tasks that could start next, and returns the first time at which one could end. False
 * if one is too late already. */
static bool list_choices(Brancher *brancher, Cycles now, Keyed *first_end) {
    const Net *net = brancher->net;
    LaneId worker = first_free_worker(brancher);
    for (uint32_t rank = 0; rank < net->count; rank++) {
        TaskId task = brancher->by_urgency[rank];
        if (brancher->waits[task] == 0) {
            Cycles start = earliest_start(brancher, task, now, worker);
            Cycles end = start + net->work[task].cycles;
            if (end + net->tail[task] >= brancher->best->makespan) {
                return false;
            }
            *first_end = end < first_end->key ? (Keyed){end, task} : *first_end;
            VEC_PUSH(brancher->region, &brancher->choices, (Keyed){start, task});
            budget_spend(&brancher->budget, 2);
        }
    }
    return true;
}

/* A task need not be tried next if another could run to its end before it starts. */
static void open_level(Brancher *brancher, Cycles now) {
    uint32_t first = brancher->choices.count;
    brancher->levels[brancher->depth] = (Level){first, first, now, 0};
    budget_spend(&brancher->budget, 5 + brancher->net->count / 2);
    Keyed first_end = {UNLIMITED, NO_ID};
    if (!list_choices(brancher, now, &first_end) || !work_fits(brancher, now) ||
        !record_state(brancher, now)) {
        brancher->choices.count = first;
        return;
    }
    uint32_t kept = first;
    for (uint32_t i = first; i < brancher->choices.count; i++) {
        Keyed choice = brancher->choices.items[i];
        if (choice.key < first_end.key || choice.id == first_end.id) {
            brancher->choices.items[kept++] = choice;
        }
    }
    brancher->choices.count = kept;
    sort_keyed(brancher->choices.items + first, kept - first);
}

static void change_waits(Brancher *brancher, TaskId task, uint32_t change) {
    const Lists *after = &brancher->net->after;
    FOR_EACH_IN(next, *after, task) {
        brancher->waits[*next] += change;
    }
    brancher->hash ^= mix_bits(task + UINT64_C(1));
}

static void take(Brancher *brancher, Keyed choice) {
    const Work *work = &brancher->net->work[choice.id];
    LaneId lane = work->lane == ANY_WORKER ? first_free_worker(brancher) : work->lane;
    if (lane != NO_ID) {
        brancher->levels[brancher->depth].lane_was_free = brancher->lane_free[lane];
        brancher->lane_free[lane] = choice.key + work->hold;
    }
    brancher->path.order[brancher->depth++] = choice.id;
    brancher->path.lane[choice.id] = lane;
    brancher->path.start[choice.id] = choice.key;
    brancher->waits[choice.id] = NO_ID;
    change_waits(brancher, choice.id, UINT32_MAX);
}

static void take_back(Brancher *brancher) {
    TaskId task = brancher->path.order[--brancher->depth];
    if (brancher->path.lane[task] != NO_ID) {
        brancher->lane_free[brancher->path.lane[task]] =
            brancher->levels[brancher->depth].lane_was_free;
    }
    brancher->waits[task] = 0;
    change_waits(brancher, task, 1);
}

static void keep_path(Brancher *brancher) {
    const Net *net = brancher->net;
    Schedule *best = brancher->best;
    Cycles makespan = 0;
    for (TaskId task = 0; task < net->count; task++) {
        makespan = max_u64(makespan, end_of(brancher, task));
    }
    if (makespan >= best->makespan) {
        return;
    }
    brancher->path.makespan = makespan;
    schedule_assign(best, &brancher->path, net);
    for (uint32_t place = 0; brancher->backwards && place < net->count; place++) {
        TaskId task = best->order[place] = brancher->path.order[net->count - 1 - place];
        best->start[task] = makespan - end_of(brancher, task);
    }
    schedule_sort(best, net);
}

/* True if it has tried everything. */
static bool explore(Brancher *brancher, Cycles bound) {
    uint64_t steps = brancher->budget.left;
    open_level(brancher, 0);
    while (brancher->budget.left > 0 && brancher->best->makespan > bound) {
        Level *level = &brancher->levels[brancher->depth];
        if (level->next_choice < brancher->choices.count) {
            Keyed choice = brancher->choices.items[level->next_choice++];
            take(brancher, choice);
            if (brancher->depth < brancher->net->count) {
                open_level(brancher, choice.key);
                continue;
            }
            keep_path(brancher);
        } else if (brancher->depth == 0) {
            return true;
        } else {
            brancher->choices.count = level->first_choice;
        }
        take_back(brancher);
        if (brancher->budget.left % 1024 == 0) {
            progress_show("scheduling exactly", steps - brancher->budget.left, steps);
        }
    }
    return brancher->best->makespan <= bound;
}

static Keyed *list_dues(Region *region, const Net *net) {
    Keyed *dues = NEW_ARRAY(region, Keyed, 2 * (size_t)net->count);
    for (TaskId task = 0; task < net->count; task++) {
        Cycles begins = net->tail[task] + net->work[task].cycles;
        dues[2 * (size_t)task] = (Keyed){~begins, 2 * task};
        dues[2 * (size_t)task + 1] = (Keyed){~(begins - net->work[task].hold), 2 * task + 1};
    }
    sort_keyed(dues, 2 * (size_t)net->count);
    return dues;
}

static bool search_one_way(const Net *net, bool backwards, Schedule *best, Cycles bound,
                           uint64_t steps) {
    Region *region = region_new();
    Brancher brancher = {.region = region,
                         .net = net,
                         .backwards = backwards,
                         .best = best,
                         .path = schedule_new(region, net),
                         .levels = NEW_ARRAY(region, Level, net->count),
                         .waits = net_count_waits(region, net),
                         .lane_free = NEW_ARRAY(region, Cycles, net->lane_count),
                         .by_urgency = critical_first(region, net),
                         .dues = list_dues(region, net),
                         .buckets = region_no_ids(region, BUCKET_COUNT),
                         .budget = {steps}};
    bool proved = explore(&brancher, bound);
    region_free(region);
    return proved;
}

bool search_branches(const Net *net, Schedule *best, Cycles bound, uint64_t steps) {
    bool is_reversible = !net->has_releases;
    for (TaskId task = 0; task < net->count; task++) {
        is_reversible &= net->work[task].hold == net->work[task].cycles;
    }
    if (best->makespan <= bound ||
        search_one_way(net, false, best, bound, is_reversible ? steps / 2 : steps)) {
        return true;
    }
    Region *scratch = region_new();
    Net reversed = net_reversed(scratch, net);
    bool proved = is_reversible && search_one_way(&reversed, true, best, bound, steps / 2);
    region_free(scratch);
    return proved;
}
