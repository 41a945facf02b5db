/* Local search for a low peak, for graphs too wide for the exact search. It anneals the order
 * against a steep function of the live bytes at each place, so that it works on all the high ground
 * and not on the summit alone. */
#ifndef SCHEDC_PLAN_ORDER_SMOOTH_H
#define SCHEDC_PLAN_ORDER_SMOOTH_H

#include "plan/order/ledger.h"

/* Replaces the order if it finds one whose peaks add up to less, or pass `limit` by less. */
void order_smooth(const Net *net, const Accounts *accounts, TaskId *order, Load limit,
                  uint64_t steps, uint64_t seed);

#endif
