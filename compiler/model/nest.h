/* A loop nest as a systolic array: what was asked for, what the statement allows, the design that
 * was chosen, and the one list of modules that both the tables and the HLS code are made from.
 *
 * The iterations are cut into tiles, which run one after another. Within a tile, each processing
 * element (PE) runs a box of them, its share. The cells of an array that a share touches are a
 * window, and windows are what the other modules move. */
#ifndef SCHEDC_MODEL_NEST_H
#define SCHEDC_MODEL_NEST_H

#include "model/graph.h"
#include "model/statement.h"

enum {
    NEST_SPACE_LIMIT = 2,
    NEST_AXIS_LIMIT = NEST_LOOP_LIMIT + NEST_RANK_LIMIT,
    NEST_GROUP_LIMIT = NEST_REFERENCE_LIMIT + 1,
    NEST_PE_LIMIT = 4096,
    NEST_SIMD_LIMIT = 1024,
    NEST_TILE_LIMIT = 1 << 29,
    NEST_BYTE_LIMIT = 1 << 30, /* of all modules' buffers */
};

/* The loops that are spread over PEs. */
typedef struct {
    uint32_t count;
    LoopId loops[NEST_SPACE_LIMIT];
} Space;

typedef enum { TARGET_TABLES, TARGET_HLS } NestTarget;

extern const char *const NEST_TARGET_NAMES[TARGET_HLS + 1];

/* The user's part of the design. Whatever is 0 is left to the compiler. */
typedef struct {
    Space space;
    int64_t array_part[NEST_LOOP_LIMIT], latency[NEST_LOOP_LIMIT], simd;
    uint64_t max_pes, max_bytes;
    uint32_t slots;    /* 1 or 2, never 0 */
    NestTarget target; /* whose time the cost model estimates */
    Position position, space_positions[NEST_SPACE_LIMIT], part_positions[NEST_LOOP_LIMIT];
    Position max_pes_position, max_bytes_position;
} NestRequest;

/* How the written array gets its values. */
typedef enum {
    UPDATE_ASSIGN,     /* each element once, from other data */
    UPDATE_FOLD,       /* PEs fold terms into partial results, which are folded into memory */
    UPDATE_RECURRENCE, /* in the loops' own order, from its earlier values */
} UpdateKind;

typedef enum {
    DEPENDENCE_REUSE,
    DEPENDENCE_REDUCTION,
    DEPENDENCE_FLOW,
    DEPENDENCE_ANTI
} DependenceKind;

/* From an iteration to the next that uses the same element. */
typedef struct {
    DependenceKind kind;
    uint32_t reference;
    Interval distances[NEST_LOOP_LIMIT];
} Dependence;

/* One dimension of a window: a subscript, or one loop where a subscript's range has holes. A
 * reference's place on it is its shift plus the sum of each factor times its loop's counter. */
typedef struct {
    int64_t factors[NEST_LOOP_LIMIT];
    int64_t halo;                         /* the greatest shift */
    int64_t shifts[NEST_REFERENCE_LIMIT]; /* by reference */
    int64_t stride;                       /* in elements of the array */
} Axis;

/* References to one array that share their windows. */
typedef struct {
    const char *name; /* an identifier, and no other group's */
    uint32_t array;
    bool outward; /* results on their way to memory */
    IdVec references;
    LoopSet loops; /* those that its windows differ along */
    VEC(Axis) axes;
    int64_t base; /* the element at place 0 of every axis */
} ReferenceGroup;

/* How a design moves one group's windows. */
typedef struct {
    int64_t shape[NEST_AXIS_LIMIT];
    uint64_t cells;
    bool flows[NEST_SPACE_LIMIT]; /* its values pass from PE to PE along this dimension */
    uint32_t holders;             /* different windows in a tile */
    uint32_t kept_loops;          /* a window stays through this many innermost tile loops */
    uint32_t slots;               /* of each holder. 0: a stream with no buffer */
    uint64_t traffic;             /* elements moved from or to memory in a run */
} Route;

/* The inner loops of the tables' PE kernel: `rows` by `width` results in vector registers, or one
 * result at a time. */
typedef struct {
    LoopId lane_loop; /* NO_ID: no vector code */
    LoopId row_loop;  /* NO_ID: one row */
    int64_t rows, width;
    int64_t fewer_rows; /* for targets with sixteen registers and two-operand instructions */
    LoopId dot_loop;    /* without lanes, the reduction loop of integers to put last; or NO_ID */
} Blocking;

typedef struct {
    Space space;
    int64_t array_part[NEST_LOOP_LIMIT]; /* iterations in a tile */
    int64_t share[NEST_LOOP_LIMIT];      /* of those, in one PE */
    int64_t simd;

    /* Derived. */
    int64_t tiles[NEST_LOOP_LIMIT];
    uint64_t tile_count;
    uint64_t pes[NEST_SPACE_LIMIT];     /* 1 for a dimension that it lacks */
    Route routes[NEST_GROUP_LIMIT];     /* by group */
    LoopId step_order[NEST_LOOP_LIMIT]; /* of a streaming PE's loops, outermost first */
    Bytes bytes;                        /* of all modules' buffers */
    Blocking blocking;
} Design;

/* The best design found for one space choice. */
typedef struct {
    Design design;
    Cycles cycles;
    bool fits; /* within the limits */
} Candidate;

typedef uint32_t ModuleId;

typedef enum { MODULE_IO, MODULE_PE, MODULE_DRAIN } ModuleKind;

extern const char *const MODULE_KIND_NAMES[MODULE_DRAIN + 1];

/* IO and drain modules form chains. A chain's first module hangs below one of the level above, and
 * the top one uses memory. Those at the bottom are the holders. */
typedef struct {
    const char *name; /* an identifier, and no other module's */
    ModuleKind kind;
    uint32_t group;                /* a PE has the results' */
    uint32_t level;                /* 1 to 3; 0 for a PE */
    uint32_t at[NEST_SPACE_LIMIT]; /* the PE that it is, or the first that it serves */
    uint32_t slots;                /* windows that it has buffers for */
    bool is_top, is_holder;
    uint32_t own, beyond; /* windows of a tile that are for its `down`, then for its `next` */
    IdVec streams;
} Module;

typedef enum {
    PORT_UP,      /* of an IO or drain module: towards memory */
    PORT_NEXT,    /* to the rest of its chain */
    PORT_DOWN,    /* to the level below */
    PORT_IN,      /* of a PE */
    PORT_OUT,     /* of a PE: to a module of another kind */
    PORT_PASS,    /* of a PE: to its neighbour along `dimension` */
    PORT_EDGE_IN, /* a recurrence's fresh cells, between neighbours along `dimension` */
    PORT_EDGE_OUT,
    PORT_LOADED, /* tokens by which a recurrence's two top modules take turns at memory */
    PORT_STORED,
} Port;

typedef struct {
    ModuleId from, to;
    Port from_port, to_port;
    uint32_t group;
    uint32_t dimension;
    bool packets; /* an item is all that a PE reads of the group in one step, not one cell */
} Stream;

/* The tables hold one round of consecutive tiles, and run once for each round. */
typedef struct {
    int64_t tiles[NEST_LOOP_LIMIT]; /* the design's, and empty ones that fill the last round */
    uint32_t tiles_each, count;
} Rounds;

/* The tables of one round with one slot or two, and the longest chain of their ops. */
typedef struct {
    const Graph *graph;
    uint32_t depth;
    Cycles cycles;
} SlotTrial;

struct Nest {
    Statement statement; /* these two are read */
    NestRequest request;

    UpdateKind update;
    LoopSet reductions; /* a fold's loops that its written reference does not use */
    LoopSet band;       /* the outermost permutable band */
    LoopSet carriers;   /* a recurrence's values pass from one iteration of these to the next */
    LoopId simd_loop;
    LoopId tile_order[NEST_LOOP_LIMIT]; /* outermost first */
    VEC(Dependence) dependences;
    VEC(Space) space_choices;
    VEC(ReferenceGroup) groups; /* the results' is last, and a recurrence's old values before it */

    VEC(Candidate) candidates;
    Design design;
    VEC(Module) modules; /* those that feed the PEs, the PEs, then those that take results */
    VEC(Stream) streams;
    Rounds rounds;
    SlotTrial trials[2];
};

/* How many times the tables run in one run of the graph. */
static inline uint32_t graph_rounds(const Graph *graph) {
    return graph->nest ? graph->nest->rounds.count : 1;
}

/* In tables that run once, each op that stores results is given only the slice of the array that
 * they fall in, so that it need not wait for the others. */
static inline bool nest_slices_results(const Nest *nest) {
    return nest->rounds.count == 1;
}

static inline uint32_t nest_results(const Nest *nest) {
    return nest->groups.count - 1;
}

/* The group that brings a recurrence's old values to the PEs, or NO_ID. */
static inline uint32_t nest_old_values(const Nest *nest) {
    return nest->update == UPDATE_RECURRENCE ? nest->groups.count - 2 : NO_ID;
}

/* The groups below this one are those that PEs only read. */
static inline uint32_t nest_operand_count(const Nest *nest) {
    return nest->groups.count - (nest->update == UPDATE_RECURRENCE ? 2 : 1);
}

static inline const Array *nest_array(const Nest *nest, uint32_t group) {
    return &nest->statement.arrays.items[nest->groups.items[group].array];
}

static inline uint64_t design_pe_count(const Design *design) {
    return design->pes[0] * design->pes[1];
}

/* A streaming PE takes `simd` iterations of one loop in each step. */
static inline int64_t design_steps(const Nest *nest, const Design *design, LoopId loop) {
    int64_t lanes = loop == nest->simd_loop ? design->simd : 1;
    return (design->share[loop] + lanes - 1) / lanes;
}

static inline Bytes window_bytes(const Nest *nest, const Design *design, uint32_t group) {
    return design->routes[group].cells * SCALAR_SIZES[nest_array(nest, group)->type];
}

/* The loop whose cells are side by side in the tables' windows, or NO_ID. */
static inline LoopId blocking_fast_loop(const Blocking *blocking) {
    return blocking->lane_loop != NO_ID ? blocking->lane_loop : blocking->dot_loop;
}

static inline bool route_flows(const Route *route) {
    return route->flows[0] || route->flows[1];
}

/* The dimension of the PE array that a loop is spread along, or NO_ID. */
uint32_t space_dimension(const Space *space, LoopId loop);

/* True when a recurrence's values pass between neighbours along this dimension. */
bool nest_has_edges(const Nest *nest, const Space *space, uint32_t dimension);

/* How many consecutive tiles share a window, when each loop has `tiles`. */
uint64_t route_period(const Nest *nest, const Route *route, const int64_t *tiles);

/* Which of a tile's windows the PE `at` uses. They are numbered along dimension 0 first. */
uint32_t route_holder(const Design *design, const Route *route, const uint32_t *at);

/* The axis that a loop moves along, or NO_ID. A loop has at most one. */
uint32_t group_axis(const ReferenceGroup *group, LoopId loop);

/* True when each loop of the group has an axis to itself, with no halo. */
bool group_is_plain(const ReferenceGroup *group);

/* A name that the kernels in the tables can have: `<graph>_<verb>`, then `_<group>` if given. */
const char *nest_symbol(Region *region, const Graph *graph, const char *verb, const char *group);

#endif
