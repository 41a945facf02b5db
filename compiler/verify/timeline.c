#include "verify/timeline.h"

#include <inttypes.h>

#include "base/arith.h"
#include "model/timeline.h"

/* Times here count from the start of the first epoch. */
typedef struct {
    const Step *last;      /* its last instruction, or NULL */
    const Step *last_load; /* or NULL */
    Cycles busy_until, load_end;
} BoardReplay;

typedef struct {
    const Plan *plan;
    const Timeline *timeline;
    Diag *diag;
    BoardReplay *boards;
    const Event **staged; /* by channel: the PLAY whose parameters its register holds */
    uint32_t epoch;
    Cycles *epoch_starts;
} Replay;

static const char *name_of(const Replay *replay, const Step *step) {
    return replay->plan->graph->ops.items[step->op].name;
}

static const Event *event_of(const Replay *replay, const Step *step) {
    return timeline_event(replay->timeline, step->op);
}

static bool is_play(const Replay *replay, const Step *step) {
    return event_of(replay, step)->is_play && event_of(replay, step)->op == step->op;
}

/* Ends the epoch: every board gets ready, and the master must wait exactly as long as the rules
 * say, which is never negative and leaves no slave behind. */
static void replay_sync(Replay *replay) {
    const Timeline *timeline = replay->timeline;
    Cycles start = replay->epoch_starts[replay->epoch];
    Cycles master_ready = 0, all_ready = 0;
    for (BoardId board = 0; board < timeline->boards.count; board++) {
        Cycles ready = max_u64(replay->boards[board].busy_until, start) - start +
                       timeline->boards.items[board].sync_cycles;
        all_ready = max_u64(all_ready, ready);
        master_ready = board == timeline->master ? ready : master_ready;
    }
    Cycles wait = all_ready - master_ready + timeline->sync_margin;
    Sync sync = replay->plan->timeline->syncs[replay->epoch];
    if (sync.master_ready != master_ready || sync.master_wait != wait) {
        diag_error(replay->diag, timeline->position,
                   "after epoch %u the plan has the master wait %" PRIu64 " cycles from %" PRIu64
                   ", but its steps make that %" PRIu64 " from %" PRIu64,
                   replay->epoch, sync.master_wait, sync.master_ready, wait, master_ready);
    }
    Cycles next = saturating_add(start, saturating_add(master_ready, wait));
    if (next > TOTAL_LIMIT) {
        diag_error(replay->diag, timeline->position, "epoch %u ends past 2^62 cycles",
                   replay->epoch);
    }
    replay->epoch_starts[++replay->epoch] = next;
}

static void replay_load(Replay *replay, const Step *step, BoardReplay *board, Cycles start) {
    const Event *play = event_of(replay, step);
    const Event **staged = &replay->staged[play->channel];
    Cycles load_switch = replay->timeline->boards.items[play->board].load_switch;
    if (step->epoch > play->epoch || step->epoch + 1 < play->epoch) {
        diag_error(replay->diag, play->position, "'%s' is in epoch %u, but its PLAY is in epoch %u",
                   name_of(replay, step), step->epoch, play->epoch);
    } else if (*staged) {
        diag_error(replay->diag, play->position, "'%s' overwrites the parameters staged for '%s'",
                   name_of(replay, step), (*staged)->name);
    } else if (board->last_load && event_of(replay, board->last_load)->channel != play->channel &&
               start - board->load_end < load_switch) {
        diag_error(replay->diag, play->position,
                   "'%s' starts %" PRIu64 " cycles after '%s', but a switch takes %" PRIu64,
                   name_of(replay, step), start - board->load_end,
                   name_of(replay, board->last_load), load_switch);
    }
    *staged = play;
    board->last_load = step;
    board->load_end = start + play->load;
}

static void replay_event(Replay *replay, const Step *step) {
    const Event *event = event_of(replay, step);
    if (step->epoch != event->epoch || step->start != event->at) {
        diag_error(replay->diag, event->position,
                   "'%s' is moved from cycle %" PRIu64 " of epoch %u to cycle %" PRIu64
                   " of epoch %u",
                   event->name, event->at, event->epoch, step->start, step->epoch);
    } else if (event->is_play && replay->staged[event->channel] != event) {
        diag_error(replay->diag, event->position, "'%s' PLAYs before its parameters are staged",
                   event->name);
    } else if (event->is_play) {
        replay->staged[event->channel] = NULL;
    }
}

static bool shares_slot(const Replay *replay, const Step *earlier, const Step *step) {
    return is_play(replay, earlier) && is_play(replay, step) && earlier->epoch == step->epoch &&
           earlier->start == step->start;
}

static void replay_step(Replay *replay, const Step *step) {
    const Event *event = event_of(replay, step);
    BoardReplay *board = &replay->boards[event->board];
    Cycles start = replay->epoch_starts[step->epoch] + step->start;
    bool is_load = step->op == event->load_op;
    if (start < board->busy_until && !shares_slot(replay, board->last, step)) {
        diag_error(replay->diag, event->position,
                   "'%s' starts at %" PRIu64 ", before '%s' is over on board '%s'",
                   name_of(replay, step), step->start, name_of(replay, board->last),
                   replay->timeline->boards.items[event->board].name);
    } else if (is_load) {
        replay_load(replay, step, board, start);
    } else {
        replay_event(replay, step);
    }
    board->last = step;
    board->busy_until = max_u64(board->busy_until, start + (is_load ? event->load : event->cycles));
}

static bool is_clean(const Replay *replay, uint32_t errors_before) {
    return replay->diag->error_count == errors_before;
}

/* Stops at the first fault, since the model means little after it. */
static void replay_steps(Replay *replay, uint32_t errors_before) {
    const Plan *plan = replay->plan;
    uint32_t epoch_count = replay->timeline->epoch_count;
    for (StepId id = 0; id <= plan->steps.count && is_clean(replay, errors_before); id++) {
        const Step *step = id < plan->steps.count ? &plan->steps.items[id] : NULL;
        uint32_t epoch = step ? step->epoch : epoch_count - 1;
        if (step && (step->kind != STEP_CALL || epoch < replay->epoch || epoch >= epoch_count)) {
            diag_error(replay->diag, replay->timeline->position,
                       "step %u of the plan is no instruction of epoch %u or a later one", id,
                       replay->epoch);
        }
        while (replay->epoch < epoch && is_clean(replay, errors_before)) {
            replay_sync(replay);
        }
        if (step && is_clean(replay, errors_before)) {
            replay_step(replay, step);
        }
    }
}

static void check_figures(const Replay *replay) {
    const Plan *plan = replay->plan;
    Cycles makespan = replay->epoch_starts[replay->epoch];
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        const Event *event = event_of(replay, step);
        Cycles end = replay->epoch_starts[step->epoch] + step_end(step);
        Cycles slack = replay->epoch_starts[event->epoch] + event->at - end;
        makespan = max_u64(makespan, end);
        if (step->op == event->load_op && plan->timeline->slack[step->op] != slack) {
            diag_error(replay->diag, event->position,
                       "the plan gives '%s' a slack of %" PRIu64 ", but it has %" PRIu64,
                       name_of(replay, step), plan->timeline->slack[step->op], slack);
        }
    }
    if (plan->makespan != makespan) {
        diag_error(replay->diag, replay->timeline->position,
                   "the plan gives its makespan as %" PRIu64 ", but its steps make it %" PRIu64,
                   plan->makespan, makespan);
    }
}

bool verify_timeline(const Plan *plan, Diag *diag) {
    const Timeline *timeline = plan->graph->timeline;
    if (!plan->timeline) {
        diag_error(diag, timeline->position, "the plan has no syncs for this timeline");
        return false;
    }
    uint32_t errors_before = diag->error_count;
    Region *region = region_new();
    Replay replay = {.plan = plan,
                     .timeline = timeline,
                     .diag = diag,
                     .boards = NEW_ARRAY(region, BoardReplay, timeline->boards.count),
                     .staged = NEW_ARRAY(region, const Event *, timeline->channels.count),
                     .epoch_starts = NEW_ARRAY(region, Cycles, timeline->epoch_count)};
    replay_steps(&replay, errors_before);
    if (is_clean(&replay, errors_before)) {
        check_figures(&replay);
    }
    region_free(region);
    return is_clean(&replay, errors_before);
}
