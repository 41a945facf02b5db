/* Refuses what no order and no spill could fit, and places the tiles that are there at first. */
#ifndef SCHEDC_PLAN_SPILL_FIT_H
#define SCHEDC_PLAN_SPILL_FIT_H

#include "base/diag.h"
#include "plan/spill/problem.h"

/* Gives an address to the tiles that need one before the search. False after errors: something
 * that no order and no spill could fit. */
bool check_fit(Region *region, Problem *problem, Diag *diag);

/* Says that no plan was found because of the node's operands in this pool. */
void report_no_room(const Problem *problem, NodeId node, PoolId id, Diag *diag);

#endif
