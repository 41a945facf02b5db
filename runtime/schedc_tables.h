/* The format of generated tables, and of the state that a run changes. Valid C99 and C++. */
#ifndef SCHEDC_TABLES_H
#define SCHEDC_TABLES_H

#include "schedc.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Generated files stop the build unless they were written for this format. */
#define SCHEDC_FORMAT 2

typedef struct OpMetadata OpMetadata;
typedef struct RuntimeState RuntimeState;
typedef struct SchedcTeam SchedcTeam;

/* An index into a schedule's rows, which stand in a legal serial order. */
typedef uint32_t SchedcStep;

#define SCHEDC_STEP_LIMIT 0x3fffffff
#define SCHEDC_END 0xffffffffu     /* ends a list of steps */
#define SCHEDC_BARRIER 0xfffffffeu /* stands between two levels */

/* An address: an offset from a pool or from a caller's buffer. Pools are numbered first. */
typedef struct {
    uint32_t base;
    size_t offset;
} SchedcPlace;

typedef struct {
    SchedcPlace place;
    size_t size;
} SchedcExtent;

typedef int32_t (*SchedcCall)(RuntimeState *state, const OpMetadata *op);

/* One step: a call, a part of one, a copy, or a join. */
struct OpMetadata {
    const char *name;
    SchedcCall call;
    const void *args; /* of the type that `call` expects */

    /* Dataflow. An async predecessor arrives twice: when its kernel returns, and when it ends. */
    const SchedcStep *successors; /* best rank first; NULL for none */
    uint32_t arrivals;
    SchedcStep then; /* in place of `successors`: the only one, which waits for no other; or 0 */

    uint32_t token; /* of an async step, counted from 1; else 0 */
};

/* A buffer that the caller owns. */
typedef struct {
    const char *name;
    size_t size;
    size_t align;
    uint8_t written; /* never when it is empty */
} SchedcBuffer;

/* An entry of a lane. `action` is one of these, or else the lane on which to wait for `step`. */
#define SCHEDC_RUN 0xfffffffcu
#define SCHEDC_POST 0xfffffffdu  /* run it, then tell the other lanes */
#define SCHEDC_AWAIT 0xfffffffeu /* wait for schedc_complete */

typedef struct {
    uint32_t action; /* SCHEDC_END in the last */
    SchedcStep step;
} SchedcLaneEntry;

/* A lane's progress and its place in its list, each on a cache line of its own. */
#define SCHEDC_LANE_WORDS (2 * SCHEDC_LINE / 4)

/* Entry i holds the step of rank i, and the rank of step i. */
typedef struct {
    SchedcStep step;
    uint32_t rank;
} SchedcRank;

/* How workers share a run. ORDERED is dataflow for schedules with priorities or async ops. */
#define SCHEDC_DATAFLOW 1u
#define SCHEDC_ORDERED 2u
#define SCHEDC_LEVELS 4u
#define SCHEDC_LANES 8u

typedef struct SchedcAsync SchedcAsync;
extern const SchedcAsync schedc_async;

typedef struct {
    const char *name;
    const OpMetadata *ops;
    uint32_t step_count;
    uint32_t rounds; /* how many times a run goes through the rows; at least 1 */
    uint8_t engine;
    uint8_t is_chain;      /* no two steps can run together */
    uint8_t wide_counters; /* ordered: some step has more arrivals than 16 bits can count */

    uint32_t pool_count, buffer_count;
    const SchedcBuffer *buffers;
    /* Returns a written buffer that overlaps another, or NULL. */
    const SchedcBuffer *(*find_overlap)(RuntimeState *state);

    /* Where an instance's arrays are, from its RuntimeState. The bases follow that directly. */
    size_t words_at, tokens_at, sorted_at;

    /* Dataflow lists the steps that wait for nothing; levels lists every step, with barriers. */
    const SchedcStep *order;
    uint32_t goal; /* the arrivals that end a run: of steps with no successor, or of all levels */
    const SchedcRank *ranks; /* NULL: rows are ranked as they stand */
    const SchedcLaneEntry *const *lanes;
    uint32_t lane_count;

    /* Takes the place of the plain loop over the rows; else NULL. */
    int32_t (*run_serially)(RuntimeState *state);

    uint32_t token_count;
    const SchedcAsync *async; /* NULL without tokens, so that its code is not linked */
    void (*trace_completion)(RuntimeState *state, const OpMetadata *op);
} StaticSchedule;

/* A failure as the worker or token that met it holds it, until the run ends. */
typedef struct {
    const OpMetadata *op;
    int32_t status;
} SchedcFault;

typedef struct SchedcToken SchedcToken;
struct SchedcToken {
    RuntimeState *state;
    SchedcFault fault;
    SchedcToken *next; /* among those that a serial run has started */
    SchedcStep due;    /* the first step of that run to need it */
    uint32_t phase;
};

/* The start of an instance, and zero before its first run. */
struct RuntimeState {
    const StaticSchedule *schedule;
    uint32_t lap;            /* lanes: what their progress is counted from */
    uint8_t accepted;        /* the bases hold caller's buffers that passed their checks */
    uint8_t is_reset;        /* its state buffers are known to have been zeroed */
    const void *inspection;  /* SCHEDC_CHECK: of the running step */
    SchedcTeam *team;        /* NULL in a serial run */
    const SchedcFault *stop; /* once set, no kernel starts */
    SchedcFailure failure;
};

typedef struct {
    void *bytes; /* the static instance's; NULL when the program supplies the pool */
    size_t at;   /* in any other instance */
    size_t size, align;
} SchedcPool;

/* Where a schedule's instances keep what a run changes. */
typedef struct {
    const StaticSchedule *schedule;
    RuntimeState *state; /* the static instance's */
    size_t control_size; /* of all but the pools */
    const SchedcPool *pools;
    const SchedcExtent *states; /* the state buffers */
    uint32_t state_count;
    void (*first_use)(const SchedcRequest *request); /* schedc_first_use, or NULL if not needed */
} SchedcMemory;

struct SchedcRequest {
    const StaticSchedule *schedule;
    RuntimeState *state;
    const SchedcMemory *memory;
    void *instance; /* NULL for the static one */
    const void *io; /* a pointer for each of the schedule's buffers */
};

int32_t schedc_run(SchedcWorkers *workers, const SchedcRequest *request);
int32_t schedc_run_async_serially(RuntimeState *state);

/* The first compares every pair. The second sorts, using the array at `sorted_at`. */
const SchedcBuffer *schedc_overlap_among_few(RuntimeState *state);
const SchedcBuffer *schedc_overlap_among_many(RuntimeState *state);

/* Generated code includes no C library header, whose names could be those of kernels. */
void schedc_copy(void *to, const void *from, size_t size);

/* What the generated functions call. A NULL instance is the static one. */
void schedc_reset(const SchedcMemory *memory, void *instance);
void *schedc_pool_address(const SchedcMemory *memory, void *instance, uint32_t pool, size_t offset);
int32_t schedc_set_pool(const SchedcMemory *memory, void *instance, uint32_t pool, void *bytes,
                        size_t size);

/* Zeroes the static instance's state, once. Start-up code does so only in sections that it knows.
 */
void schedc_first_use(const SchedcRequest *request);

static inline RuntimeState *schedc_state_of(const SchedcMemory *memory, void *instance) {
    return instance ? (RuntimeState *)instance : memory->state;
}

static inline int32_t schedc_run_instance(const SchedcMemory *memory, void *instance,
                                          SchedcWorkers *workers, const void *io) {
    const SchedcRequest request = {memory->schedule, schedc_state_of(memory, instance), memory,
                                   instance, io};
    return schedc_run(workers, &request);
}

static inline uintptr_t *schedc_bases(RuntimeState *state) {
    return (uintptr_t *)(void *)(state + 1);
}

/* Summed as integers, because the base of pinned scratch can lie before its pool. */
static inline void *schedc_address(RuntimeState *state, SchedcPlace place) {
    return (void *)(schedc_bases(state)[place.base] + place.offset);
}

static inline SchedcToken *schedc_token(RuntimeState *state, const OpMetadata *op) {
    return (SchedcToken *)((uintptr_t)state + state->schedule->tokens_at) + (op->token - 1);
}

#ifdef __cplusplus
}
#endif

#if defined(__GNUC__)
#define SCHEDC_ALIGNED(bytes) __attribute__((aligned(bytes)))
#else
#define SCHEDC_ALIGNED(bytes) _Alignas(bytes)
#endif

/* Keeps words that workers write off the cache lines of their neighbours. */
#if SCHEDC_LINE > 4
#define SCHEDC_GAP(name) unsigned char name[SCHEDC_LINE];
#else
#define SCHEDC_GAP(name)
#endif

/* Spare bytes after a pool, in which SCHEDC_CHECK sees an overrun. */
#ifdef SCHEDC_CHECK
#define SCHEDC_POOL_GUARD 64
#else
#define SCHEDC_POOL_GUARD 0
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared. */
#define SCHEDC_POOL(name, size, align)                                                             \
    SCHEDC_ALIGNED(align) unsigned char name[(size_t)((size) ? (size) : 1) + SCHEDC_POOL_GUARD]
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
