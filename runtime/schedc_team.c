/* Opens and closes runs, and puts idle workers to sleep. It uses no atomic read-modify-write. */
#include "schedc_port.h"

/* With one worker, plain dataflow is the serial loop. */
#define HAS_ENGINE(engine)                                                                         \
    (((SCHEDC_ENGINES) & (engine) & (SCHEDC_HAS_HELPERS ? ~0u : ~SCHEDC_DATAFLOW)) != 0)

/* A helper's presence. The caller may close a run without a helper that never came, but must wait
 * for one that is inside. */
enum { OUTSIDE, INSIDE, LEAVING };

static void idle(SchedcWorker *self, SchedcSleep kind) {
    /* Relaxed: only this worker writes its flag. */
    if (!SCHEDC_HAS_HELPERS || SCHEDC_LOAD(&self->asleep, RELAXED)) {
        schedc_port_sleep(self);
        schedc_resume(self);
    } else if (schedc_port_spin(self)) {
        self->polls++;
    } else {
        /* In this order, so that whoever lowers the team's flag then finds ours. */
        SCHEDC_STORE(&self->asleep, kind, SEQ_CST);
        SCHEDC_STORE(&self->team->has_sleepers[kind - 1], true, SEQ_CST);
    }
}

void schedc_idle(SchedcWorker *self) {
    idle(self, SCHEDC_IN_RUN);
}

static void wake_if_asleep(SchedcWorker *worker, SchedcSleep kind) {
    if (SCHEDC_LOAD(&worker->asleep, SEQ_CST) == kind) {
        schedc_port_wake(worker);
    }
}

/* Wakes all of the kind, since a notifier that finds the flag lowered relies on this one. */
void schedc_wake_sleepers(SchedcTeam *team, SchedcSleep kind) {
    if (!SCHEDC_HAS_HELPERS) {
        schedc_port_wake(team->caller);
        return;
    }
    SCHEDC_STORE(&team->has_sleepers[kind - 1], false, SEQ_CST);
    SchedcWorker *worker = team->caller;
    do {
        wake_if_asleep(worker, kind);
        worker =
            kind == SCHEDC_IN_RUN ? schedc_next_in_run(team, worker) : schedc_next_worker(worker);
    } while (worker->index);
}

static void announce_turn(SchedcTeam *team, uint32_t turn) {
    SCHEDC_STORE(&team->turn, turn, SEQ_CST);
    if (SCHEDC_LOAD(&team->has_sleepers[SCHEDC_BETWEEN_RUNS - 1], SEQ_CST)) {
        schedc_wake_sleepers(team, SCHEDC_BETWEEN_RUNS);
    }
}

static void wait_while(SchedcWorker *self, SchedcSleep kind, uint32_t *word, uint32_t value) {
    while (SCHEDC_LOAD(word, SEQ_CST) == value) {
        idle(self, kind);
    }
    schedc_resume(self);
}

void schedc_team_init(SchedcTeam *team, SchedcWorker *caller) {
    caller->team = team;
    team->caller = caller;
    if (SCHEDC_HAS_HELPERS) {
        caller->next = caller;
        team->count = 1;
    }
}

void schedc_team_enlist(SchedcTeam *team, SchedcWorker *helper) {
    helper->team = team;
    helper->index = team->count;
    helper->next = team->caller->next;
#if SCHEDC_HAS_PACING
    helper->is_reserve = team->last_regular != NULL;
#endif
    /* Release: the record is whole before anyone can walk to it, and linked before it counts. */
    SCHEDC_STORE(&team->caller->next, helper, RELEASE);
    SCHEDC_STORE(&team->count, helper->index + 1, RELEASE);
}

/* A constant when only one is linked. */
static uint32_t which_engine(const StaticSchedule *schedule) {
    return (SCHEDC_ENGINES) & ((SCHEDC_ENGINES)-1) ? schedule->engine : (SCHEDC_ENGINES);
}

static void work(SchedcWorker *self, RuntimeState *state) {
    uint32_t engine = which_engine(state->schedule);
    (void)engine;
#if HAS_ENGINE(SCHEDC_DATAFLOW)
    if (engine == SCHEDC_DATAFLOW) {
        schedc_dataflow_work(self, state);
    }
#endif
#if HAS_ENGINE(SCHEDC_ORDERED)
    if (engine == SCHEDC_ORDERED) {
        schedc_ordered_work(self, state);
    }
#endif
#if HAS_ENGINE(SCHEDC_LEVELS)
    if (engine == SCHEDC_LEVELS) {
        schedc_levels_work(self, state);
    }
#endif
#if HAS_ENGINE(SCHEDC_LANES)
    if (engine == SCHEDC_LANES) {
        schedc_lanes_work(self, state);
    }
#endif
}

static void route_completions(SchedcTeam *team, uint32_t engine) {
    (void)team;
    (void)engine;
#if HAS_ENGINE(SCHEDC_ORDERED)
    if (engine == SCHEDC_ORDERED) {
        team->on_completion = schedc_ordered_complete;
    }
#endif
#if HAS_ENGINE(SCHEDC_LEVELS)
    if (engine == SCHEDC_LEVELS) {
        team->on_completion = schedc_levels_complete;
    }
#endif
#if HAS_ENGINE(SCHEDC_LANES)
    if (engine == SCHEDC_LANES) {
        team->on_completion = schedc_lanes_complete;
    }
#endif
}

/* Sequentially consistent: see schedc_next_in_run. */
static void count_reserve(SchedcWorker *self, uint32_t change) {
    (void)self;
    (void)change;
#if SCHEDC_HAS_PACING
    if (self->is_reserve) {
        SCHEDC_ADD(&self->team->reserves_inside, change, SEQ_CST);
    }
#endif
}

/* The helper stores its presence and then loads the turn; the closing caller stores the turn and
 * then loads the presence. Sequential consistency makes one of them see the other.
 *
 * Returns true when the helper may enter the same run again. Lanes that it gave up stay so. */
static bool visit(SchedcWorker *self, uint32_t turn) {
    SchedcTeam *team = self->team;
    bool may_return = false;
    count_reserve(self, 1);
    SCHEDC_STORE(&self->presence, INSIDE, SEQ_CST);
    if (SCHEDC_LOAD(&team->turn, SEQ_CST) == turn) {
        work(self, team->state);
        may_return = schedc_is_spare(self) && team->state->schedule->engine != SCHEDC_LANES;
    }
    SCHEDC_STORE(&self->presence, OUTSIDE, SEQ_CST);
    count_reserve(self, UINT32_MAX);
    wake_if_asleep(team->caller, SCHEDC_IN_RUN);
    return may_return;
}

void schedc_team_serve(SchedcWorker *self) {
    SchedcTeam *team = self->team;
    for (;;) {
        schedc_port_admit(self);
        uint32_t turn = SCHEDC_LOAD(&team->turn, SEQ_CST);
        /* Relaxed: it was stored before the turn that we have just acquired. */
        if (SCHEDC_LOAD(&team->dismissed, RELAXED)) {
            break;
        }
        if (!(turn & 1) || !visit(self, turn)) {
            wait_while(self, SCHEDC_BETWEEN_RUNS, &team->turn, turn);
        }
    }
    /* The dismisser may still be walking the ring, so the record stays until it lets go. Release
     * and acquire also put our last use of the team before its return. */
    SCHEDC_STORE(&self->presence, LEAVING, RELEASE);
    schedc_port_sleep(self);
    while (SCHEDC_LOAD(&self->presence, ACQUIRE) == LEAVING) {
        schedc_port_yield();
    }
}

static void run_together(SchedcTeam *team, RuntimeState *state) {
    SchedcWorker *self = team->caller;
    state->team = team;
    if (SCHEDC_HAS_HELPERS || HAS_ENGINE(~SCHEDC_LANES)) {
        team->arrived = 0;
        team->cursor = 0;
    }
    if (!SCHEDC_HAS_HELPERS) {
        work(self, state);
        return;
    }
    /* Relaxed: only callers write the turn and the count, and the port orders them. */
    uint32_t turn = SCHEDC_LOAD(&team->turn, RELAXED);
    team->run_count = SCHEDC_LOAD(&team->count, RELAXED);
    team->state = state;
    announce_turn(team, turn + 1);
    work(self, state);
    SCHEDC_STORE(&team->turn, turn + 2, SEQ_CST);
    for (SchedcWorker *helper = self; (helper = schedc_next_in_run(team, helper)) != self;) {
        wait_while(self, SCHEDC_IN_RUN, &helper->presence, INSIDE);
    }
}

/* True when the engine would do nothing that the rows' own order does not. */
static bool is_serial(const SchedcTeam *team, const StaticSchedule *schedule) {
    bool is_alone = !SCHEDC_HAS_HELPERS || team->count == 1;
    if (!HAS_ENGINE(schedule->engine)) {
        return is_alone;
    }
    bool keeps_row_order = !HAS_ENGINE(schedule->engine & (SCHEDC_ORDERED | SCHEDC_LEVELS));
    return !schedule->async && ((is_alone && keeps_row_order) || schedule->is_chain);
}

int32_t schedc_team_run(SchedcTeam *team, const SchedcRequest *request) {
    const StaticSchedule *schedule = request->schedule;
    RuntimeState *state = request->state;
    if (is_serial(team, schedule)) {
        return schedc_run(NULL, request);
    }
    int32_t refusal = HAS_ENGINE(schedule->engine) ? schedc_bind(request) : SCHEDC_ERROR_MODE;
    if (refusal) {
        return refusal;
    }
    route_completions(team, which_engine(schedule));
    for (uint32_t round = schedule->rounds; round && !state->stop; round--) {
        run_together(team, state);
        /* The plain dataflow engine is never given async ops. */
        if (HAS_ENGINE(~SCHEDC_DATAFLOW) && schedule->async) {
            schedule->async->settle(state, schedc_port_yield);
        }
    }
    return schedc_conclude(state);
}

void schedc_team_dismiss(SchedcTeam *team) {
    SchedcWorker *self = team->caller;
    SCHEDC_STORE(&team->dismissed, true, RELAXED);
    SCHEDC_STORE(&team->count, 1, RELAXED); /* a run may already be waiting for its turn */
    announce_turn(team, SCHEDC_LOAD(&team->turn, RELAXED) + 2);
    while (self->next != self) {
        SchedcWorker *helper = self->next;
        self->next = helper->next;
        while (SCHEDC_LOAD(&helper->presence, ACQUIRE) != LEAVING) {
            schedc_port_yield();
        }
        schedc_port_wake(helper);
        SCHEDC_STORE(&helper->presence, OUTSIDE, RELEASE);
    }
}
