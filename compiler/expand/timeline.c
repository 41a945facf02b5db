#include "expand/timeline.h"

#include <inttypes.h>

#include "base/arith.h"
#include "base/names.h"
#include "base/sort.h"
#include "model/timeline.h"

/* The end of the epochs so far, if every LOAD and switch had to wait for the last event. */
static void check_length(const Timeline *timeline, Diag *diag) {
    Cycles sync = 0;
    for (BoardId board = 0; board < timeline->boards.count; board++) {
        sync = max_u64(sync, timeline->boards.items[board].sync_cycles);
    }
    Cycles total = saturating_mul(sync + timeline->sync_margin, timeline->epoch_count - 1);
    Cycles epoch_end = 0;
    Position position = timeline->position;
    for (EventId id = 0; id < timeline->events.count && total <= TOTAL_LIMIT; id++) {
        const Event *event = &timeline->events.items[id];
        epoch_end = id > 0 && event[-1].epoch == event->epoch ? epoch_end : 0;
        total += max_u64(epoch_end, event->at + event->cycles) - epoch_end;
        epoch_end = max_u64(epoch_end, event->at + event->cycles);
        if (event->is_play) {
            total = saturating_add(total,
                                   event->load + timeline->boards.items[event->board].load_switch);
        }
        position = event->position;
    }
    if (total > TOTAL_LIMIT) {
        diag_error(diag, position, "the timeline could run past the limit of 2^62 cycles");
    }
}

static bool check_counts(const Timeline *timeline, Diag *diag) {
    if (timeline->boards.count > BOARD_LIMIT) {
        diag_error(diag, timeline->boards.items[BOARD_LIMIT].position,
                   "a timeline has at most %d boards", BOARD_LIMIT);
        return false;
    }
    if ((uint64_t)timeline->boards.count * timeline->epoch_count > SHIFT_LIMIT) {
        diag_error(diag, timeline->position, "boards times epochs must be at most %d", SHIFT_LIMIT);
        return false;
    }
    return true;
}

static void check_master(const Timeline *timeline, Diag *diag) {
    if (timeline->epoch_count > 1 && timeline->master == NO_ID) {
        diag_error(diag, timeline->position,
                   "a sync ends each epoch but the last, so one board needs 'master: true'");
    }
}

/* Of those on one cycle, any that takes no time goes first. */
static void sort_events(Region *scratch, Timeline *timeline) {
    uint32_t count = timeline->events.count;
    const Event *listed = COPY_ARRAY(scratch, timeline->events.items, count);
    Keyed *keys = NEW_ARRAY(scratch, Keyed, count);
    for (EventId id = 0; id < count; id++) {
        keys[id] = (Keyed){2 * listed[id].at + (listed[id].cycles > 0), id};
    }
    sort_keyed(keys, count);
    for (uint32_t i = 0; i < count; i++) {
        keys[i].key = (uint64_t)listed[keys[i].id].epoch * BOARD_LIMIT + listed[keys[i].id].board;
    }
    sort_keyed(keys, count);
    for (uint32_t i = 0; i < count; i++) {
        timeline->events.items[i] = listed[keys[i].id];
    }
}

static void report_overlap(const Timeline *timeline, const Event *earlier, const Event *later,
                           Diag *diag) {
    diag_error(diag, later->position,
               "events '%s' and '%s' overlap on board '%s': '%s' starts at cycle %" PRIu64,
               earlier->name, later->name, timeline->boards.items[later->board].name, later->name,
               later->at);
    diag_note(diag, earlier->position, "'%s' takes cycles %" PRIu64 " to %" PRIu64, earlier->name,
              earlier->at, earlier->at + earlier->cycles);
}

static void report_double_play(const Timeline *timeline, const Event *first, const Event *second,
                               Diag *diag) {
    diag_error(
        diag, second->position,
        "events '%s' and '%s' overlap on board '%s': both PLAY channel '%s' at cycle %" PRIu64,
        first->name, second->name, timeline->boards.items[second->board].name,
        timeline->channels.items[second->channel].name, second->at);
    diag_note(diag, first->position, "'%s' is here; a channel has one staging register",
              first->name);
}

static void check_overlaps(const Timeline *timeline, Diag *diag) {
    const Event *holder = NULL; /* of the shift's events so far, the last to end */
    for (EventId id = 0; id < timeline->events.count; id++) {
        const Event *event = &timeline->events.items[id];
        const Event *previous =
            event->previous_play == NO_ID ? NULL : &timeline->events.items[event->previous_play];
        holder = holder && same_shift(holder, event) ? holder : NULL;
        if (previous && same_cycle(previous, event)) {
            report_double_play(timeline, previous, event, diag);
        } else if (holder && event->at < holder->at + holder->cycles &&
                   !(holder->is_play && event->is_play && holder->at == event->at)) {
            report_overlap(timeline, holder, event, diag);
        }
        if (!holder || event->at + event->cycles > holder->at + holder->cycles) {
            holder = event;
        }
    }
}

static void report_claims(const Timeline *timeline, const Claim *first, const Claim *second,
                          Diag *diag) {
    const Channel *channels = timeline->channels.items;
    diag_error(diag, second->position,
               "channels '%s' and '%s' of board '%s' both claim '%s', in events '%s' and '%s'",
               channels[first->channel].name, channels[second->channel].name,
               timeline->boards.items[channels[first->channel].board].name, first->resource,
               first->event, second->event);
    diag_note(diag, first->position, "channel '%s' claims it here", channels[first->channel].name);
}

static void check_claims(Region *scratch, const Timeline *timeline, Diag *diag) {
    NameTable *by_board = NEW_ARRAY(scratch, NameTable, timeline->boards.count);
    NameTable *by_channel = NEW_ARRAY(scratch, NameTable, timeline->channels.count);
    for (uint32_t id = 0; id < timeline->claims.count; id++) {
        const Claim *claim = &timeline->claims.items[id];
        if (names_add(scratch, &by_channel[claim->channel], claim->resource, id) != NO_ID) {
            continue;
        }
        BoardId board = timeline->channels.items[claim->channel].board;
        uint32_t first = names_add(scratch, &by_board[board], claim->resource, id);
        if (first != NO_ID) {
            report_claims(timeline, &timeline->claims.items[first], claim, diag);
        }
    }
}

static void link_plays(Region *scratch, Timeline *timeline) {
    EventId *last_play = region_no_ids(scratch, timeline->channels.count);
    for (EventId id = 0; id < timeline->events.count; id++) {
        Event *event = &timeline->events.items[id];
        event->previous_play = event->is_play ? last_play[event->channel] : NO_ID;
        event->load_op = NO_ID;
        if (event->is_play) {
            last_play[event->channel] = id;
        }
    }
}

static OpId add_instruction(Graph *graph, const Event *event, const char *name, OpId after) {
    OpId id = graph_add_op(graph, name, event->position);
    Op *op = &graph->ops.items[id];
    op->unit = event->board;
    op->args = event->args;
    op->has_args = true;
    if (after != NO_ID) {
        op->after = (IdVec){COPY_ARRAY(graph->region, &after, 1), 1, 1};
    }
    return id;
}

static void add_load(Graph *graph, const Timeline *timeline, Event *play) {
    OpId after =
        play->previous_play == NO_ID ? NO_ID : timeline->events.items[play->previous_play].op;
    play->load_op =
        add_instruction(graph, play, region_printf(graph->region, "%s.load", play->name), after);
    Op *op = &graph->ops.items[play->load_op];
    op->fn = play->load_fn;
    op->cycles = play->load;
}

static void add_event(Graph *graph, Event *event) {
    event->op = add_instruction(graph, event, event->name, event->load_op);
    Op *op = &graph->ops.items[event->op];
    op->fn = event->fn;
    op->cycles = event->cycles;
    op->release = event->at;
    op->deadline = event->at + event->cycles;
}

/* The LOADs for a cycle are listed before any of its events, so that none splits a shared slot. */
static void add_ops(Graph *graph, Timeline *timeline) {
    Event *events = timeline->events.items;
    uint32_t count = timeline->events.count;
    EventId *event_of_op = NEW_ARRAY(graph->region, EventId, 2 * (size_t)count);
    for (EventId first = 0, end = 0; first < count; first = end) {
        for (; end < count && same_cycle(&events[first], &events[end]); end++) {
            if (events[end].is_play) {
                add_load(graph, timeline, &events[end]);
                event_of_op[events[end].load_op] = end;
            }
        }
        for (EventId id = first; id < end; id++) {
            add_event(graph, &events[id]);
            event_of_op[events[id].op] = id;
        }
    }
    timeline->event_of_op = event_of_op;
}

bool expand_timeline(Graph *graph, Diag *diag) {
    uint32_t errors_before = diag->error_count;
    Timeline *timeline = COPY_ARRAY(graph->region, graph->timeline, 1);
    if (!check_counts(timeline, diag)) {
        return false;
    }
    Region *scratch = region_new();
    sort_events(scratch, timeline);
    link_plays(scratch, timeline);
    check_master(timeline, diag);
    check_overlaps(timeline, diag);
    check_claims(scratch, timeline, diag);
    check_length(timeline, diag);
    region_free(scratch);
    if (diag->error_count > errors_before) {
        return false;
    }
    for (BoardId board = 0; board < timeline->boards.count; board++) {
        graph_add_unit(graph, timeline->boards.items[board].name,
                       timeline->boards.items[board].position);
    }
    add_ops(graph, timeline);
    graph->timeline = timeline;
    return true;
}
