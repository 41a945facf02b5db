/* The order in which tasks, run one at a time, keep the fewest bytes live. */
#ifndef SCHEDC_PLAN_ORDER_LEAN_H
#define SCHEDC_PLAN_ORDER_LEAN_H

#include "plan/order/ledger.h"

typedef struct {
    const Net *net;
    const Accounts *accounts;
    Load floor; /* known bounds on the peaks, at which the search stops */
    Load limit; /* peaks within this matter more than their sum */
    uint64_t steps;
} LeanRequest;

typedef struct {
    TaskId *order;
    Load peak;
    Load floor; /* the request's, raised by what the search proved */
} LeanOrder;

/* Keeps the listed order unless it finds a lower one. */
LeanOrder find_lean_order(Region *region, const LeanRequest *request);

#endif
