/* Turns a Draft into Actions, a window of leads at a time.
 *
 * What lies before the window is settled. Trying the window replays it from there, so the cost of
 * judging a change depends on the window's length and not the graph's. A try has two passes: the
 * forecast chooses what to spill from capacities alone, so that each tile can leave right after its
 * last use; the simulation gives out addresses and times, and spills more if the holes require. */
#ifndef SCHEDC_PLAN_SPILL_WINDOW_H
#define SCHEDC_PLAN_SPILL_WINDOW_H

#include "plan/spill/action.h"
#include "plan/spill/cache.h"
#include "plan/spill/cost.h"
#include "plan/spill/draft.h"

typedef enum {
    CONTENT_NONE,    /* nothing has written it yet */
    CONTENT_CHANGED, /* to leave, it must be copied out */
    CONTENT_LOADED,  /* calling its loader again brings it back */
    CONTENT_COPIED,  /* the far pool has the same bytes */
} Content;

/* Times in the order are places in the sequence of nodes. */
#define NEVER UINT32_MAX
#define AFTER_THE_RUN (UINT32_MAX - 1)

typedef struct {
    Bytes offset;
    Cycles arrived, idle;     /* when it came, and when the last step to touch it ends */
    uint32_t upcoming, until; /* its next use, and the last of this stay */
    uint32_t last_turn;
    UseId last_use;
    uint8_t content; /* Content */
    bool is_resident;
} TileState;

typedef struct {
    Cycles free;
    Cycles owed; /* for bringing back what has left */
} LaneState;

/* All that a try changes, aside from the tiles' states. */
typedef struct {
    Cache *caches;
    Bytes *live; /* by pool: the bytes that it would hold with no spills; tiles, if it is single */
    LaneState *lanes;
    Cost cost;
} Machine;

/* What a try works out for one use. */
typedef struct {
    uint32_t next, until;        /* the tile's next use, and the last of a stay that starts here */
    bool leaves;                 /* the forecast spills the tile after this use */
    bool was_placed, was_forced; /* the simulation placed the tile here, or spilled it after this */
} Prospect;

typedef struct {
    TileId id;
    TileState state;
} SavedTile;

typedef struct {
    NodeId node;
    NodeId lead; /* the node that it serves; see `Leads.served` */
} Turn;

typedef struct Forecast Forecast;

typedef struct {
    Region *region;
    const Problem *problem;
    const Leads *leads;
    const Draft *draft;
    const float *lane_weights; /* in `pace`; they add up to 1 */
    Bytes peak_goal;           /* for an order alone: what lies above it is `pressure` */

    uint32_t most_segments; /* that a crowded cache has had */
    uint64_t steps;         /* spent in all; one is about what a node costs to try */

    uint32_t first, end;           /* the window, in `draft->order` */
    uint32_t first_turn, end_turn; /* and in `turns` */
    Turn *turns;
    uint32_t *run_in; /* by node: the last try that ran it, or NEVER once it is settled */
    uint32_t try_count;

    Machine machine, settled;
    TileState *tiles;
    VEC(SavedTile) saved; /* the settled state of every tile that a try can change */
    uint32_t *beyond;     /* by tile: its first use after the window */
    bool *is_doomed;      /* by tile: the first try spilled it between the window and that use */
    uint32_t *saved_in;   /* by tile */
    Prospect *prospects;  /* by use */
    Cycles *node_ends;
    Forecast *forecast;
    IdVec early_leavers; /* tiles that the forecast sends away before the window's first node */

    ActionVec actions; /* of what is settled */
    bool records;      /* the current run is being settled */
    NodeId fault_node; /* of the first settled fault */
    PoolId fault_pool;
} Window;

Window *window_new(Region *region, const Leads *leads);

/* Starts again, and tries a window that holds the whole draft. */
Cost window_try_whole(Window *window, const Draft *draft, const float *lane_weights,
                      Bytes most_bytes);

/* Leaves an empty window before the first lead, after a try of the whole draft from which later
 * tries know what it spills beyond them. */
void window_rehearse(Window *window, const Draft *draft, const float *lane_weights);

/* Moves the window's end forwards. The draft may then be changed inside the window only. */
void window_extend(Window *window, uint32_t end);

/* The cost at the window's end; COST_REJECTED if `bytes` would pass `most_bytes`. */
Cost window_try(Window *window, Bytes most_bytes);

/* Settles the window's leads before `first`, and returns the cost there. Extend it before a try. */
Cost window_settle(Window *window, uint32_t first);

/* The passes of a try. */
Forecast *forecast_new(Region *region, const Problem *problem);
Cost forecast_spills(Window *window); /* sets `bytes` and `pressure` */
void simulate(Window *window, uint32_t end_turn);
void add_debts(Window *window, Cost *cost);
void measure_peak(Window *window, uint32_t end_turn); /* in place of both, for an order alone */

void window_note_fault(Window *window, NodeId node, PoolId pool);

static inline void window_record(Window *window, Action action) {
    if (window->records) {
        VEC_PUSH(window->region, &window->actions, action);
    }
}

static inline bool inherits(const Window *window, UseId use) {
    UseId donor = window->problem->uses.items[use].donor;
    return donor != NO_ID && window->prospects[donor].next == NEVER;
}

static inline Content content_after(UseKind use, Content before) {
    return use == USE_READS && before != CONTENT_NONE ? before
           : use == USE_LOADS                         ? CONTENT_LOADED
                                                      : CONTENT_CHANGED;
}

static inline Content content_after_leaving(const Problem *problem, Content before) {
    return before == CONTENT_CHANGED && problem->keeps_far_copies ? CONTENT_COPIED : before;
}

/* Out and back. */
static inline Bytes leaving_traffic(const Tile *tile, Content content) {
    return content == CONTENT_CHANGED ? 2 * tile->size : tile->size;
}

static inline float leaving_price(const Policy *policy, const Tile *tile, Content content) {
    Cycles cycles = content == CONTENT_CHANGED  ? 2 * tile->copy_cycles
                    : content == CONTENT_LOADED ? tile->reload_cycles
                                                : tile->copy_cycles;
    return (float)(int64_t)leaving_traffic(tile, content) +
           policy->cycle_price * (float)(int64_t)cycles;
}

#endif
