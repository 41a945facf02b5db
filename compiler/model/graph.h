/* The Graph: ops that run on units and touch buffers that live in pools. Every input becomes one.
 *
 * It means: run the ops one at a time, as listed, on the storage declared. */
#ifndef SCHEDC_MODEL_GRAPH_H
#define SCHEDC_MODEL_GRAPH_H

#include "base/source.h"
#include "base/vec.h"

typedef uint32_t PoolId;
typedef uint32_t UnitId;
typedef uint32_t BufferId;
typedef uint32_t OpId;

enum {
    DEFAULT_WORKERS = 4,
    DEFAULT_POOL_ALIGN = 16,
    WORKER_LIMIT = 1024,
    PART_LIMIT = 65536,     /* of one op */
    CALL_LIMIT = 1 << 24,   /* ops, counting each part */
    BUFFER_LIMIT = 1 << 24, /* counting scratch */
    TOUCH_LIMIT = 1 << 26,  /* operands of all calls */
};

/* Bounds the sum of all footprints and pins, and the sum of all cycles, releases and handovers.
 * Passes can therefore add sizes or times without checking. */
#define TOTAL_LIMIT (UINT64_C(1) << 62)

/* Moving `size` bytes one way takes `fixed_cycles + cycles_per_byte * size`, rounded up. */
typedef struct {
    PoolId to;                /* NO_ID: the pool does not spill */
    UnitId out_unit, in_unit; /* NO_ID: a worker makes the copy */
    Cycles fixed_cycles;
    double cycles_per_byte;
    const char *fn; /* int32_t fn(void *to, const void *from, size_t size); NULL: memcpy */
} Spill;

typedef struct {
    const char *name;
    Position position;
    Bytes capacity; /* or UNLIMITED */
    Bytes align;
    const char *section; /* or NULL */
    Spill spill;
} Pool;

typedef struct {
    const char *name;
    Position position;
} Unit;

typedef enum {
    ROLE_TEMP,
    ROLE_INPUT,
    ROLE_OUTPUT,
    ROLE_INOUT,
    ROLE_CONST,
    ROLE_STATE,
    ROLE_SCRATCH, /* one op's own, named `<op>.scratch` */
} Role;

typedef struct {
    const char *name;
    Position position;
    Bytes size;
    Bytes align; /* its own, or 0. A root's own also rounds its footprint up */
    Role role;   /* an alias has its root's */

    BufferId root;     /* the buffer at the end of its aliases; itself when it is no alias */
    Bytes root_offset; /* where it starts in the root */

    /* Set on roots only. */
    IdVec pools; /* where it may live, best first. Empty: it is the caller's memory */
    bool pinned; /* then it has one pool */
    Bytes pin;
} Buffer;

typedef enum { ACCESS_READ = 1, ACCESS_WRITE = 2, ACCESS_UPDATE = 3 } Access;

typedef struct {
    BufferId buffer;
    Access access;
} Touch;

typedef enum {
    ARG_BUFFER,
    ARG_INTEGER,
    ARG_REAL,
    ARG_SCRATCH,
    ARG_PART,
    ARG_PARTS,
    ARG_TOKEN,
    ARG_EXPRESSION, /* the user's C: `pieces`, joined */
    ARG_TEXT,       /* a piece of an expression, copied as it is */
} ArgKind;

typedef struct Arg Arg;
typedef VEC(Arg) ArgVec;

struct Arg {
    ArgKind kind;
    /* ARG_BUFFER, ARG_SCRATCH: an index into the op's `touches`, set by graph_complete. Pinned
     * scratch gives its first range, whose address less its pin is `$scratch`. */
    uint32_t touch;
    union {
        BufferId buffer;
        int64_t integer;
        double real;
        const char *text;
        ArgVec pieces;
    };
};

typedef struct {
    BufferId written, read;
} InPlace;

typedef struct {
    const char *name;
    const char *fn; /* NULL until graph_complete derives it from the name */
    Position position;

    IdVec reads, writes; /* BufferId */
    IdVec scratch;       /* BufferId: one buffer, or one for each pinned range */
    VEC(InPlace) in_place;
    IdVec after; /* OpId, each earlier in the list */

    /* Each buffer once, set by graph_complete: those only read, those written, then scratch,
     * which counts as written. */
    VEC(Touch) touches;

    ArgVec args;
    bool has_args; /* false: graph_complete fills in the default */
    bool returns_void;
    bool async;
    bool has_parts;  /* `parts` was given, so the default args include it */
    bool reloadable; /* it only fills its one written buffer from memory that no op writes, so
                        calling it again can replace a write-back */

    uint32_t parts;       /* at least 1 */
    Bytes scratch_stride; /* part k's scratch starts k strides into the scratch buffer */

    UnitId unit; /* NO_ID: any worker */
    int32_t priority;
    Cycles cycles;
    Cycles release;  /* it starts no earlier */
    Cycles deadline; /* it ends no later, or UNLIMITED */
} Op;

/* What an expanded input adds for its own outputs; the passes plan its ops like any others. */
typedef struct Timeline Timeline;   /* model/timeline.h */
typedef struct Nest Nest;           /* model/nest.h */
typedef struct NpuKernel NpuKernel; /* model/npu.h */

typedef struct {
    Region *region; /* owns everything here */
    const char *name;
    Position position;
    uint32_t workers;
    Cycles handover_cycles;
    VEC(const char *) includes;
    bool has_includes; /* false: prototypes are generated */

    VEC(Pool) pools;
    VEC(Unit) units;
    VEC(Buffer) buffers;
    VEC(Op) ops;

    const Timeline *timeline; /* each NULL unless the graph came from one */
    const Nest *nest;
    const NpuKernel *npu;
} Graph;

/* Each constructor appends an entry that holds the defaults. Names are kept, not copied. */
Graph *graph_new(Region *region, const char *name);
PoolId graph_add_pool(Graph *graph, const char *name, Position position);
UnitId graph_add_unit(Graph *graph, const char *name, Position position);
OpId graph_add_op(Graph *graph, const char *name, Position position);

/* graph_complete puts a temp, state or scratch buffer that lists no pool in the first one. */
BufferId graph_add_buffer(Graph *graph, const char *name, Bytes size, Role role, Position position);
BufferId graph_add_alias(Graph *graph, const char *name, Bytes size, BufferId target, Bytes offset,
                         Position position);

/* Gives each of the op's parts `size` bytes; set `parts` first. */
BufferId graph_add_scratch(Graph *graph, OpId op, Bytes size);
BufferId graph_add_scratch_range(Graph *graph, OpId op, Bytes offset, Bytes size,
                                 Position position);

extern const char *const ROLE_NAMES[ROLE_SCRATCH + 1];

static inline const Buffer *graph_root(const Graph *graph, BufferId buffer) {
    return &graph->buffers.items[graph->buffers.items[buffer].root];
}

static inline bool graph_is_pooled(const Graph *graph, BufferId buffer) {
    return graph_root(graph, buffer)->pools.count > 0;
}

/* A state buffer of no bytes stands for a peripheral: its users are ordered as if it had one. */
static inline bool graph_is_token(const Graph *graph, BufferId buffer) {
    const Buffer *root = graph_root(graph, buffer);
    return root->role == ROLE_STATE && root->size == 0;
}

/* Its bytes mean something before the first op. */
static inline bool role_is_initial(Role role) {
    return role == ROLE_INPUT || role == ROLE_INOUT || role == ROLE_CONST || role == ROLE_STATE;
}

/* Its bytes count as read after the last op. */
static inline bool role_is_final(Role role) {
    return role == ROLE_OUTPUT || role == ROLE_INOUT || role == ROLE_STATE;
}

/* The bytes that it keeps from others: its size, which a root's own `align` rounds up. */
Bytes graph_footprint(const Graph *graph, BufferId buffer);

/* The share of the op's cycles that one part takes; the shares add up exactly. */
static inline Cycles op_part_cycles(const Op *op, uint32_t part) {
    return op->cycles / op->parts + (part < op->cycles % op->parts);
}

Cycles spill_cycles(const Spill *spill, Bytes size);

#endif
