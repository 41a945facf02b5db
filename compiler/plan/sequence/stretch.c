#include "plan/sequence/stretch.h"

#include "base/sort.h"

enum { GREEDY_LOOKAHEAD = 8 };

static bool fit_window(const Calendar *calendar, const Job *job, JobWindow *window) {
    window->release = calendar_fit_from(calendar, job->release, job->length);
    if (window->release.time + job->length > job->deadline) {
        return false;
    }
    Moment until = {job->deadline, calendar_gap_at(calendar, job->deadline)};
    window->deadline = calendar_last_fit(calendar, until, job->length);
    window->length = job->length;
    window->family = calendar->switch_cycles > 0 ? job->family : 0;
    return true;
}

static void cut_windows(Region *region, const Calendar *calendar, const JobWindow *windows,
                        uint32_t count, Cutting *cutting) {
    Cycles reach = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || windows[i].release.time >= reach) {
            VEC_PUSH(region, &cutting->stretches, (Stretch){calendar, &windows[i], 0});
        }
        cutting->stretches.items[cutting->stretches.count - 1].count++;
        reach = max_u64(reach, windows[i].deadline.time + calendar->switch_cycles);
    }
}

Cutting cut_stretches(Region *region, const Calendar *calendar, JobVec jobs) {
    Cutting cutting = {.misfit = NO_ID};
    JobWindow *listed = NEW_ARRAY(region, JobWindow, jobs.count);
    Keyed *by_release = NEW_ARRAY(region, Keyed, jobs.count);
    for (uint32_t job = 0; job < jobs.count; job++) {
        if (!fit_window(calendar, &jobs.items[job], &listed[job])) {
            cutting.misfit = job;
            return cutting;
        }
        listed[job].job = job;
        by_release[job] = (Keyed){listed[job].release.time, job};
    }
    sort_keyed(by_release, jobs.count);
    JobWindow *windows = NEW_ARRAY(region, JobWindow, jobs.count);
    for (uint32_t i = 0; i < jobs.count; i++) {
        windows[i] = listed[by_release[i].id];
    }
    cut_windows(region, calendar, windows, jobs.count, &cutting);
    return cutting;
}

typedef struct {
    Region *region;
    const Stretch *stretch;
    Heap released; /* by deadline */
    uint32_t next_release;
    Cursor cursor;
} Greedy;

static bool release_until(Greedy *greedy, Cycles time) {
    const JobWindow *windows = greedy->stretch->windows;
    uint32_t first = greedy->next_release;
    uint32_t next = first;
    for (; next < greedy->stretch->count && windows[next].release.time <= time; next++) {
        heap_push(greedy->region, &greedy->released, windows[next].deadline.time, next);
    }
    greedy->next_release = next;
    return next > first;
}

static Cycles start_after(const Stretch *stretch, Cursor cursor, uint32_t job) {
    const JobWindow *window = &stretch->windows[job];
    return run_after(stretch->calendar, cursor, window).time - window->length;
}

/* The released job with the earliest deadline, counting those released by the time it can start. */
static uint32_t take_most_urgent(Greedy *greedy) {
    const Stretch *stretch = greedy->stretch;
    if (greedy->released.count == 0) {
        release_until(greedy, stretch->windows[greedy->next_release].release.time);
    }
    Cycles start;
    do {
        start = start_after(stretch, greedy->cursor, greedy->released.items[0].id);
    } while (release_until(greedy, start));
    return heap_pop(&greedy->released).id;
}

/* A job that can run first without delaying the urgent one, which then waits; or the urgent one. */
static uint32_t fill_before(Greedy *greedy, uint32_t urgent, Cycles urgent_start) {
    const Stretch *stretch = greedy->stretch;
    uint32_t waiting[GREEDY_LOOKAHEAD + 1] = {urgent};
    uint32_t count = 1;
    uint32_t filler = NO_ID;
    while (filler == NO_ID && count <= GREEDY_LOOKAHEAD && greedy->released.count > 0) {
        uint32_t job = heap_pop(&greedy->released).id;
        const JobWindow *window = &stretch->windows[job];
        Cursor end = run_after(stretch->calendar, greedy->cursor, window);
        if (end.time <= urgent_start && start_after(stretch, end, urgent) == urgent_start) {
            filler = job;
        } else {
            waiting[count++] = job;
        }
    }
    for (uint32_t i = filler == NO_ID ? 1 : 0; i < count; i++) {
        heap_push(greedy->region, &greedy->released, stretch->windows[waiting[i]].deadline.time,
                  waiting[i]);
    }
    return filler == NO_ID ? urgent : filler;
}

uint32_t *order_greedily(Region *region, const Stretch *stretch) {
    Greedy greedy = {.region = region, .stretch = stretch, .cursor = FIRST_CURSOR};
    uint32_t *order = NEW_ARRAY(region, uint32_t, stretch->count);
    for (uint32_t place = 0; place < stretch->count; place++) {
        uint32_t job = take_most_urgent(&greedy);
        Cycles start = start_after(stretch, greedy.cursor, job);
        if (start <= latest_start(&stretch->windows[job])) {
            if (start > greedy.cursor.time + stretch->calendar->switch_cycles) {
                job = fill_before(&greedy, job, start);
            }
            greedy.cursor = run_after(stretch->calendar, greedy.cursor, &stretch->windows[job]);
        }
        order[place] = job;
    }
    return order;
}
