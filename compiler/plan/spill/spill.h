/* The spill search: an order, addresses and spills for a graph that overflows its pools. */
#ifndef SCHEDC_PLAN_SPILL_SPILL_H
#define SCHEDC_PLAN_SPILL_SPILL_H

#include "base/diag.h"
#include "model/flow.h"
#include "model/spill.h"

/* A plan that has been through plan_finish, or NULL after an error. With `order_only` it spills
 * nothing and has the least peak found, whatever the capacities. */
Plan *plan_spill(const Flow *flow, const Options *options, Diag *diag);

#endif
