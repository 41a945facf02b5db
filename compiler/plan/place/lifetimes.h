/* When each value is live, counted in places of a schedule's order.
 *
 * Two values may share bytes when their lifetimes do not meet; plan_finish then orders the users of
 * one before those of the other. Longer lifetimes therefore cost memory and keep parallelism. */
#ifndef SCHEDC_PLAN_PLACE_LIFETIMES_H
#define SCHEDC_PLAN_PLACE_LIFETIMES_H

#include "model/flow.h"

/* How soon a task's bytes may pass to another task. */
typedef enum {
    REUSE_IN_ORDER,       /* to any later one: the least memory, and it may have to wait */
    REUSE_IN_TIME,        /* to one that starts after it ends */
    REUSE_AFTER_HANDOVER, /* likewise, but another worker must also have had time to hear of it */
    REUSE_BY_START,       /* to one that starts later than it does */
    REUSE_NEVER,
} Reuse;

/* From `lower` up to, but not including, `upper`. */
typedef struct {
    uint32_t lower, upper;
} Life;

typedef struct {
    const Life *tasks;  /* `lower` is the task's own place */
    const Life *values; /* within 0 to `length` */
    uint32_t length;
} Lifetimes;

Lifetimes lifetimes_of_schedule(Region *region, const Flow *flow, const Schedule *schedule,
                                Reuse reuse);

static inline bool lives_meet(Life left, Life right) {
    return left.lower < right.upper && right.lower < left.upper;
}

#endif
