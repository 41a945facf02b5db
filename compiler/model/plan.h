/* The Plan: the steps that carry out a Graph, where their bytes are, and what each waits for.
 * Every output is printed from a Plan and its Graph.
 *
 * A planner fills in the part marked "chosen"; plan/finish.h derives the rest. */
#ifndef SCHEDC_MODEL_PLAN_H
#define SCHEDC_MODEL_PLAN_H

#include "model/dag.h"
#include "model/options.h"

/* Lanes below `options.workers` are workers; unit u is lane `options.workers + u`. */
typedef uint32_t LaneId;

typedef enum {
    STEP_CALL,      /* an op, or one part of it */
    STEP_JOIN,      /* does nothing; keeps k steps before k others at 2k edges */
    STEP_SPILL_OUT, /* copies operand 0, which it vacates, to operand 1 */
    STEP_SPILL_IN,  /* copies operand 0 back to operand 1 */
    STEP_DROP,      /* vacates operand 0 with no copy, because its bytes can be had again */
    STEP_RELOAD,    /* calls a reloadable op again, at new addresses */
} StepKind;

extern const char *const STEP_KIND_NAMES[STEP_RELOAD + 1];

typedef struct {
    PoolId pool;  /* NO_ID: the caller's memory */
    Bytes offset; /* in the pool, or in the caller's root buffer */
} Address;

/* A whole buffer, as one step sees it. To vacate bytes counts as an update. */
typedef struct {
    BufferId buffer;
    Access access;
    Address address;
} Operand;

typedef struct {
    StepKind kind;
    OpId op;       /* of a call or a reload, else NO_ID */
    uint32_t part; /* an op's parts come in rising order, not always side by side */

    /* In `Plan.operands`. A call's or a reload's follow the op's `touches`, and parts share them.
     */
    uint32_t first_operand, operand_count;

    LaneId lane; /* NO_ID for a join. A lane runs its steps in plan order */
    Cycles cycles;

    uint32_t depth; /* from 1. A join has that of its deepest predecessor */
    uint32_t epoch; /* 0 without a timeline */
    Cycles start;   /* from the start of the epoch */
} Step;

/* Bytes that hold one value from step `first` to step `last`, both included. */
typedef struct {
    BufferId buffer; /* a name that covers them */
    Address address;
    Bytes size;
    StepId first; /* NO_ID: from before the run */
    StepId last;  /* NO_ID: until after it */
} Placement;

typedef struct {
    Bytes size;
    Bytes align;       /* that the pool's first byte needs */
    Bytes peak;        /* the most bytes live at once in this plan */
    Bytes lower_bound; /* of `size` */
    bool proved_least;
} PoolUse;

typedef struct TimelinePlan TimelinePlan; /* model/timeline.h */
typedef struct LanePlan LanePlan;         /* model/lanes.h */

typedef struct {
    Region *region; /* owns everything here but the graph */
    const Graph *graph;
    Options options;

    /* Chosen. */
    VEC(Step) steps; /* in a legal serial order. A planner lists no joins and sets no depths */
    VEC(Operand) operands;
    VEC(Placement) placements;
    Address *homes; /* each buffer's first address; `pool` is NO_ID when it has none in a pool */
    PoolUse *pools;
    bool fixed_times; /* `epoch`, `start` and `makespan` are chosen too, not derived */
    Cycles makespan_lower_bound;
    Bytes traffic, traffic_lower_bound;
    const TimelinePlan *timeline; /* or NULL */

    /* Derived. */
    Dag dag; /* what the tables enforce */
    uint32_t max_depth;
    Cycles makespan;

    /* Derived for the plan that is kept. `links` is `dag` with no joins, and each op at its first
     * part. Past LINK_LIMIT edges, `links_complete` is false and those through joins are left out.
     */
    Dag links;
    bool links_complete;
    const LanePlan *lanes; /* NULL unless the mode is lanes */
} Plan;

enum { LINK_LIMIT = 100000 };

/* An empty plan in a region of its own, so that a search can drop it with plan_free. */
Plan *plan_new(const Graph *graph, const Options *options);
void plan_free(Plan *plan);

static inline Cycles step_end(const Step *step) {
    return step->start + step->cycles;
}

static inline const Operand *step_operands(const Plan *plan, const Step *step) {
    return plan->operands.items ? plan->operands.items + step->first_operand : NULL;
}

/* The buffer that a spill, drop or reload moves. */
static inline BufferId step_moved_buffer(const Plan *plan, const Step *step) {
    return step->kind == STEP_RELOAD ? plan->graph->ops.items[step->op].writes.items[0]
                                     : plan->operands.items[step->first_operand].buffer;
}

static inline uint32_t plan_lane_count(const Plan *plan) {
    return plan->options.workers + plan->graph->units.count;
}

static inline bool lane_is_unit(const Plan *plan, LaneId lane) {
    return lane != NO_ID && lane >= plan->options.workers;
}

/* `worker0`, or the unit's name. */
const char *plan_lane_name(Region *region, const Plan *plan, LaneId lane);

/* A name for each step: the op's for a call, whatever its part; else `<buffer>.spill_out<n>` and
 * the like, counted for each buffer, or `join<n>`. */
const char **plan_step_names(Region *region, const Plan *plan);

#endif
