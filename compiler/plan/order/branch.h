/* The exact search for the least makespan: branch and bound over the task that starts next.
 * Memory, `priority` and handovers are not considered. */
#ifndef SCHEDC_PLAN_ORDER_BRANCH_H
#define SCHEDC_PLAN_ORDER_BRANCH_H

#include "plan/order/net.h"

/* Replaces `best` with any faster schedule that it finds. True if it proves that `best` is then the
 * fastest, as it is when it meets `bound`. It searches forwards in time, then backwards. */
bool search_branches(const Net *net, Schedule *best, Cycles bound, uint64_t steps);

#endif
