/* Lanes: each is a fixed list that waits on other lanes' progress. Only loads and stores are used.
 *
 * Worker w of n has lanes w, w + n and so on, and turns to the next when one must wait. Every wait
 * is for an earlier row, so the earliest unfinished row can always run, on any number of workers.
 *
 * A lane's progress is the lap plus the number of rows up to its last posted step. The lap grows
 * by more than that each run, so nothing is ever reset, and differences survive wrapping. */
#include "schedc_team.h"

typedef struct {
    SchedcWorker *self;
    RuntimeState *state;
    const StaticSchedule *schedule;
    uint32_t *words;
    uint32_t lap;
} Track;

static uint32_t *progress_of(const Track *track, uint32_t lane) {
    return &track->words[(size_t)lane * SCHEDC_LANE_WORDS];
}

/* Raised when its helper gives the lane to the caller, until the end of that run. A lane has
 * this word only with SCHEDC_HAS_PACING. */
static uint32_t *handed_of(const Track *track, uint32_t lane) {
    return progress_of(track, lane) + 1;
}

/* Where the lane's worker left off. */
static uint32_t *position_of(const Track *track, uint32_t lane) {
    return progress_of(track, lane) + SCHEDC_LANE_WORDS / 2;
}

/* Sequentially consistent: workers sleep on it. It also acquires the lane's results. */
static bool has_passed(const Track *track, uint32_t lane, SchedcStep step) {
    return (int32_t)(SCHEDC_LOAD(progress_of(track, lane), SEQ_CST) - track->lap - step) > 0;
}

static bool must_wait(const Track *track, const SchedcLaneEntry *entry) {
    if (entry->action != SCHEDC_AWAIT) {
        return !has_passed(track, entry->action, entry->step);
    }
    SchedcToken *token = schedc_token(track->state, &track->schedule->ops[entry->step]);
    return SCHEDC_LOAD(&token->phase, SEQ_CST) == SCHEDC_TOKEN_STARTED;
}

/* Runs entries until one must wait or the lane ends, and returns that entry.
 *
 * A post is only a release, so that the core goes on while the store travels. The notification can
 * then miss a worker that is just falling asleep; `advance` repeats both in full. */
static const SchedcLaneEntry *run_entries(const Track *track, const SchedcLaneEntry *entry,
                                          uint32_t *progress) {
    for (; entry->action != SCHEDC_END; entry++) {
        if (entry->action == SCHEDC_RUN || entry->action == SCHEDC_POST) {
            schedc_perform_any(track->self, track->state, &track->schedule->ops[entry->step]);
            if (!SCHEDC_HAS_HELPERS || entry->action == SCHEDC_POST) {
                SCHEDC_STORE(progress, track->lap + entry->step + 1, RELEASE);
                schedc_notify(track->self->team);
            }
        } else if (must_wait(track, entry)) {
            break;
        }
    }
    return entry;
}

/* Takes a lane as far as it can go. Returns false if it could not move. */
static bool advance(const Track *track, uint32_t lane) {
    uint32_t *position = position_of(track, lane);
    uint32_t *progress = progress_of(track, lane);
    const SchedcLaneEntry *from = track->schedule->lanes[lane] + *position;
    const SchedcLaneEntry *to = run_entries(track, from, progress);
    if (to == from) {
        return false;
    }
    *position += (uint32_t)(to - from);
    if (to->action == SCHEDC_END) {
        SCHEDC_STORE(progress, track->lap + track->schedule->step_count + 1, SEQ_CST);
    } else if (SCHEDC_HAS_HELPERS) {
        uint32_t posted = SCHEDC_LOAD(progress, RELAXED);
        SCHEDC_STORE(progress, posted, SEQ_CST);
    }
    schedc_notify(track->self->team);
    return true;
}

static bool has_ended(const Track *track, uint32_t lane) {
    return has_passed(track, lane, track->schedule->step_count);
}

static void move_on(SchedcWorker *self, bool moved) {
    if (moved) {
        if (SCHEDC_HAS_PACING) {
            self->moves++;
        }
        schedc_resume(self);
    } else {
        schedc_idle(self);
    }
}

/* Sequentially consistent: the caller sleeps on these flags, which also release the positions.
 * The team's one spares it from watching every lane's. */
static void hand_over(const Track *track, uint32_t first, uint32_t stride) {
    for (uint32_t lane = first; lane < track->schedule->lane_count; lane += stride) {
        if (!has_ended(track, lane)) {
            SCHEDC_STORE(handed_of(track, lane), true, SEQ_CST);
        }
    }
    SCHEDC_STORE(&track->self->team->arrived, true, SEQ_CST);
    schedc_notify(track->self->team);
}

static void help(const Track *track) {
    SchedcWorker *self = track->self;
    uint32_t stride = self->team->run_count;
    uint32_t lane_count = track->schedule->lane_count;
    for (uint32_t lane = self->index; lane < lane_count; lane += stride) {
        *position_of(track, lane) = 0;
    }
    for (;;) {
        bool moved = false;
        bool is_done = true;
        for (uint32_t lane = self->index; lane < lane_count; lane += stride) {
            moved |= advance(track, lane);
            is_done &= has_ended(track, lane);
        }
        if (is_done) {
            break;
        }
        if (schedc_is_spare(self)) {
            hand_over(track, self->index, stride);
            break;
        }
        move_on(self, moved);
    }
    schedc_resume(self);
}

static bool advance_handed(const Track *track) {
    bool moved = false;
    if (SCHEDC_HAS_PACING && SCHEDC_LOAD(&track->self->team->arrived, SEQ_CST)) {
        for (uint32_t lane = 0; lane < track->schedule->lane_count; lane++) {
            moved |= SCHEDC_LOAD(handed_of(track, lane), SEQ_CST) && advance(track, lane);
        }
    }
    return moved;
}

/* Relaxed: a helper gives away only lanes that have not ended, and the next run opens later. */
static void take_back(const Track *track, uint32_t lane) {
    if (SCHEDC_HAS_PACING && SCHEDC_LOAD(handed_of(track, lane), RELAXED)) {
        SCHEDC_STORE(handed_of(track, lane), false, RELAXED);
    }
}

/* The caller also waits for every other lane to end. */
static void lead(const Track *track) {
    uint32_t stride = SCHEDC_HAS_HELPERS ? track->self->team->run_count : 1;
    uint32_t lane_count = track->schedule->lane_count;
    for (uint32_t lane = 0; lane < lane_count; lane += stride) {
        *position_of(track, lane) = 0;
    }
    for (uint32_t unended = 0; unended < lane_count;) {
        bool moved = advance_handed(track);
        for (uint32_t lane = 0; lane < lane_count; lane += stride) {
            moved |= advance(track, lane);
        }
        for (; unended < lane_count && has_ended(track, unended); unended++) {
            take_back(track, unended);
            moved = true;
        }
        move_on(track->self, moved);
    }
}

void schedc_lanes_work(SchedcWorker *self, RuntimeState *state) {
    const StaticSchedule *schedule = state->schedule;
    /* Relaxed: the caller changes the lap only after every lane has ended. */
    const Track track = {self, state, schedule, schedc_words(state),
                         SCHEDC_LOAD(&state->lap, RELAXED)};
    if (schedc_is_caller(self)) {
        lead(&track);
        SCHEDC_STORE(&state->lap, track.lap + schedule->step_count + 1, RELAXED);
    } else {
        help(&track);
    }
}

void schedc_lanes_complete(RuntimeState *state, const OpMetadata *op) {
    (void)op;
    schedc_notify(state->team);
    schedc_notify_completion(state->team);
}
