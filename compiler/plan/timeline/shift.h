/* A shift: what one board does in one epoch. Its events make a calendar and its LOADs are jobs,
 * each with its PLAY's EventId. A Loader schedules the shifts one at a time.
 *
 * A channel's first LOAD of an epoch can always run at the end of the epoch before, since the sync
 * waits for it. So a timeline is possible exactly when each shift is without those LOADs, and what
 * is left to choose is how few of them to move. */
#ifndef SCHEDC_PLAN_TIMELINE_SHIFT_H
#define SCHEDC_PLAN_TIMELINE_SHIFT_H

#include "base/diag.h"
#include "model/timeline.h"
#include "plan/sequence/sequence.h"

typedef struct {
    const Timeline *timeline;
    BoardId board;
    uint32_t epoch;
    EventId first_event, end_event;
    Calendar calendar;
    JobVec loads;
} Shift;

/* The last LOAD of a board before some epoch. */
typedef struct {
    ChannelId channel; /* NO_ID: there is none */
    uint32_t epoch;
    Cycles end;
} LastLoad;

typedef struct {
    Shift shift;     /* its latest; `timeline` is NULL before the first */
    LastLoad before; /* that shift */
} BoardState;

typedef struct {
    uint32_t epoch;
    Cycles start;
} LoadTime;

typedef struct {
    Region *region;
    const Timeline *timeline;
    Effort effort;
    Diag *diag;
    LoadTime *times;
    BoardState *boards;
    Cycles *slot_ends;    /* by event */
    Cycles *epoch_starts; /* as they would be if no LOAD moved, which can only delay them */
} Loader;

/* shift.c */

Shift shift_new(const Loader *loader, BoardId board, uint32_t epoch, EventId first, EventId end);

/* The calendar of the shift's events, leaving out `skipped`, which may be NO_ID. */
Calendar shift_calendar(Region *region, const Shift *shift, EventId skipped);

/* When the LOAD's staging register is free in the epoch. */
Cycles register_free(const Loader *loader, const Job *load, uint32_t epoch);

/* Sets the releases. A switch from `last` may still be under way when the epoch starts. */
void release_loads(const Loader *loader, Shift *shift, LastLoad last);

/* How far into the epoch such a switch can reach, whatever ends the epoch before. */
Cycles longest_switch_in(const Shift *shift);

LastLoad last_load(const BoardState *board);

/* Makes the shift its board's latest. */
void begin_shift(const Loader *loader, Shift shift);

void record_times(const Loader *loader, const Shift *shift);

/* moves.c: schedules the LOADs that cannot move, then as many others as fit, and moves the rest. */
Verdict schedule_with_moves(const Loader *loader, Shift *shift);

/* explain.c: reports why the shift's LOADs, none of which can move, were not scheduled. */
void report_loads(const Loader *loader, Shift *shift, Verdict verdict, JobVec culprits);

/* loads.c: times each LOAD of the timeline, by its PLAY's EventId. False after errors. */
bool schedule_loads(const Timeline *timeline, Effort effort, LoadTime *times, Diag *diag);

#endif
