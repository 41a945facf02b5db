/* Guided ejection search. The sequence is always on time, but some jobs wait outside it. Each in
 * turn goes in where it displaces least, and the jobs that it displaces wait instead. A job weighs
 * more each time that it finds no room, so the awkward ones settle and the easy ones move around
 * them. Unlike a beam, it can undo one early choice and keep all that followed. */
#include "base/random.h"
#include "plan/sequence/stretch.h"

enum {
    MOST_EJECTED = 3,
    MOST_SHIFTED = 2,  /* jobs kept between an insertion and its ejections */
    FIRST_WEIGHT = 64, /* for each cycle of a job; each failure adds 1 */
};

typedef struct {
    uint32_t previous, next; /* `next` is NO_ID while the job waits */
    Cursor earliest_end, latest_start;
    uint64_t weight;
} Link;

/* A way to get a job in. */
typedef struct {
    uint32_t after; /* the job that it follows; NO_ID until it is in */
    uint32_t ejected[MOST_EJECTED];
    uint32_t ejected_count;
    uint64_t cost;
} Insertion;

struct Repair {
    Region *region;
    const Stretch *stretch;
    Link *links; /* by job, then the two ends */
    uint32_t head, tail;
    IdVec waiting;
    Random random;
    uint64_t steps;

    /* Of the job being inserted. */
    const JobWindow *window;
    Insertion trial, best;
    uint32_t ties;
};

#define LAST_CURSOR ((Cursor){UNLIMITED, NO_ID, NO_ID})

static Cycles switch_between(const Calendar *calendar, uint32_t from, uint32_t to) {
    return from == to || from == NO_ID || to == NO_ID ? 0 : calendar->switch_cycles;
}

/* The job's latest start before the cursor; it must fit. */
static Cursor run_before(const Calendar *calendar, Cursor cursor, const JobWindow *window) {
    Moment end = {cursor.time - switch_between(calendar, window->family, cursor.family),
                  min_u32(cursor.gap, window->deadline.gap)};
    end = end.time >= window->deadline.time ? window->deadline
                                            : calendar_last_fit(calendar, end, window->length);
    return (Cursor){end.time - window->length, end.gap, window->family};
}

static bool update_cursor(Repair *repair, Cursor *cursor, Cursor value) {
    bool changes = cursor->time != value.time || cursor->family != value.family;
    *cursor = value;
    repair->steps++;
    return changes;
}

/* Recomputes times after the link between `job` and its successor has changed. */
static void retime_around(Repair *repair, uint32_t job) {
    const Calendar *calendar = repair->stretch->calendar;
    const JobWindow *windows = repair->stretch->windows;
    Link *links = repair->links;
    uint32_t at = links[job].next;
    while (
        at != repair->tail &&
        update_cursor(repair, &links[at].earliest_end,
                      run_after(calendar, links[links[at].previous].earliest_end, &windows[at]))) {
        at = links[at].next;
    }
    at = job;
    while (at != repair->head &&
           update_cursor(repair, &links[at].latest_start,
                         run_before(calendar, links[links[at].next].latest_start, &windows[at]))) {
        at = links[at].previous;
    }
}

static void link_after(Repair *repair, uint32_t job, uint32_t after) {
    Link *links = repair->links;
    links[job].previous = after;
    links[job].next = links[after].next;
    links[links[after].next].previous = job;
    links[after].next = job;
    links[job].earliest_end = run_after(repair->stretch->calendar, links[after].earliest_end,
                                        &repair->stretch->windows[job]);
    links[job].latest_start = LAST_CURSOR;
}

static void eject(Repair *repair, uint32_t job) {
    Link *links = repair->links;
    links[links[job].previous].next = links[job].next;
    links[links[job].next].previous = links[job].previous;
    links[job].next = NO_ID;
    retime_around(repair, links[job].previous);
    VEC_PUSH(repair->region, &repair->waiting, job);
}

static uint64_t work_of(const Repair *repair, uint32_t job) {
    const Stretch *stretch = repair->stretch;
    return 1 + min_u64(stretch->windows[job].length + stretch->calendar->switch_cycles, UINT32_MAX);
}

Repair *repair_new(Region *region, const Stretch *stretch, const uint32_t *order) {
    Repair *repair = NEW(region, Repair);
    Link *links = NEW_ARRAY(region, Link, stretch->count + 2);
    *repair = (Repair){.region = region,
                       .stretch = stretch,
                       .links = links,
                       .head = stretch->count,
                       .tail = stretch->count + 1};
    links[repair->head] = (Link){.next = repair->tail, .earliest_end = FIRST_CURSOR};
    links[repair->tail] = (Link){.previous = repair->head, .latest_start = LAST_CURSOR};
    for (uint32_t i = 0; i < stretch->count; i++) {
        uint32_t job = order[i], last = links[repair->tail].previous;
        const JobWindow *window = &stretch->windows[job];
        links[job] = (Link){.next = NO_ID, .weight = FIRST_WEIGHT * work_of(repair, job)};
        if (run_after(stretch->calendar, links[last].earliest_end, window).time <=
            window->deadline.time) {
            link_after(repair, job, last);
        } else {
            VEC_PUSH(region, &repair->waiting, job);
        }
    }
    retime_around(repair, links[repair->tail].previous);
    return repair;
}

/* The last place in the sequence that leaves the job free to start at its release. */
static uint32_t first_place(Repair *repair, uint32_t job) {
    const Link *links = repair->links;
    Cycles release = repair->stretch->windows[job].release.time;
    Cycles switch_cycles = repair->stretch->calendar->switch_cycles;
    uint32_t place = job;
    for (; place != NO_ID && links[place].next == NO_ID; repair->steps++) {
        place = place > 0 ? place - 1 : NO_ID;
    }
    place = place == NO_ID ? repair->head : place;
    for (; place != repair->head && links[place].earliest_end.time + switch_cycles >= release;
         repair->steps++) {
        place = links[place].previous;
    }
    for (; links[place].next != repair->tail &&
           links[links[place].next].earliest_end.time + switch_cycles < release;
         repair->steps++) {
        place = links[place].next;
    }
    return place;
}

static bool leaves_room_for(const Repair *repair, Cursor cursor, uint32_t next) {
    Cursor start = repair->links[next].latest_start;
    return cursor.time + switch_between(repair->stretch->calendar, cursor.family, start.family) <=
           start.time;
}

static void consider_trial(Repair *repair) {
    repair->ties = repair->trial.cost < repair->best.cost ? 1 : repair->ties + 1;
    if (random_below(&repair->random, repair->ties) == 0) {
        repair->best = repair->trial;
    }
}

/* How far a trial has got: it has rebuilt the sequence up to `last`, and `next` is undecided. */
typedef struct {
    Cursor cursor;
    uint32_t last, next;
    uint32_t shifted; /* jobs kept since the first change */
} Rebuild;

static void extend_trial(Repair *repair, Rebuild rebuild);

static void try_ejecting(Repair *repair, Rebuild rebuild) {
    Insertion *trial = &repair->trial;
    const Link *link = &repair->links[rebuild.next];
    if (trial->ejected_count < MOST_EJECTED && link->weight <= repair->best.cost - trial->cost) {
        trial->ejected[trial->ejected_count++] = rebuild.next;
        trial->cost += link->weight;
        rebuild.next = link->next;
        extend_trial(repair, rebuild);
        trial->cost -= link->weight;
        trial->ejected_count--;
    }
}

static void try_keeping(Repair *repair, Rebuild rebuild) {
    const JobWindow *window = &repair->stretch->windows[rebuild.next];
    const Link *link = &repair->links[rebuild.next];
    Cursor end = run_after(repair->stretch->calendar, rebuild.cursor, window);
    bool has_changed = repair->trial.after != NO_ID || end.time < link->earliest_end.time;
    if (has_changed && end.time <= window->deadline.time) {
        extend_trial(repair, (Rebuild){end, rebuild.next, link->next, rebuild.shifted + 1});
    }
}

/* False when the job can no longer be on time. */
static bool try_inserting(Repair *repair, Rebuild rebuild) {
    Insertion *trial = &repair->trial;
    rebuild.cursor = run_after(repair->stretch->calendar, rebuild.cursor, repair->window);
    if (rebuild.cursor.time > repair->window->deadline.time) {
        return false;
    }
    /* If the job passes over a gap that holds the next one, it is tried after that one. */
    if (rebuild.next == repair->tail || trial->ejected_count > 0 ||
        rebuild.cursor.gap <= repair->links[rebuild.next].earliest_end.gap) {
        trial->after = rebuild.last;
        extend_trial(repair, rebuild);
        trial->after = NO_ID;
    }
    return true;
}

static void extend_trial(Repair *repair, Rebuild rebuild) {
    const Insertion *trial = &repair->trial;
    repair->steps++;
    if (trial->after != NO_ID && leaves_room_for(repair, rebuild.cursor, rebuild.next)) {
        consider_trial(repair);
        return;
    }
    if ((trial->after == NO_ID && !try_inserting(repair, rebuild)) ||
        rebuild.next == repair->tail) {
        return;
    }
    if (trial->cost < repair->best.cost) {
        try_ejecting(repair, rebuild);
    }
    if (trial->cost < repair->best.cost && rebuild.shifted < MOST_SHIFTED) {
        try_keeping(repair, rebuild);
    }
}

/* Makes the cheapest insertion that costs at most `most_cost`, if there is one. */
static bool insert_within(Repair *repair, uint32_t job, uint64_t most_cost) {
    const Link *links = repair->links;
    repair->window = &repair->stretch->windows[job];
    repair->trial = (Insertion){.after = NO_ID};
    repair->best = (Insertion){.after = NO_ID, .cost = most_cost};
    repair->ties = 0;
    for (uint32_t place = first_place(repair, job);
         place != repair->tail && links[place].earliest_end.time <= latest_start(repair->window);
         place = links[place].next) {
        extend_trial(repair, (Rebuild){links[place].earliest_end, place, links[place].next, 0});
    }
    if (repair->best.after == NO_ID) {
        return false;
    }
    for (uint32_t i = 0; i < repair->best.ejected_count; i++) {
        eject(repair, repair->best.ejected[i]);
    }
    link_after(repair, job, repair->best.after);
    retime_around(repair, job);
    return true;
}

/* For a job that no small change lets in: ejects whatever is in its way at its release. */
static void force_in(Repair *repair, uint32_t job) {
    uint32_t place = first_place(repair, job);
    Cursor end = run_after(repair->stretch->calendar, repair->links[place].earliest_end,
                           &repair->stretch->windows[job]);
    while (!leaves_room_for(repair, end, repair->links[place].next)) {
        eject(repair, repair->links[place].next);
    }
    link_after(repair, job, place);
    retime_around(repair, job);
}

static void insert_any(Repair *repair) {
    IdVec *waiting = &repair->waiting;
    uint32_t *entry = &waiting->items[random_below(&repair->random, waiting->count)];
    uint32_t job = *entry;
    *entry = waiting->items[--waiting->count];
    if (!insert_within(repair, job, 0)) {
        repair->links[job].weight += work_of(repair, job);
        if (!insert_within(repair, job, UNLIMITED)) {
            force_in(repair, job);
        }
    }
}

const uint32_t *repair_run(Repair *repair, uint64_t steps) {
    repair->steps = 0;
    while (repair->waiting.count > 0) {
        if (repair->steps > steps) {
            return NULL;
        }
        insert_any(repair);
    }
    uint32_t *order = NEW_ARRAY(repair->region, uint32_t, repair->stretch->count);
    for (uint32_t i = 0, job = repair->head; i < repair->stretch->count; i++) {
        job = order[i] = repair->links[job].next;
    }
    return order;
}
