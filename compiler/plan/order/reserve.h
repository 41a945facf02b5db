/* Tells a list scheduler which tasks memory allows it to start. */
#ifndef SCHEDC_PLAN_ORDER_RESERVE_H
#define SCHEDC_PLAN_ORDER_RESERVE_H

#include "base/heights.h"
#include "plan/order/ledger.h"

/* Keeps live bytes within a limit. A task may jump the queue only if the rest could still finish in
 * `safe_order`, whose own peak is within the limit, so the schedule never gets stuck. */
typedef struct {
    const Accounts *accounts;
    Load limit;
    const TaskId *safe_order;
    uint32_t reach; /* how many places of `safe_order` a task may jump; 0 for any number */
} MemoryGuard;

/* What the tasks not yet started would need, were they run one at a time in the safe order. */
typedef struct {
    const MemoryGuard *guard;
    Ledger ledger;
    Heights needs[ACCOUNT_LIMIT];
    const uint32_t *place;  /* by task, in the safe order */
    uint32_t *opens;        /* by value: the place of its first user */
    uint32_t *closes;       /* and the one after its last */
    uint32_t *users_left;   /* that have not started */
    uint32_t first_waiting; /* place */
} Reserve;

Reserve *reserve_new(Region *region, const Net *net, const MemoryGuard *guard);

bool reserve_admits(Reserve *reserve, TaskId task);

/* The scheduler then moves `first_waiting` on, and ends the task in the ledger when it is due. */
void reserve_start(Reserve *reserve, TaskId task);

static inline bool reserve_reaches(const Reserve *reserve, uint64_t place) {
    return reserve->guard->reach == 0 || place - reserve->first_waiting < reserve->guard->reach;
}

#endif
