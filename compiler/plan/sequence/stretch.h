/* A stretch: jobs whose windows overlap, and so must be sequenced together. These are the methods
 * that sequence.c combines. */
#ifndef SCHEDC_PLAN_SEQUENCE_STRETCH_H
#define SCHEDC_PLAN_SEQUENCE_STRETCH_H

#include "plan/sequence/sequence.h"

/* A job whose window is cut to where it fits: it can start at `release` and end at `deadline`. */
typedef struct {
    Moment release, deadline;
    Cycles length;
    uint32_t family;
    uint32_t job; /* index among the caller's jobs */
} JobWindow;

typedef struct {
    const Calendar *calendar;
    const JobWindow *windows; /* by release */
    uint32_t count;
} Stretch;

/* The edge of a partial sequence: the end of its last job. */
typedef struct {
    Cycles time;
    uint32_t gap;
    uint32_t family; /* NO_ID: the sequence is empty */
} Cursor;

#define FIRST_CURSOR ((Cursor){0, 0, NO_ID})

/* The job's earliest end after the cursor, which may be past its deadline. */
static inline Cursor run_after(const Calendar *calendar, Cursor cursor, const JobWindow *window) {
    bool switches = cursor.family != window->family && cursor.family != NO_ID;
    Moment start = {cursor.time + (switches ? calendar->switch_cycles : 0),
                    max_u32(cursor.gap, window->release.gap)};
    start = start.time <= window->release.time
                ? window->release
                : calendar_first_fit(calendar, start, window->length);
    return (Cursor){start.time + window->length, start.gap, window->family};
}

static inline Cycles latest_start(const JobWindow *window) {
    return window->deadline.time - window->length;
}

/* Whether a later job of its family could gain from following the job that ends here. */
static inline bool family_matters(const Calendar *calendar, Cursor end, const JobWindow *window) {
    return end.time + calendar->switch_cycles > window->deadline.time;
}

/* Jobs cut into stretches, which have no bearing on each other. */
typedef struct {
    VEC(Stretch) stretches;
    uint32_t misfit; /* a job that fits nowhere in its window, or NO_ID. If so, nothing is cut */
} Cutting;

Cutting cut_stretches(Region *region, const Calendar *calendar, JobVec jobs);

/* Earliest deadline first, filling gaps that the most urgent job cannot use. Jobs may be late. */
uint32_t *order_greedily(Region *region, const Stretch *stretch);

/* Branch and bound. Writes `order` when the verdict is "scheduled". */
Verdict order_exactly(const Stretch *stretch, uint64_t steps, uint32_t *order);

/* A search that finds schedules where windows are too wide to branch on, and proves nothing. */
typedef struct Beam Beam;

typedef struct {
    uint32_t job;    /* the last that the beam died on */
    uint32_t length; /* the most jobs that it had placed when it died */
    bool is_past;
} Trouble;

/* `hint` is any order of all the jobs; the better it is, the less there is to search. */
Beam *beam_new(Region *region, const Stretch *stretch, const uint32_t *hint);

/* An order that is on time, or NULL. Another call goes on from where this one stopped. */
const uint32_t *beam_run(Beam *beam, uint64_t steps);

Trouble beam_trouble(const Beam *beam);

/* The longest order that it has had on time, then the other jobs as hinted. */
const uint32_t *beam_best(Region *region, const Beam *beam);

/* A local search, which proves nothing either. It starts from any order of all the jobs. */
typedef struct Repair Repair;

Repair *repair_new(Region *region, const Stretch *stretch, const uint32_t *order);
const uint32_t *repair_run(Repair *repair, uint64_t steps);

#endif
