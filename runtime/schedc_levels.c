/* Levels: steps start in the listed order, and none passes a barrier until all before it have
 * ended. The barrier counts steps, not workers, so nobody waits for a worker that holds none. */
#include "schedc_team.h"

#if SCHEDC_HAS_RMW

typedef struct {
    SchedcWorker *self;
    const StaticSchedule *schedule;
    uint32_t read;      /* entries of the order that this worker has looked at */
    uint32_t listed;    /* the arrivals that those will bring */
    uint32_t needed;    /* of them, the ones before the last barrier */
    uint32_t seen;      /* arrivals known to have come */
    uint32_t uncounted; /* our own, not yet added to the team's */
} Walk;

/* Sequentially consistent: workers sleep on the count. It also releases the steps' results. */
static void count_arrivals(SchedcTeam *team, uint32_t count) {
    SCHEDC_ADD(&team->arrived, count, SEQ_CST);
    schedc_notify(team);
}

static void wait_for_needed(Walk *walk) {
    SchedcTeam *team = walk->self->team;
    if (walk->uncounted) {
        count_arrivals(team, walk->uncounted);
        walk->uncounted = 0;
    }
    while ((walk->seen = SCHEDC_LOAD(&team->arrived, SEQ_CST)) < walk->needed &&
           !schedc_is_spare(walk->self)) {
        schedc_idle(walk->self);
    }
    schedc_resume(walk->self);
}

/* Reads up to the first step at or after `cursor`, or to the end, which is a barrier too. */
static SchedcStep read_to(Walk *walk, uint32_t cursor) {
    for (;; walk->read++) {
        SchedcStep step = walk->schedule->order[walk->read];
        if (step >= SCHEDC_BARRIER) {
            walk->needed = walk->listed;
        }
        if (step == SCHEDC_END || (step != SCHEDC_BARRIER && walk->read >= cursor)) {
            return step;
        }
        if (step != SCHEDC_BARRIER) {
            walk->listed += walk->schedule->ops[step].token ? 2 : 1;
        }
    }
}

void schedc_levels_work(SchedcWorker *self, RuntimeState *state) {
    Walk walk = {.self = self, .schedule = state->schedule};
    uint32_t *shared_cursor = &self->team->cursor;
    for (;;) {
        /* Relaxed: the cursor only shares out steps; their data travels with the arrivals. */
        uint32_t cursor = SCHEDC_LOAD(shared_cursor, RELAXED);
        SchedcStep step = read_to(&walk, cursor);
        if (walk.seen < walk.needed) {
            wait_for_needed(&walk);
        }
        if (step == SCHEDC_END || (schedc_is_spare(self) && walk.seen < walk.needed)) {
            return;
        }
        if (SCHEDC_REPLACE(shared_cursor, &cursor, walk.read + 1, RELAXED)) {
            schedc_perform_any(self, state, &walk.schedule->ops[step]);
            walk.uncounted++;
        }
    }
}

void schedc_levels_complete(RuntimeState *state, const OpMetadata *op) {
    (void)op;
    count_arrivals(state->team, 1);
    schedc_notify_completion(state->team);
}

#endif
