#include "plan/timeline/shift.h"

Calendar shift_calendar(Region *region, const Shift *shift, EventId skipped) {
    Span *busy = NEW_ARRAY(region, Span, shift->end_event - shift->first_event);
    uint32_t count = 0;
    for (EventId id = shift->first_event; id < shift->end_event; id++) {
        const Event *event = &shift->timeline->events.items[id];
        if (id != skipped && count > 0 && busy[count - 1].start == event->at) {
            busy[count - 1].end = max_u64(busy[count - 1].end, event->at + event->cycles);
        } else if (id != skipped) {
            busy[count++] = (Span){event->at, event->at + event->cycles};
        }
    }
    return calendar_new(region, busy, count,
                        shift->timeline->boards.items[shift->board].load_switch);
}

Cycles register_free(const Loader *loader, const Job *load, uint32_t epoch) {
    EventId previous = loader->timeline->events.items[load->id].previous_play;
    bool in_epoch = previous != NO_ID && loader->timeline->events.items[previous].epoch == epoch;
    return in_epoch ? loader->slot_ends[previous] : 0;
}

/* The least time that a sync puts after a board's last instruction. */
static Cycles sync_time(const Shift *shift) {
    return shift->timeline->boards.items[shift->board].sync_cycles + shift->timeline->sync_margin;
}

static Cycles switch_left(const Shift *shift, Cycles elapsed) {
    return shift->calendar.switch_cycles - min_u64(shift->calendar.switch_cycles, elapsed);
}

Cycles longest_switch_in(const Shift *shift) {
    return switch_left(shift, sync_time(shift));
}

void release_loads(const Loader *loader, Shift *shift, LastLoad last) {
    Cycles switched = 0;
    if (last.channel != NO_ID) {
        const Cycles *starts = loader->epoch_starts;
        Cycles length =
            max_u64(starts[last.epoch + 1] - starts[last.epoch], last.end + sync_time(shift));
        switched =
            switch_left(shift, length - last.end + starts[shift->epoch] - starts[last.epoch + 1]);
    }
    for (uint32_t i = 0; i < shift->loads.count; i++) {
        Job *load = &shift->loads.items[i];
        load->release = max_u64(register_free(loader, load, shift->epoch),
                                load->family == last.channel ? 0 : switched);
    }
}

LastLoad last_load(const BoardState *board) {
    LastLoad last = board->before;
    for (uint32_t i = 0; i < board->shift.loads.count; i++) {
        const Job *load = &board->shift.loads.items[i];
        if (i == 0 || load->start + load->length > last.end) {
            last = (LastLoad){load->family, board->shift.epoch, load->start + load->length};
        }
    }
    return last;
}

Shift shift_new(const Loader *loader, BoardId board, uint32_t epoch, EventId first, EventId end) {
    Shift shift = {.timeline = loader->timeline,
                   .board = board,
                   .epoch = epoch,
                   .first_event = first,
                   .end_event = end};
    shift.calendar = shift_calendar(loader->region, &shift, NO_ID);
    for (EventId id = first; id < end; id++) {
        const Event *play = &loader->timeline->events.items[id];
        if (play->is_play) {
            Job load = {.deadline = play->at,
                        .length = play->load,
                        .due = play->at,
                        .start = NOT_STARTED,
                        .family = play->channel,
                        .id = id};
            VEC_PUSH(loader->region, &shift.loads, load);
        }
    }
    return shift;
}

void record_times(const Loader *loader, const Shift *shift) {
    for (uint32_t i = 0; i < shift->loads.count; i++) {
        const Job *load = &shift->loads.items[i];
        loader->times[load->id] = (LoadTime){shift->epoch, load->start};
    }
}

void begin_shift(const Loader *loader, Shift shift) {
    BoardState *board = &loader->boards[shift.board];
    *board = (BoardState){shift, last_load(board)};
}
