/* Schedules the LOADs of a timeline, shift by shift. */
#include "plan/timeline/shift.h"

static Verdict schedule_shift(const Loader *loader, Shift shift) {
    const BoardState *board = &loader->boards[shift.board];
    Verdict verdict = VERDICT_UNKNOWN;
    if (shift.epoch > 0) {
        release_loads(loader, &shift, last_load(board));
        verdict =
            sequence_jobs(&shift.calendar, shift.loads, preferring_allowance(loader->effort), NULL);
    }
    if (verdict == VERDICT_SCHEDULED) {
        widen_slack(&shift.calendar, shift.loads, UNLIMITED, improving_allowance(loader->effort));
    } else {
        verdict = schedule_with_moves(loader, &shift);
    }
    record_times(loader, &shift);
    begin_shift(loader, shift);
    return verdict;
}

static void find_slot_ends(const Loader *loader) {
    const Event *events = loader->timeline->events.items;
    uint32_t count = loader->timeline->events.count;
    for (EventId first = 0, end = 0; first < count; first = end) {
        Cycles longest = 0;
        for (; end < count && same_cycle(&events[first], &events[end]); end++) {
            longest = max_u64(longest, events[end].is_play ? events[end].cycles : 0);
        }
        for (EventId id = first; id < end; id++) {
            loader->slot_ends[id] = events[id].at + longest;
        }
    }
}

static void find_epoch_starts(const Loader *loader) {
    const Timeline *timeline = loader->timeline;
    Cycles *starts = loader->epoch_starts;
    Cycles idle_ready = 0;
    for (BoardId board = 0; board < timeline->boards.count; board++) {
        idle_ready = max_u64(idle_ready, timeline->boards.items[board].sync_cycles);
    }
    for (EventId id = 0; id < timeline->events.count; id++) {
        const Event *event = &timeline->events.items[id];
        Cycles ready = event->at + event->cycles + timeline->boards.items[event->board].sync_cycles;
        starts[event->epoch + 1] = max_u64(starts[event->epoch + 1], ready);
    }
    for (uint32_t epoch = 1; epoch <= timeline->epoch_count; epoch++) {
        starts[epoch] =
            starts[epoch - 1] + max_u64(starts[epoch], idle_ready) + timeline->sync_margin;
    }
}

bool schedule_loads(const Timeline *timeline, Effort effort, LoadTime *times, Diag *diag) {
    Region *region = region_new();
    const Event *events = timeline->events.items;
    uint32_t count = timeline->events.count;
    Loader loader = {.region = region,
                     .timeline = timeline,
                     .effort = effort,
                     .diag = diag,
                     .times = times,
                     .boards = NEW_ARRAY(region, BoardState, timeline->boards.count),
                     .slot_ends = NEW_ARRAY(region, Cycles, count),
                     .epoch_starts = NEW_ARRAY(region, Cycles, timeline->epoch_count + 1)};
    find_slot_ends(&loader);
    find_epoch_starts(&loader);
    for (BoardId board = 0; board < timeline->boards.count; board++) {
        loader.boards[board].before.channel = NO_ID;
    }
    uint32_t errors_before = diag->error_count;
    Verdict verdict = VERDICT_SCHEDULED;
    for (EventId first = 0, end = 0;
         first < count && verdict != VERDICT_UNKNOWN && !diag_is_full(diag); first = end) {
        while (end < count && same_shift(&events[first], &events[end])) {
            end++;
        }
        verdict = schedule_shift(
            &loader, shift_new(&loader, events[first].board, events[first].epoch, first, end));
    }
    region_free(region);
    return diag->error_count == errors_before;
}
