/* The exact search for an order within a memory limit.
 *
 * It walks the given order, and where that passes the limit it searches the sets of finished tasks
 * in a window around the place. The window doubles until an order is found or it is the whole
 * graph, so the result stays close to what was given and a failure is a proof. */
#ifndef SCHEDC_PLAN_ORDER_REPAIR_H
#define SCHEDC_PLAN_ORDER_REPAIR_H

#include "plan/order/ledger.h"

typedef enum { REPAIR_DONE, REPAIR_IMPOSSIBLE, REPAIR_BUDGET_SPENT } RepairOutcome;

/* Whatever the outcome, the order stays legal and what was changed is within the limit. */
RepairOutcome order_repair(const Net *net, const Accounts *accounts, TaskId *order, Load limit,
                           Budget *budget);

#endif
