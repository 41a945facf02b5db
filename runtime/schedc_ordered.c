/* Dataflow for schedules with priorities or async ops: all workers take the ready step of best
 * rank from one set, to which an interrupt can add.
 *
 * The words hold a bit for each rank, then a summary bit for each word of those, then the arrival
 * counters, two to a word unless they are wide. All are zero between runs, summaries aside. */
#include "schedc_team.h"

#if SCHEDC_HAS_RMW

typedef struct {
    const StaticSchedule *schedule;
    SchedcTeam *team;
    uint32_t *ready, *summaries, *counters;
} Board;

static uint32_t words_for(uint32_t bits) {
    return (bits + 31) / 32;
}

static uint32_t bit_of(uint32_t index) {
    return UINT32_C(1) << index % 32;
}

static uint32_t lowest_bit(uint32_t bits) {
    return (uint32_t)__builtin_ctzl(bits);
}

static Board board_of(RuntimeState *state) {
    uint32_t ready_words = words_for(state->schedule->step_count);
    uint32_t *ready = schedc_words(state);
    uint32_t *summaries = ready + ready_words;
    return (Board){state->schedule, state->team, ready, summaries,
                   summaries + words_for(ready_words)};
}

/* Both kinds of bit are sequentially consistent throughout. Workers sleep on them, and an adder
 * (set the bit, test the summary) must not miss a tidier (clear the summary, test the bits). */
static void summarize(const Board *board, uint32_t word) {
    if (!(SCHEDC_LOAD(&board->summaries[word / 32], SEQ_CST) & bit_of(word))) {
        SCHEDC_OR(&board->summaries[word / 32], bit_of(word), SEQ_CST);
    }
}

static void tidy_summary(const Board *board, uint32_t word) {
    SCHEDC_AND(&board->summaries[word / 32], ~bit_of(word), SEQ_CST);
    if (SCHEDC_LOAD(&board->ready[word], SEQ_CST)) {
        summarize(board, word);
        schedc_notify(board->team);
    }
}

/* Acquire and release: the last arrival must see what every earlier one wrote. */
static bool is_last_arrival(const Board *board, SchedcStep step) {
    uint32_t arrivals = board->schedule->ops[step].arrivals;
    if (arrivals <= 1) {
        return true;
    }
    bool wide = board->schedule->wide_counters;
    uint32_t *counter = &board->counters[wide ? step : step / 2];
    uint32_t shift = wide ? 0 : step % 2 * 16;
    uint32_t count = SCHEDC_ADD(counter, UINT32_C(1) << shift, ACQ_REL) >> shift;
    if ((wide ? count : count & 0xffff) != arrivals) {
        return false;
    }
    /* Relaxed: being a read-modify-write, it passes on the releases of the word's other half. */
    SCHEDC_ADD(counter, 0 - (arrivals << shift), RELAXED);
    return true;
}

/* The tables list steps by rank, so a worker that is watching cannot take a lesser one first. */
static void arrive_at(const Board *board, const SchedcStep *steps) {
    const SchedcRank *ranks = board->schedule->ranks;
    for (; *steps != SCHEDC_END; steps++) {
        if (is_last_arrival(board, *steps)) {
            uint32_t rank = ranks ? ranks[*steps].rank : *steps;
            SCHEDC_OR(&board->ready[rank / 32], bit_of(rank), SEQ_CST);
            summarize(board, rank / 32);
        }
    }
    schedc_notify(board->team);
}

static void finish(const Board *board, const OpMetadata *op) {
    if (op->successors) {
        arrive_at(board, op->successors);
    } else if (SCHEDC_ADD(&board->team->arrived, 1, SEQ_CST) == board->schedule->goal) {
        schedc_notify(board->team);
    }
}

/* Returns the best ready rank, or SCHEDC_END. */
static uint32_t take(const Board *board) {
    for (uint32_t *summary = board->summaries; summary != board->counters; summary++) {
        for (uint32_t marks; (marks = SCHEDC_LOAD(summary, SEQ_CST));) {
            uint32_t word = (uint32_t)(summary - board->summaries) * 32 + lowest_bit(marks);
            uint32_t bits = SCHEDC_LOAD(&board->ready[word], SEQ_CST);
            uint32_t best = bits & (0 - bits);
            if (!bits) {
                tidy_summary(board, word);
            } else if (SCHEDC_AND(&board->ready[word], ~best, SEQ_CST) & best) {
                return word * 32 + lowest_bit(best);
            }
        }
    }
    return SCHEDC_END;
}

void schedc_ordered_work(SchedcWorker *self, RuntimeState *state) {
    const StaticSchedule *schedule = state->schedule;
    const Board board = board_of(state);
    if (schedc_is_caller(self)) {
        arrive_at(&board, schedule->order);
    }
    while (SCHEDC_LOAD(&board.team->arrived, SEQ_CST) != schedule->goal) {
        uint32_t rank = take(&board);
        if (rank == SCHEDC_END && schedc_is_spare(self)) {
            break;
        }
        if (rank == SCHEDC_END) {
            schedc_idle(self);
            continue;
        }
        schedc_resume(self);
        const OpMetadata *op = &schedule->ops[schedule->ranks ? schedule->ranks[rank].step : rank];
        schedc_perform_any(self, state, op);
        finish(&board, op);
    }
    schedc_resume(self);
}

void schedc_ordered_complete(RuntimeState *state, const OpMetadata *op) {
    const Board board = board_of(state);
    finish(&board, op);
    schedc_notify_completion(state->team);
}

#endif
