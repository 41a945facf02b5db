/* What a draft costs, and which of two costs a goal prefers. */
#ifndef SCHEDC_PLAN_SPILL_COST_H
#define SCHEDC_PLAN_SPILL_COST_H

#include "base/arith.h"
#include "model/options.h"

typedef struct {
    uint32_t faults; /* what no plan may do, such as spilling from a pool that cannot */
    Cycles lateness; /* of all nodes together */
    Bytes bytes;     /* traffic so far, with each return paid on leaving; or the peak of an order */
    Bytes debt;      /* for the tiles still there that the draft was going to spill anyway */
    Cycles cycles;
    double pressure; /* grows with how often, and how far, the window overfills its caches */
    double pace;     /* a smoother measure of the time taken, or of the memory held */
} Cost;

#define COST_REJECTED ((Cost){.faults = UINT32_MAX})

static inline bool cost_is_rejected(Cost cost) {
    return cost.faults == UINT32_MAX;
}

/* Until a draft is sound, no traffic is too much to pay for mending it. */
static inline bool cost_is_sound(Cost cost) {
    return cost.faults == 0 && cost.lateness == 0;
}

typedef struct {
    Objective objective;
    Bytes most_bytes;   /* the traffic that OBJECTIVE_TIME may use */
    Bytes enough_bytes; /* the search stops at these */
    Cycles enough_cycles;
} Goal;

/* The cost's bytes, or what the goal allows if that is more: to use less gains nothing. */
static inline Bytes charged_bytes(const Goal *goal, Cost cost) {
    return max_u64(cost.bytes, goal->objective == OBJECTIVE_TIME ? goal->most_bytes : 0);
}

static inline bool cost_is_better(const Goal *goal, Cost one, Cost other) {
    if (one.faults != other.faults) {
        return one.faults < other.faults;
    }
    if (one.lateness != other.lateness) {
        return one.lateness < other.lateness;
    }
    if (charged_bytes(goal, one) != charged_bytes(goal, other)) {
        return one.bytes < other.bytes;
    }
    return one.cycles != other.cycles ? one.cycles < other.cycles : one.bytes < other.bytes;
}

#endif
