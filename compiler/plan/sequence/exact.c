/* Branch and bound for a stretch: tries each job that could usefully go next, most urgent first.
 *
 * A state is the set of jobs done, the last one's family and its end. A board has at most one open
 * window a channel, so with few channels the remembered dead ends make this a dynamic program. */
#include "base/sort.h"
#include "plan/sequence/memo.h"
#include "plan/sequence/ring.h"
#include "plan/sequence/stretch.h"

enum { TWIN_LOOKBACK = 4 };

/* Stands for any family that can save no switch, so that more states are alike. */
#define SPENT_FAMILY (NO_ID - 1)

typedef struct {
    Cursor cursor;
    Fingerprint done;
    uint32_t first_choice, next_choice; /* in `choices`; the top frame's run to its end */
} Frame;

typedef struct {
    Region *region;
    const Stretch *stretch;
    uint64_t steps;
    Ring left;     /* by release */
    bool *is_lone; /* swapping it with another such job changes no switch */
    Cursor *end;   /* by job: if it went next */
    Keyed *open;   /* the jobs that could go next, by deadline */
    uint32_t open_count;
    IdVec choices;
    VEC(Frame) frames;
    Memo memo;
} Exact;

static void mark_lone_jobs(Exact *exact) {
    const Stretch *stretch = exact->stretch;
    Keyed *families = exact->open;
    for (uint32_t job = 0; job < stretch->count; job++) {
        families[job] = (Keyed){stretch->windows[job].family, job};
    }
    sort_keyed(families, stretch->count);
    for (uint32_t i = 0; i < stretch->count; i++) {
        bool has_kin = (i > 0 && families[i - 1].key == families[i].key) ||
                       (i + 1 < stretch->count && families[i + 1].key == families[i].key);
        exact->is_lone[families[i].id] = !has_kin || stretch->calendar->switch_cycles == 0;
    }
}

static Exact exact_new(Region *region, const Stretch *stretch, uint64_t steps) {
    uint32_t count = stretch->count;
    Exact exact = {.region = region,
                   .stretch = stretch,
                   .left = ring_new(region, count),
                   .is_lone = NEW_ARRAY(region, bool, count),
                   .end = NEW_ARRAY(region, Cursor, count),
                   .open = NEW_ARRAY(region, Keyed, count),
                   .choices = {NEW_ARRAY(region, uint32_t, count), 0, count},
                   .memo = memo_new(region, steps)};
    for (uint32_t job = 0; job < count; job++) {
        ring_append(&exact.left, job);
    }
    mark_lone_jobs(&exact);
    return exact;
}

/* Lists the jobs released before any job can end and switch. False when one is already late. */
static bool find_open_jobs(Exact *exact, Cursor cursor) {
    const Stretch *stretch = exact->stretch;
    Cycles horizon = UNLIMITED;
    exact->open_count = 0;
    for (uint32_t job = ring_first(&exact->left);
         job != exact->left.head && stretch->windows[job].release.time <= horizon;
         job = exact->left.next[job]) {
        const JobWindow *window = &stretch->windows[job];
        exact->steps += 2;
        exact->end[job] = run_after(stretch->calendar, cursor, window);
        if (exact->end[job].time > window->deadline.time) {
            return false;
        }
        horizon = min_u64(horizon, exact->end[job].time + stretch->calendar->switch_cycles);
        exact->open[exact->open_count++] = (Keyed){window->deadline.time, job};
    }
    sort_keyed(exact->open, exact->open_count);
    return true;
}

/* Whether the free time before each open job's deadline can hold the work due by then. */
static bool open_work_fits(const Exact *exact, Cursor cursor) {
    const Stretch *stretch = exact->stretch;
    Cycles used = calendar_free_until(stretch->calendar, (Moment){cursor.time, cursor.gap});
    for (uint32_t i = 0; i < exact->open_count; i++) {
        const JobWindow *window = &stretch->windows[exact->open[i].id];
        used += window->length;
        if (used > calendar_free_until(stretch->calendar, window->deadline)) {
            return false;
        }
    }
    return true;
}

/* Whether a more urgent choice of the same length could trade places with the job. */
static bool has_urgent_twin(const Exact *exact, uint32_t first_choice, uint32_t job) {
    const JobWindow *windows = exact->stretch->windows;
    uint32_t last = min_u32(exact->choices.count, first_choice + TWIN_LOOKBACK);
    for (uint32_t i = first_choice; exact->is_lone[job] && i < last; i++) {
        uint32_t twin = exact->choices.items[i];
        if (exact->is_lone[twin] && windows[twin].length == windows[job].length &&
            exact->end[twin].time <= exact->end[job].time) {
            return true;
        }
    }
    return false;
}

/* A job need not go next if another fits wholly before it: that one loses nothing by going first.
 */
static void add_choices(Exact *exact) {
    const Stretch *stretch = exact->stretch;
    uint32_t first_choice = exact->choices.count;
    uint32_t soonest = exact->open[0].id;
    for (uint32_t i = 1; i < exact->open_count; i++) {
        if (exact->end[exact->open[i].id].time < exact->end[soonest].time) {
            soonest = exact->open[i].id;
        }
    }
    Cycles horizon = exact->end[soonest].time + stretch->calendar->switch_cycles;
    for (uint32_t i = 0; i < exact->open_count; i++) {
        uint32_t job = exact->open[i].id;
        Cycles start = exact->end[job].time - stretch->windows[job].length;
        if ((job == soonest || start < horizon) && !has_urgent_twin(exact, first_choice, job)) {
            VEC_PUSH(exact->region, &exact->choices, job);
        }
    }
}

static Fingerprint state_of(const Exact *exact, const Frame *frame) {
    return toggle_fact(frame->done, exact->stretch->count, frame->cursor.family);
}

/* Adds a frame, unless its state is a dead end. */
static bool enter(Exact *exact, Cursor cursor, Fingerprint done) {
    Frame frame = {cursor, done, exact->choices.count, exact->choices.count};
    exact->steps += 4;
    if (memo_rules_out(&exact->memo, state_of(exact, &frame), cursor.time) ||
        !find_open_jobs(exact, cursor) || !open_work_fits(exact, cursor)) {
        return false;
    }
    add_choices(exact);
    VEC_PUSH(exact->region, &exact->frames, frame);
    return true;
}

static uint32_t chosen_job(const Exact *exact, uint32_t depth) {
    return exact->choices.items[exact->frames.items[depth].next_choice - 1];
}

static void leave(Exact *exact) {
    const Frame *frame = &exact->frames.items[--exact->frames.count];
    memo_add(&exact->memo, state_of(exact, frame), frame->cursor.time);
    exact->choices.count = frame->first_choice;
    if (exact->frames.count > 0) {
        ring_put_back(&exact->left, chosen_job(exact, exact->frames.count - 1));
    }
}

static Verdict search(Exact *exact, uint64_t step_limit) {
    const Stretch *stretch = exact->stretch;
    enter(exact, FIRST_CURSOR, (Fingerprint){0});
    while (exact->frames.count > 0 && exact->steps <= step_limit) {
        Frame *frame = &exact->frames.items[exact->frames.count - 1];
        if (frame->next_choice == exact->choices.count) {
            leave(exact);
            continue;
        }
        uint32_t job = exact->choices.items[frame->next_choice++];
        if (exact->frames.count == stretch->count) {
            return VERDICT_SCHEDULED;
        }
        ring_take(&exact->left, job);
        Cursor end = run_after(stretch->calendar, frame->cursor, &stretch->windows[job]);
        if (!family_matters(stretch->calendar, end, &stretch->windows[job])) {
            end.family = SPENT_FAMILY;
        }
        if (!enter(exact, end, toggle_fact(frame->done, job, 0))) {
            ring_put_back(&exact->left, job);
        }
    }
    return exact->frames.count == 0 ? VERDICT_IMPOSSIBLE : VERDICT_UNKNOWN;
}

Verdict order_exactly(const Stretch *stretch, uint64_t steps, uint32_t *order) {
    Region *region = region_new();
    Exact exact = exact_new(region, stretch, steps);
    Verdict verdict = search(&exact, steps);
    for (uint32_t depth = 0; verdict == VERDICT_SCHEDULED && depth < stretch->count; depth++) {
        order[depth] = chosen_job(&exact, depth);
    }
    region_free(region);
    return verdict;
}
