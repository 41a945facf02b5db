/* Decides, from how long a schedule's runs take, whether its helpers are worth having.
 *
 * Under an operating system they may not be: ops can be cheaper than a cache miss, and a helper can
 * lose its core while the others need its result. Runs are timed in windows. A schedule that shows
 * neither sign always runs together; any other tries both ways, keeps to the faster, and spends a
 * bounded share of its time on checking that this still holds. Results never depend on the choice.
 */
#ifndef SCHEDC_PTHREADS_PACE_H
#define SCHEDC_PTHREADS_PACE_H

#include "../schedc_core.h"

typedef int64_t SchedcNanoseconds;

/* What the system has done to the process since it started. */
typedef struct {
    uint32_t preemptions;
    uint32_t sleeps; /* of workers, in the middle of a run */
} SchedcUpsets;

/* Start with `{.schedule = schedule}`. */
typedef struct {
    const StaticSchedule *schedule;
    bool alone;
    bool warm;       /* the first run after a change pays for the change, and is not counted */
    uint8_t defeats; /* trials together that lost, in a row */
    uint8_t untimed; /* runs since the last that was timed */

    uint32_t runs; /* in this window */
    SchedcNanoseconds spent, fastest;
    SchedcUpsets upsets; /* when it began */

    SchedcNanoseconds together_run, alone_run, last_alone_run; /* means; 0 until known */
    SchedcNanoseconds credit;                                  /* what running together has saved */
    SchedcNanoseconds hold;                                    /* until the other way is tried */
} SchedcPace;

/* False for most runs that are too short to pay for reading the clock. */
bool schedc_pace_wants_time(SchedcPace *pace);

/* Records a timed run. Returns true when that fills the window, which must then be closed. */
bool schedc_pace_add(SchedcPace *pace, SchedcNanoseconds elapsed);

/* Sets `alone` for the runs that follow. */
void schedc_pace_close(SchedcPace *pace, SchedcUpsets upsets);

/* A stint is what a helper does in its lanes between a wake-up and its next wait. Start zeroed. */
typedef struct {
    SchedcNanoseconds woken_at;
    uint32_t moves; /* the helper's count of them, at that time */
    uint32_t brief; /* stints in a row */
    bool is_open;
} SchedcStints;

void schedc_stint_begin(SchedcStints *stints, SchedcNanoseconds now, uint32_t moves,
                        bool shares_core);

/* Call it at each wait. True when that ends a stint; waking to find nothing to do is none. */
static inline bool schedc_stint_end(SchedcStints *stints, uint32_t moves) {
    bool was_open = stints->is_open;
    stints->is_open = false;
    return was_open && moves != stints->moves;
}

/* Counts the stint that has just ended. True when the caller would do better with the lanes. */
bool schedc_stints_are_brief(SchedcStints *stints, SchedcNanoseconds now);

#endif
