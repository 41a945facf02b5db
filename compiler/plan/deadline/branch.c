/* Branch and bound over tasks. When it makes no headway it backs up, shuffles the ranks of the
 * tasks that it undid and goes on with more patience. It forgets only unfinished branches, so what
 * it proves still holds. */
#include "base/progress.h"
#include "base/sort.h"
#include "plan/deadline/sketch.h"

enum {
    FIRST_PATIENCE = 2000,
    PATIENCE_GROWTH = 16, /* it gains this fraction of itself with each retreat */
    LEAST_RETREAT = 4,
    SHUFFLE_SPAN = 4, /* in tasks of mean length */
    MOST_OPTIONS = 1 << 23,
};

typedef struct {
    uint32_t placed; /* tasks in the sketch */
    uint32_t first_option, next_option;
    Fingerprint state;
    Cycles now;
    bool is_decisive; /* nothing placed so far is in any later task's way */
} Frame;

typedef struct {
    Region *region;
    const TaskSet *set;
    Sketch sketch;

    /* With handovers, levels or a Room, a task can lose by starting sooner. Then every choice is
     * tried, in order of time. */
    bool tries_all;

    VEC(Option) open, options;
    VEC(Keyed) keys;
    VEC(Frame) frames;
    Memo memo;

    Cycles *ranks;
    Cycles mean_cycles;
    Random random;
    TaskId culprit;    /* the task that was late when the sketch was longest */
    uint32_t furthest; /* that length */
    uint32_t retreats; /* since then */
    uint64_t patience, last_headway;
} Branching;

static Cycles end_of(const Branching *search, Option option) {
    return option.start + search->sketch.net->work[option.task].cycles;
}

/* False when the task is late on this lane, however the search goes on. A lack of room passes, and
 * so does being too shallow for a task on a unit, which gets deeper as the unit goes on. */
static bool add_open(Branching *search, TaskId task, LaneId lane, Cycles now) {
    Sketch *sketch = &search->sketch;
    Option option = sketch_option(sketch, task, lane, now);
    if (!option_is_sound(sketch, option)) {
        return lane >= sketch->net->workers && option.start <= task_latest_start(search->set, task);
    }
    option = sketch_wait_for_room(sketch, option);
    if (option_is_sound(sketch, option)) {
        VEC_PUSH(search->region, &search->open, option);
    }
    return true;
}

/* Workers differ only by handovers, which a barrier makes the same for all. */
static bool add_on_lanes(Branching *search, TaskId task, LaneId first_free, Cycles now) {
    const Sketch *sketch = &search->sketch;
    LaneId own = sketch->net->work[task].lane;
    if (own != ANY_WORKER || sketch->net->handover == 0 || sketch->by_levels) {
        return add_open(search, task, own == ANY_WORKER ? first_free : own, now);
    }
    uint32_t count = min_u32(sketch_last(sketch)->workers_used + 1, sketch->net->workers);
    bool has_hope = false;
    for (LaneId lane = 0; lane < count; lane++) {
        has_hope |= add_open(search, task, lane, now);
    }
    return has_hope;
}

/* Lists what could go next. Returns a task that can no longer be on time, or NO_ID. A level must
 * take in all its tasks, however far off their releases are. */
static TaskId find_open(Branching *search, Cycles now) {
    Sketch *sketch = &search->sketch;
    LaneId first_free = sketch_free_worker(sketch);
    Cycles horizon = UNLIMITED;
    search->open.count = 0;
    for (TaskId task = ring_first(&sketch->left);
         task != sketch->left.head &&
         (sketch->by_levels || search->set->windows[task].earliest_start <= horizon);
         task = sketch->left.next[task]) {
        uint32_t first = search->open.count;
        sketch->steps++;
        if (sketch->waits[task] > 0) {
            continue;
        }
        if (!add_on_lanes(search, task, first_free, now)) {
            return task;
        }
        horizon = min_u64(horizon, search->tries_all ? task_latest_start(search->set, task)
                                                     : end_of(search, search->open.items[first]));
    }
    return NO_ID;
}

static uint32_t soonest_open(const Branching *search) {
    uint32_t soonest = 0;
    for (uint32_t i = 1; i < search->open.count; i++) {
        if (end_of(search, search->open.items[i]) < end_of(search, search->open.items[soonest])) {
            soonest = i;
        }
    }
    return soonest;
}

/* Giffler and Thompson's rule: the lane that can finish a task first takes either that one, or one
 * that would start before its end. Other choices, if they are tried at all, come after these. */
static void add_options(Branching *search) {
    const Option *open = search->open.items;
    uint32_t soonest = soonest_open(search);
    Cycles first_end = end_of(search, open[soonest]);
    search->keys.count = 0;
    for (uint32_t i = 0; i < search->open.count; i++) {
        if (search->tries_all || i == soonest ||
            (open[i].lane == open[soonest].lane && open[i].start < first_end)) {
            Cycles rank = saturating_add(search->ranks[open[i].task],
                                         search->tries_all ? 4 * open[i].start : 0);
            VEC_PUSH(search->region, &search->keys, (Keyed){rank, i});
        }
    }
    sort_keyed(search->keys.items, search->keys.count);
    for (uint32_t i = 0; search->tries_all && i < search->keys.count; i++) {
        Keyed *key = &search->keys.items[i];
        key->key = 2 * (uint64_t)open[key->id].depth +
                   (key->id != soonest && open[key->id].start >= first_end);
    }
    sort_keyed(search->keys.items, search->keys.count);
    for (uint32_t i = 0; i < search->keys.count; i++) {
        VEC_PUSH(search->region, &search->options, open[search->keys.items[i].id]);
    }
    search->sketch.steps += 2 * (uint64_t)search->keys.count;
}

static void note_length(Branching *search, TaskId late) {
    if (search->sketch.count > search->furthest) {
        search->furthest = search->sketch.count;
        search->retreats = 0;
        search->patience = FIRST_PATIENCE;
        search->last_headway = search->sketch.steps;
    }
    if (late != NO_ID && search->sketch.count == search->furthest) {
        search->culprit = late;
    }
}

/* Adds a frame for the sketch as it stands, unless that is a dead end. */
static void enter(Branching *search, Cycles now) {
    Sketch *sketch = &search->sketch;
    TaskId late = find_open(search, now);
    note_length(search, late);
    if (late != NO_ID || search->open.count == 0) {
        return;
    }
    Frame frame = {sketch->count, search->options.count, search->options.count, .now = UNLIMITED};
    for (uint32_t i = 0; i < search->open.count; i++) {
        frame.now = min_u64(frame.now, search->open.items[i].start);
    }
    frame.now = search->tries_all ? now : frame.now;
    frame.state = sketch_state(sketch, frame.now, &frame.is_decisive);
    frame.is_decisive &=
        !sketch->by_levels &&
        frame.now <= search->set->windows[ring_first(&sketch->left)].earliest_start;
    if (memo_rules_out(&search->memo, frame.state, frame.now)) {
        return;
    }
    add_options(search);
    VEC_PUSH(search->region, &search->frames, frame);
}

static Frame pop_frame(Branching *search) {
    Frame frame = search->frames.items[--search->frames.count];
    search->options.count = frame.first_option;
    return frame;
}

static void shuffle_rank(Branching *search, TaskId task) {
    Cycles span = saturating_mul(search->mean_cycles, SHUFFLE_SPAN);
    search->ranks[task] =
        saturating_add(search->set->ranks[task], random_next(&search->random) % span);
}

/* Retreats grow in the pattern 1, 2, 1, 4, 1, 2, 1, 8, so most are short. */
static void retreat(Branching *search) {
    search->retreats++;
    uint64_t distance = (uint64_t)LEAST_RETREAT << __builtin_ctz(search->retreats);
    Frame frame = pop_frame(search);
    while (distance-- > 0 && search->frames.count > 0 && !frame.is_decisive) {
        frame = pop_frame(search);
    }
    for (uint32_t i = frame.placed; i < search->sketch.count; i++) {
        shuffle_rank(search, search->sketch.moves[i + 1].option.task);
    }
    Cycles *rank = &search->ranks[search->culprit];
    *rank -= min_u64(*rank, search->mean_cycles);
    sketch_undo(&search->sketch, frame.placed);
    search->patience += search->patience / PATIENCE_GROWTH;
    search->last_headway = search->sketch.steps;
    enter(search, frame.now);
}

static Verdict explore(Branching *search, uint64_t steps) {
    Sketch *sketch = &search->sketch;
    enter(search, 0);
    while (sketch->count < sketch->net->count && search->frames.count > 0) {
        Frame *frame = &search->frames.items[search->frames.count - 1];
        if (sketch->steps > steps || search->options.count > MOST_OPTIONS) {
            return VERDICT_UNKNOWN;
        }
        if (frame->next_option == search->options.count) {
            if (frame->is_decisive) {
                return VERDICT_IMPOSSIBLE;
            }
            memo_add(&search->memo, frame->state, frame->now);
            pop_frame(search);
        } else if (sketch->steps - search->last_headway > search->patience) {
            progress_show("meeting deadlines", sketch->steps, steps);
            retreat(search);
        } else {
            Option option = search->options.items[frame->next_option++];
            sketch_undo(sketch, frame->placed);
            sketch_place(sketch, option);
            enter(search, search->tries_all ? option.start : 0);
        }
    }
    return sketch->count == sketch->net->count ? VERDICT_SCHEDULED : VERDICT_IMPOSSIBLE;
}

void branch_on_tasks(const TaskSet *set, uint64_t steps, TaskOutcome *outcome) {
    Region *region = region_new();
    const Net *net = set->net;
    Branching search = {.region = region,
                        .set = set,
                        .sketch = sketch_new(region, set),
                        .tries_all = net->handover > 0 || set->by_levels || set->room,
                        .memo = memo_new(region, steps),
                        .ranks = COPY_ARRAY(region, set->ranks, net->count),
                        .mean_cycles = net_mean_cycles(net) + 1,
                        .patience = FIRST_PATIENCE};
    search.random.state = set->room ? set->room->seed : 0;
    for (TaskId task = 0; set->room && set->room->seed && task < net->count; task++) {
        shuffle_rank(&search, task);
    }
    outcome->verdict = explore(&search, steps);
    outcome->obstacle = OBSTACLE_SEARCH;
    outcome->task = search.culprit;
    if (outcome->verdict == VERDICT_SCHEDULED) {
        outcome->schedule = sketch_schedule(set->region, &search.sketch);
    }
    region_free(region);
}
