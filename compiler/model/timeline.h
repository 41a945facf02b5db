/* A timeline: boards whose events happen at fixed cycles, in epochs that syncs separate.
 *
 * It expands into ordinary ops, one for each event and one for each LOAD, on a unit for each board.
 * What is here is what those ops cannot say: channels, epochs and syncs. */
#ifndef SCHEDC_MODEL_TIMELINE_H
#define SCHEDC_MODEL_TIMELINE_H

#include "model/plan.h"

typedef UnitId BoardId; /* board b is unit b */
typedef uint32_t ChannelId;
typedef uint32_t EventId;

enum {
    DEFAULT_SYNC_MARGIN = 100,
    BOARD_LIMIT = 1024,
    SHIFT_LIMIT = 1 << 22, /* boards times epochs; the tables have a row for each */
};

typedef struct {
    const char *name;
    Position position;
    Cycles sync_cycles; /* from the end of its last instruction until it is ready for the sync */
    Cycles load_switch; /* the least gap between LOADs of different channels */
} Board;

typedef struct {
    const char *name; /* unique on its board */
    BoardId board;
} Channel;

/* A channel uses one of its board's resources. */
typedef struct {
    const char *resource;
    Position position;
    ChannelId channel;
    const char *event; /* the name of the one that lists it */
} Claim;

typedef struct {
    const char *name;
    Position position;
    BoardId board;
    ChannelId channel; /* a PLAY has one; any other event may have NO_ID */
    uint32_t epoch;
    Cycles at, cycles;
    bool is_play;
    Cycles load;
    const char *fn, *load_fn; /* NULL: derived from the name */
    ArgVec args;              /* of both calls */

    /* Set by expand_timeline. */
    OpId op, load_op;      /* `load_op` is NO_ID unless it is a PLAY */
    EventId previous_play; /* of a PLAY's channel, or NO_ID */
} Event;

struct Timeline {
    Position position;
    uint64_t clock_hz; /* 0 when it is not given */
    Cycles sync_margin;
    BoardId master; /* NO_ID only with a single epoch */
    uint32_t epoch_count;
    VEC(Board) boards;
    VEC(Channel) channels;
    VEC(Claim) claims;

    /* As listed, until expand_timeline orders them by epoch, board and cycle. */
    VEC(Event) events;

    const EventId *event_of_op; /* set by expand_timeline; a LOAD has its PLAY's */
};

/* The end of an epoch. Its times count from the epoch's start. */
typedef struct {
    Cycles master_ready;
    Cycles master_wait; /* from then until the trigger, which starts the next epoch */
} Sync;

struct TimelinePlan {
    const Sync *syncs;   /* one for each epoch but the last */
    const Cycles *slack; /* by op: from a LOAD's end to its PLAY, across any sync between them */
};

static inline const Event *timeline_event(const Timeline *timeline, OpId op) {
    return &timeline->events.items[timeline->event_of_op[op]];
}

static inline bool timeline_is_load(const Timeline *timeline, OpId op) {
    return timeline_event(timeline, op)->load_op == op;
}

/* On one board in one epoch. */
static inline bool same_shift(const Event *left, const Event *right) {
    return left->epoch == right->epoch && left->board == right->board;
}

static inline bool same_cycle(const Event *left, const Event *right) {
    return same_shift(left, right) && left->at == right->at;
}

static inline Cycles sync_trigger(Sync sync) {
    return sync.master_ready + sync.master_wait;
}

#endif
