/* A team is the portable half of a SchedcWorkers: who its workers are, how they enter and leave a
 * run, and how they wait. Engines and ports build on it. */
#ifndef SCHEDC_TEAM_H
#define SCHEDC_TEAM_H

#include "schedc_core.h"

/* The engines to link, as in -DSCHEDC_ENGINES=SCHEDC_LANES. */
#ifndef SCHEDC_ENGINES
#if SCHEDC_HAS_RMW
#define SCHEDC_ENGINES (SCHEDC_DATAFLOW | SCHEDC_ORDERED | SCHEDC_LEVELS | SCHEDC_LANES)
#else
#define SCHEDC_ENGINES SCHEDC_LANES
#endif
#endif

/* Only under an operating system can a helper lack a core. Firmware leaves out the code for that.
 */
#define SCHEDC_HAS_PACING (SCHEDC_HAS_HELPERS && SCHEDC_HAS_RMW && SCHEDC_LINE > 4)

#define SCHEDC_OWN_LINE SCHEDC_ALIGNED(SCHEDC_LINE)

/* Helpers that wait for the next run have no use for news of this one. */
typedef enum { SCHEDC_IN_RUN = 1, SCHEDC_BETWEEN_RUNS } SchedcSleep;

typedef struct SchedcWorker SchedcWorker;

/* A helper's record lives on its own stack, which is why their number has no cap. */
/* NOLINTBEGIN(clang-analyzer-optin.performance.Padding): each line has its own writers. */
struct SchedcWorker {
    SchedcTeam *team;
    SchedcWorker *next; /* in a ring that starts at the caller */
    uint32_t index;     /* the caller's is 0 */
    uint32_t asleep;    /* 0, or the kind of sleep that it has announced */

    SCHEDC_OWN_LINE uint32_t presence; /* a helper's: see schedc_team.c */
    SCHEDC_OWN_LINE uint32_t ready;    /* dataflow: its list of steps that can start */

    SCHEDC_OWN_LINE uint32_t polls; /* that have failed in a row */
    uint32_t moves;                 /* lanes: how often it has got on */
    bool is_spare; /* set by a port: this helper is to leave a run rather than wait in it */
    bool is_reserve;
    SchedcFault fault;
};

struct SchedcTeam {
    SchedcWorker *caller;
    uint32_t count;
    uint32_t has_sleepers[2];      /* of each kind */
    SCHEDC_OWN_LINE uint32_t turn; /* odd while a run is open */
    uint32_t dismissed;
    RuntimeState *state;
    uint32_t run_count; /* workers, as the run found them */
#if SCHEDC_HAS_PACING
    /* A port may set these between runs. */
    bool is_lone;               /* it holds every helper back, so they will seldom come */
    SchedcWorker *last_regular; /* it holds back those enlisted later, the reserves; or NULL */

    uint32_t reserves_inside;
#endif
    void (*on_completion)(RuntimeState *state, const OpMetadata *op);

    /* Zero when a run opens, and the engine's to use. */
    SCHEDC_OWN_LINE uint32_t arrived;
    SCHEDC_OWN_LINE uint32_t cursor;
};
/* NOLINTEND(clang-analyzer-optin.performance.Padding) */

/* For ports. Records start zeroed. Of these, only serving may overlap another call on the team. */
void schedc_team_init(SchedcTeam *team, SchedcWorker *caller);
void schedc_team_enlist(SchedcTeam *team, SchedcWorker *helper);
void schedc_team_serve(SchedcWorker *self); /* returns once the team is dismissed */
int32_t schedc_team_run(SchedcTeam *team, const SchedcRequest *request);
void schedc_team_dismiss(SchedcTeam *team);

/* Waiting, with no read-modify-write:
 *
 *     while (!condition) { schedc_idle(self); }        make the condition true;
 *     schedc_resume(self);                             schedc_notify(team);
 *
 * Before it sleeps, a waiter raises `has_sleepers` and tests the condition once more. Both sides
 * thus store one word and then load the other's, so one of them must see the other, provided that
 * all four accesses are sequentially consistent: release and acquire would let a load pass the
 * store before it. tests/model/sleep.pml checks the protocol. */
void schedc_idle(SchedcWorker *self);
void schedc_wake_sleepers(SchedcTeam *team, SchedcSleep kind);

static inline void schedc_resume(SchedcWorker *self) {
    if (!SCHEDC_HAS_HELPERS) {
        return;
    }
    self->polls = 0;
    /* Relaxed: a waker that still sees the flag only causes a spare wake-up. */
    if (SCHEDC_LOAD(&self->asleep, RELAXED)) {
        SCHEDC_STORE(&self->asleep, 0, RELAXED);
    }
}

static inline void schedc_notify(SchedcTeam *team) {
    if (SCHEDC_HAS_HELPERS && SCHEDC_LOAD(&team->has_sleepers[SCHEDC_IN_RUN - 1], SEQ_CST)) {
        schedc_wake_sleepers(team, SCHEDC_IN_RUN);
    }
}

/* A lone worker announces no sleep, since only a completion can end one; each wakes it. */
static inline void schedc_notify_completion(SchedcTeam *team) {
    if (!SCHEDC_HAS_HELPERS) {
        schedc_wake_sleepers(team, SCHEDC_IN_RUN);
    }
}

/* Acquire: pairs with schedc_team_enlist, which may overlap a notification. */
static inline SchedcWorker *schedc_next_worker(SchedcWorker *worker) {
    return SCHEDC_HAS_HELPERS ? SCHEDC_LOAD(&worker->next, ACQUIRE) : worker;
}

/* The same, passing over the reserves unless one is in the run. Sequentially consistent, as it
 * stands for their presence and their sleep. */
static inline SchedcWorker *schedc_next_in_run(SchedcTeam *team, SchedcWorker *worker) {
    (void)team;
#if SCHEDC_HAS_PACING
    if (team->last_regular && worker == team->caller &&
        !SCHEDC_LOAD(&team->reserves_inside, SEQ_CST)) {
        return team->last_regular;
    }
#endif
    return schedc_next_worker(worker);
}

static inline bool schedc_is_caller(const SchedcWorker *worker) {
    return !SCHEDC_HAS_HELPERS || worker->index == 0;
}

static inline bool schedc_is_spare(const SchedcWorker *worker) {
    return SCHEDC_HAS_PACING && worker->is_spare;
}

static inline uint32_t *schedc_words(RuntimeState *state) {
    return (uint32_t *)((uintptr_t)state + state->schedule->words_at);
}

/* After a failure, steps still pass through the engine but call nothing. So a run always ends the
 * same way, with started ops waited for and every counter back at its start. */
static inline void schedc_perform(SchedcWorker *self, RuntimeState *state, const OpMetadata *op) {
    int32_t status = schedc_has_failed(state) ? 0 : op->call(state, op);
    if (status) {
        schedc_fail(state, &self->fault, op, status);
    }
}

/* The same for a step that may be async. */
static inline void schedc_perform_any(SchedcWorker *self, RuntimeState *state,
                                      const OpMetadata *op) {
    int32_t status = op->token                  ? state->schedule->async->start(state, op)
                     : schedc_has_failed(state) ? 0
                                                : op->call(state, op);
    if (status) {
        schedc_fail(state, &self->fault, op, status);
    }
}

/* Engines. Each worker in a run calls `work`, which returns to the caller only when every step has
 * ended. schedc_complete calls `complete`, perhaps in an interrupt. */
void schedc_dataflow_work(SchedcWorker *self, RuntimeState *state);
void schedc_ordered_work(SchedcWorker *self, RuntimeState *state);
void schedc_ordered_complete(RuntimeState *state, const OpMetadata *op);
void schedc_levels_work(SchedcWorker *self, RuntimeState *state);
void schedc_levels_complete(RuntimeState *state, const OpMetadata *op);
void schedc_lanes_work(SchedcWorker *self, RuntimeState *state);
void schedc_lanes_complete(RuntimeState *state, const OpMetadata *op);

#endif
