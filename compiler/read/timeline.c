#include "read/timeline.h"

#include <string.h>

#include "model/timeline.h"
#include "read/description/reader.h"
#include "read/duration.h"

static const Shape TIMELINE = {"a timeline", 2, {"boards", "epochs", "clock_hz", "sync_margin"}};
static const Shape BOARD = {"a board", 1, {"name", "master", "sync_cycles", "load_switch"}};
static const Shape EPOCH = {"an epoch", 0, {"events"}};
static const Shape EVENT = {
    "an event",
    3,
    {"name", "board", "at", "cycles", "channel", "load", "fn", "load_fn", "args", "claims"}};

/* Stands in for an unreadable `clock_hz`, so that no time adds a message about it. */
#define FINEST_CLOCK UINT64_C(1000000000000)

typedef struct {
    Reader reader; /* its graph has a single op, which takes each event's `args` in turn */
    Region *region;
    Diag *diag;
    Timeline *timeline;
    Scope boards;
    NameTable event_names;
    NameTable *channel_names; /* by board */
} TimelineReader;

static bool read_cycles(const TimelineReader *state, const Node *object, const char *key,
                        Cycles *cycles) {
    return field_cycles(state->diag, tree_member(object, key), state->timeline->clock_hz, cycles);
}

static void read_master(TimelineReader *state, const Node *node, BoardId id) {
    Timeline *timeline = state->timeline;
    bool is_master = false;
    field_bool(state->diag, node, &is_master);
    if (is_master && timeline->master != NO_ID) {
        const Board *first = &timeline->boards.items[timeline->master];
        diag_error(state->diag, node_key_position(node),
                   "boards '%s' and '%s' are both the master; a timeline has only one", first->name,
                   timeline->boards.items[id].name);
        diag_note(state->diag, first->position, "the other master is here");
    } else if (is_master) {
        timeline->master = id;
    }
}

static void read_boards(TimelineReader *state, const Node *root) {
    uint32_t count = scope_open(&state->reader, &state->boards, root, "boards");
    if (!state->boards.list) {
        state->boards.is_partial = true;
        return;
    }
    state->channel_names = NEW_ARRAY(state->reader.scratch, NameTable, count);
    for (BoardId id = 0; id < count; id++) {
        const Node *entry = &state->boards.list->items[id];
        Board board = {0};
        board.name = scope_declare(&state->reader, &state->boards, id, &BOARD, &board.position);
        check_unit_name(&state->reader, board.name, board.position);
        read_cycles(state, entry, "sync_cycles", &board.sync_cycles);
        read_cycles(state, entry, "load_switch", &board.load_switch);
        VEC_PUSH(state->region, &state->timeline->boards, board);
        read_master(state, tree_member(entry, "master"), id);
    }
}

static const char *without_outer_spaces(Region *region, const char *text) {
    const char *start = text + strspn(text, " \t");
    size_t length = strlen(start);
    while (length > 0 && strchr(" \t", start[length - 1])) {
        length--;
    }
    return start[length] ? region_string(region, start, length) : start;
}

/* Channels are not declared, so a stray space would quietly make one more staging register. */
static ChannelId read_channel(TimelineReader *state, const Node *node, BoardId board) {
    Timeline *timeline = state->timeline;
    const char *name = NULL;
    if (!field_text(state->diag, node, &name) || board == NO_ID) {
        return NO_ID;
    }
    const char *key = without_outer_spaces(state->reader.scratch, name);
    ChannelId id = names_find(&state->channel_names[board], key);
    if (id == NO_ID && field_name(state->diag, node, state->region, &name)) {
        id = timeline->channels.count;
        names_add(state->reader.scratch, &state->channel_names[board], key, id);
        VEC_PUSH(state->region, &timeline->channels, (Channel){name, board});
    } else if (id != NO_ID && strcmp(timeline->channels.items[id].name, name) != 0) {
        diag_error(state->diag, node_position(node),
                   "channels '%s' and '%s' differ only in spaces; spell them alike, or rename one",
                   timeline->channels.items[id].name, name);
    }
    return id;
}

static void read_claims(TimelineReader *state, const Node *list, ChannelId channel,
                        const char *event) {
    uint32_t count = field_list(state->diag, list);
    for (uint32_t i = 0; i < count; i++) {
        Claim claim = {
            .position = node_position(&list->items[i]), .channel = channel, .event = event};
        field_name(state->diag, &list->items[i], state->region, &claim.resource);
        VEC_PUSH(state->region, &state->timeline->claims, claim);
    }
}

static void read_calls(TimelineReader *state, const Node *entry, Event *event) {
    field_identifier(state->diag, tree_member(entry, "fn"), state->region, &event->fn);
    field_identifier(state->diag, tree_member(entry, "load_fn"), state->region, &event->load_fn);
    Op *call = &state->reader.graph->ops.items[0];
    *call = (Op){.name = event->name, .position = event->position, .parts = 1};
    read_args(&state->reader, 0, entry);
    event->args = call->args;
}

static void require_key(const TimelineReader *state, const Node *entry, const Event *event,
                        const char *key, const char *needed) {
    const Node *node = tree_member(entry, key);
    if (node && !tree_member(entry, needed)) {
        diag_error(state->diag, node_key_position(node), "event '%s' has '%s', so it needs '%s'",
                   event->name, key, needed);
    }
}

static void declare_event(TimelineReader *state, const Node *node, Event *event) {
    const Timeline *timeline = state->timeline;
    if (!field_name(state->diag, node, state->region, &event->name)) {
        return;
    }
    event->position = node_position(node);
    EventId first =
        names_add(state->reader.scratch, &state->event_names, event->name, timeline->events.count);
    if (first != NO_ID) {
        diag_error(state->diag, event->position, "the event name '%s' is declared twice",
                   event->name);
        diag_note(state->diag, timeline->events.items[first].position, "it is first declared here");
    }
}

static void read_event(TimelineReader *state, const Node *entry, uint32_t epoch) {
    uint32_t errors_before = state->diag->error_count;
    if (!field_object(state->diag, entry, &EVENT)) {
        return;
    }
    Event event = {.name = "", .position = node_position(entry), .epoch = epoch, .cycles = 1};
    declare_event(state, tree_member(entry, "name"), &event);
    if (state->diag->error_count == errors_before) {
        require_key(state, entry, &event, "load", "channel");
        require_key(state, entry, &event, "load_fn", "load");
        require_key(state, entry, &event, "claims", "channel");
    }
    event.board = scope_find(&state->reader, &state->boards, tree_member(entry, "board"));
    event.channel = read_channel(state, tree_member(entry, "channel"), event.board);
    read_cycles(state, entry, "at", &event.at);
    read_cycles(state, entry, "cycles", &event.cycles);
    event.is_play = read_cycles(state, entry, "load", &event.load);
    read_calls(state, entry, &event);
    read_claims(state, tree_member(entry, "claims"), event.channel, event.name);
    VEC_PUSH(state->region, &state->timeline->events, event);
}

static void read_epochs(TimelineReader *state, const Node *list) {
    uint32_t count = field_list(state->diag, list);
    state->timeline->epoch_count = count > 0 ? count : 1;
    for (uint32_t epoch = 0; epoch < count; epoch++) {
        field_object(state->diag, &list->items[epoch], &EPOCH);
        const Node *events = tree_member(&list->items[epoch], "events");
        uint32_t event_count = field_list(state->diag, events);
        for (uint32_t i = 0; i < event_count; i++) {
            read_event(state, &events->items[i], epoch);
        }
    }
}

/* Events are named for their ops, and so are LOADs. */
static void check_load_names(const TimelineReader *state) {
    static const char SUFFIX[] = ".load";
    const Event *events = state->timeline->events.items;
    for (EventId id = 0; id < state->timeline->events.count; id++) {
        const char *dot = strrchr(events[id].name, '.');
        if (!dot || strcmp(dot, SUFFIX) != 0) {
            continue;
        }
        const char *stem =
            region_string(state->reader.scratch, events[id].name, (size_t)(dot - events[id].name));
        EventId play = names_find(&state->event_names, stem);
        if (play != NO_ID && events[play].is_play) {
            diag_error(state->diag, events[id].position,
                       "the name '%s' is taken by the LOAD of '%s'; rename this event",
                       events[id].name, stem);
            diag_note(state->diag, events[play].position, "that PLAY is here");
        }
    }
}

static void check_alone(const Graph *graph, Diag *diag) {
    static const char FORMAT[] = "a description with a 'timeline' cannot also have %s";
    if (graph->ops.count > 0) {
        diag_error(diag, graph->ops.items[0].position, FORMAT,
                   "'ops'; make them events, or describe them in another file");
    } else if (graph->units.count > 0) {
        diag_error(diag, graph->units.items[0].position, FORMAT,
                   "'units'; its boards are its units");
    } else if (graph->buffers.count > 0) {
        diag_error(diag, graph->buffers.items[0].position, FORMAT,
                   "'buffers'; pass data to an event as {c: EXPRESSION} in its 'args'");
    }
}

bool read_timeline(Graph *graph, const Node *node, Diag *diag) {
    uint32_t errors_before = diag->error_count;
    check_alone(graph, diag);
    if (!field_object(diag, node, &TIMELINE)) {
        return false;
    }
    Timeline *timeline = NEW(graph->region, Timeline);
    *timeline = (Timeline){
        .position = node_key_position(node), .sync_margin = DEFAULT_SYNC_MARGIN, .master = NO_ID};
    Graph calls = {.region = graph->region, .has_includes = graph->has_includes};
    graph_add_op(&calls, "", NO_POSITION);
    TimelineReader state = {.reader = {.graph = &calls,
                                       .diag = diag,
                                       .scratch = region_new(),
                                       .buffers.what = "buffer",
                                       .operands_are_sure = true},
                            .region = graph->region,
                            .diag = diag,
                            .timeline = timeline,
                            .boards.what = "board"};
    const Node *clock = tree_member(node, "clock_hz");
    if (clock && !field_frequency(diag, clock, &timeline->clock_hz)) {
        timeline->clock_hz = FINEST_CLOCK;
    }
    read_cycles(&state, node, "sync_margin", &timeline->sync_margin);
    read_boards(&state, node);
    read_epochs(&state, tree_member(node, "epochs"));
    check_load_names(&state);
    region_free(state.reader.scratch);
    graph->timeline = timeline;
    return diag->error_count == errors_before;
}
