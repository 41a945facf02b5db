/* Quick orders that keep few bytes live, from which the searches start. */
#ifndef SCHEDC_PLAN_ORDER_SEEDS_H
#define SCHEDC_PLAN_ORDER_SEEDS_H

#include "base/random.h"
#include "plan/order/ledger.h"

/* Makes each result just before it is needed, the input that is hardest to make first, as one does
 * for the registers of an expression. With `random`, the inputs come in any order. */
TaskId *order_on_demand(Region *region, const Net *net, const Accounts *accounts, Random *random);

/* The same order, but a task that leaves no more live than it found runs as soon as it can. */
TaskId *order_hastened(Region *region, const Net *net, const Accounts *accounts,
                       const TaskId *order);

#endif
