/* List scheduling in time order: whenever a lane is free, it takes the best task that is ready.
 * It is the only scheduler that follows `priority` to the letter, and takes n log n time. */
#ifndef SCHEDC_PLAN_ORDER_DISPATCH_H
#define SCHEDC_PLAN_ORDER_DISPATCH_H

#include "plan/order/reserve.h"

/* Among ready tasks of equal priority, the earlier in `preference` goes first; it lists every
 * task, in any order. `guard` may be NULL. */
Schedule dispatch(Region *region, const Net *net, const TaskId *preference,
                  const MemoryGuard *guard);

/* A schedule, or how far one got before it could no longer end by its goal. */
typedef struct {
    Schedule schedule; /* its makespan is UNLIMITED if it was given up */
    uint32_t started_count;
} Attempt;

Attempt dispatch_by(Region *region, const Net *net, const TaskId *preference,
                    const MemoryGuard *guard, Cycles goal);

#endif
