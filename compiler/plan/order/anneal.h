/* Local search for a fast schedule within a memory limit.
 *
 * It sweeps along an order and tries small changes where it stands. A change is replayed only until
 * the same tasks are running, equally far along, as without it; the rest of the schedule then just
 * moves. So a trial costs the same in a large graph as in a small one. */
#ifndef SCHEDC_PLAN_ORDER_ANNEAL_H
#define SCHEDC_PLAN_ORDER_ANNEAL_H

#include "plan/order/ledger.h"

typedef struct {
    const Net *net;
    const Accounts *accounts;
    Load limit;
    Cycles goal; /* it stops at this makespan */
    uint64_t seed;
} Annealing;

/* Replaces `best`, which is within the limit, with any faster schedule that it finds. */
void anneal(const Annealing *annealing, Schedule *best, Budget *budget);

#endif
