/* Moving LOADs that do not fit into the epoch before. */
#include "base/sort.h"
#include "plan/timeline/shift.h"

enum { TRIAL_LOAD_LIMIT = 1 << 20 }; /* in all the trials of which LOADs can stay in one shift */

static bool can_move(const Loader *loader, const Job *load) {
    const Event *play = &loader->timeline->events.items[load->id];
    return play->epoch > 0 &&
           (play->previous_play == NO_ID ||
            loader->timeline->events.items[play->previous_play].epoch < play->epoch);
}

/* The channel whose LOAD must be the last before the shift, because the shift's first LOAD leaves
 * no time to switch; or NO_ID. */
static ChannelId channel_to_carry(const Shift *shift) {
    for (uint32_t i = 0; i < shift->loads.count; i++) {
        if (shift->loads.items[i].start < longest_switch_in(shift)) {
            return shift->loads.items[i].family;
        }
    }
    return NO_ID;
}

/* Moved LOADs end as soon as may be, though the sync loses nothing by one that ends by the last
 * event. The shift's own LOADs then get what slack is left. */
static void fit_moved_loads(const Loader *loader, Shift *shift, uint32_t first_moved) {
    const Calendar *calendar = &shift->calendar;
    Cycles events_end = calendar->gaps[calendar->gap_count - 1].start;
    Cycles finish = finish_early(calendar, shift->loads, first_moved, events_end,
                                 improving_allowance(loader->effort));
    for (uint32_t i = first_moved; i < shift->loads.count; i++) {
        shift->loads.items[i].deadline = finish;
        shift->loads.items[i].due = UNLIMITED;
    }
    widen_slack(calendar, shift->loads, UNLIMITED, improving_allowance(loader->effort));
}

static void move_loads(const Loader *loader, const Shift *from, JobVec moved) {
    BoardState *board = &loader->boards[from->board];
    if (!board->shift.timeline || board->shift.epoch + 1 != from->epoch) {
        begin_shift(loader, shift_new(loader, from->board, from->epoch - 1, 0, 0));
    }
    Shift *shift = &board->shift;
    uint32_t first_moved = shift->loads.count;
    ChannelId carried = channel_to_carry(from);
    for (uint32_t pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < moved.count; i++) {
            if ((moved.items[i].family == carried) == (pass == 1)) {
                VEC_PUSH(loader->region, &shift->loads, moved.items[i]);
            }
        }
    }
    release_loads(loader, shift, board->before);
    shift->loads.count -= carried != NO_ID;
    fit_moved_loads(loader, shift, first_moved);
    if (carried != NO_ID) {
        shift->loads.count++;
        start_last(&shift->calendar, shift->loads, shift->loads.count - 1);
    }
    record_times(loader, shift);
}

/* LOADs that are out of their shift, and may get back in. */
typedef struct {
    Shift *shift;
    JobVec out;
    uint64_t loads_tried;
} Readmission;

/* Takes back all of the LOADs if they fit, or else as many as it can of each half. */
static void readmit(const Loader *loader, Readmission *state, const Job *loads, uint32_t count) {
    Shift *shift = state->shift;
    for (uint32_t i = 0; i < count; i++) {
        VEC_PUSH(loader->region, &shift->loads, loads[i]);
    }
    bool may_try = state->loads_tried < TRIAL_LOAD_LIMIT;
    state->loads_tried += shift->loads.count;
    if (may_try && sequence_jobs(&shift->calendar, shift->loads,
                                 improving_allowance(loader->effort), NULL) == VERDICT_SCHEDULED) {
        return;
    }
    shift->loads.count -= count;
    if (may_try && count > 1) {
        readmit(loader, state, loads, count / 2);
        readmit(loader, state, loads + count / 2, count - count / 2);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        VEC_PUSH(loader->region, &state->out, loads[i]);
    }
}

/* When the LOAD would end in the epoch before, if it had that shift's gaps to itself. */
static Cycles end_if_moved(const Loader *loader, const Shift *shift, Job load) {
    const Shift *before = &loader->boards[shift->board].shift;
    if (!before->timeline || before->epoch + 1 != shift->epoch) {
        return load.length;
    }
    Cycles release = register_free(loader, &load, before->epoch);
    return calendar_fit_from(&before->calendar, release, load.length).time + load.length;
}

/* Takes out the LOADs that can move, and returns them with the dearest to move first. They will
 * need no switch from the epoch before, whatever ends it. */
static JobVec take_movable_loads(const Loader *loader, Shift *shift) {
    JobVec all = shift->loads;
    VEC(Keyed) ranks = {0};
    shift->loads = (JobVec){0};
    for (uint32_t i = 0; i < all.count; i++) {
        Job *load = &all.items[i];
        if (can_move(loader, load)) {
            load->release = longest_switch_in(shift);
            VEC_PUSH(loader->region, &ranks, (Keyed){~end_if_moved(loader, shift, *load), i});
        } else {
            load->release = register_free(loader, load, shift->epoch);
            VEC_PUSH(loader->region, &shift->loads, *load);
        }
    }
    sort_keyed(ranks.items, ranks.count);
    JobVec movable = {0};
    for (uint32_t i = 0; i < ranks.count; i++) {
        VEC_PUSH(loader->region, &movable, all.items[ranks.items[i].id]);
    }
    return movable;
}

Verdict schedule_with_moves(const Loader *loader, Shift *shift) {
    JobVec movable = take_movable_loads(loader, shift);
    Culprits culprits = {.region = loader->region};
    Verdict verdict = sequence_jobs(&shift->calendar, shift->loads,
                                    deciding_allowance(loader->effort), &culprits);
    if (verdict != VERDICT_SCHEDULED) {
        report_loads(loader, shift, verdict, culprits.jobs);
        shift->loads.count = 0;
        return verdict;
    }
    Readmission readmission = {.shift = shift};
    if (movable.count > 0) {
        readmit(loader, &readmission, movable.items, movable.count);
    }
    widen_slack(&shift->calendar, shift->loads, UNLIMITED, improving_allowance(loader->effort));
    if (readmission.out.count > 0) {
        move_loads(loader, shift, readmission.out);
    }
    return verdict;
}
