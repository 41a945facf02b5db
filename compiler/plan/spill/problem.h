/* A Flow as the spill search sees it. A node is an op with all its parts, or a join. A tile is a
 * run of bytes that is placed, spilled and freed as one. */
#ifndef SCHEDC_PLAN_SPILL_PROBLEM_H
#define SCHEDC_PLAN_SPILL_PROBLEM_H

#include "base/diag.h"
#include "plan/order/net.h"

typedef uint32_t NodeId;
typedef uint32_t TileId;
typedef uint32_t UseId;

typedef struct {
    Bytes size, align;
    Bytes pin;   /* of its first byte, or UNLIMITED */
    Bytes start; /* where it is before the run, if `from_start` and tracked */
    PoolId pool;
    bool from_start, to_end;
    bool is_tracked; /* it has bytes in a cache; other tiles are packed once the steps are known */
    bool can_leave;

    Cycles copy_cycles; /* one way */
    Cycles reload_cycles;
    LaneId reload_lane;
    OpId loader; /* the op that a reload calls, or NO_ID */

    GroupId group;
    Bytes low;      /* where it starts in the group */
    BufferId cover; /* a name for just these bytes, which a spill needs; or NO_ID */
} Tile;

typedef enum { USE_READS, USE_WRITES, USE_LOADS } UseKind; /* a load is a write by `loader` */

typedef struct {
    TileId tile;
    UseKind kind;
    UseId donor; /* the op may write this new tile over that use's, if it is the last; or NO_ID */

    /* The tile's own. With them here, the forecast reads memory in order. */
    PoolId pool;
    Bytes size;
} TileUse;

typedef struct {
    Cycles cycles;
    UseId first_use, use_end; /* tracked tiles, each once, the hardest to place first */
    LaneId lane;              /* as in Work */
    OpId op;                  /* NO_ID for a join */
    bool is_plain;            /* one call, which holds its lane */
} Node;

/* What the search knows of a pool. It is a cache if the search gives out its addresses. */
typedef struct {
    bool is_cache;
    bool can_spill;
    bool is_single;  /* see NpuKernel */
    bool is_uniform; /* all its tiles have one size */
    Bytes capacity;  /* for a cache, no more than its tiles could use */
    uint32_t tile_count;
    LaneId out_lane, in_lane;
} PoolRole;

typedef struct Dues Dues; /* plan/spill/dues.h */

typedef struct {
    const Flow *flow;
    const Graph *graph;
    const Options *options;
    uint32_t lane_count;
    bool has_in_place, takes_last_pools;
    bool keeps_far_copies; /* an unchanged tile is not written back twice */

    VEC(Node) nodes; /* in listed order */
    NodeId *node_of_task;
    Lists before, after; /* by node; `before` follows the order of the node's operands */
    VEC(Tile) tiles;
    VEC(TileUse) uses;
    TileId *slot_tiles; /* like `Flow.slots`; NO_ID for the caller's memory */
    uint32_t slot_count;
    PoolRole *pools;
    Bytes largest_cache;
    Dues *dues; /* NULL without releases and deadlines */
} Problem;

/* With `takes_last_pools`, a buffer that may live in several pools takes the last. */
Problem *problem_new(Region *region, const Flow *flow, const Options *options,
                     bool takes_last_pools);

static inline LaneId lane_of_unit(const Problem *problem, UnitId unit) {
    return unit == NO_ID ? ANY_WORKER : problem->options->workers + unit;
}

static inline const char *tile_name(const Problem *problem, const Tile *tile) {
    BufferId root = problem->flow->groups.items[tile->group].root;
    return problem->graph->buffers.items[tile->cover == NO_ID ? root : tile->cover].name;
}

#endif
