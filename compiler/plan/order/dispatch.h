/* List scheduling in time order: whenever a lane is free, it takes the best task that is ready.
 * It is the only scheduler that follows `priority` to the letter, and takes n log n time. */
#ifndef SCHEDC_PLAN_ORDER_DISPATCH_H
#define SCHEDC_PLAN_ORDER_DISPATCH_H

#include "plan/order/ledger.h"

/* Keeps live bytes within a limit. A task may jump the queue only if the rest could still finish in
 * `safe_order`, whose own peak is within the limit, so the schedule never gets stuck. */
typedef struct {
    const Accounts *accounts;
    Load limit;
    const TaskId *safe_order;
    uint32_t reach; /* how many places of `safe_order` a task may jump; 0 for any number */
} MemoryGuard;

/* Among ready tasks of equal priority, the earlier in `preference` goes first; it lists every
 * task, in any order. `guard` may be NULL. */
Schedule dispatch(Region *region, const Net *net, const TaskId *preference,
                  const MemoryGuard *guard);

#endif
