/* The spill search: an order, addresses and spills for a graph that overflows its pools. */
#ifndef SCHEDC_PLAN_SPILL_SPILL_H
#define SCHEDC_PLAN_SPILL_SPILL_H

#include "base/diag.h"
#include "model/flow.h"

static inline bool graph_can_spill(const Graph *graph) {
    for (PoolId pool = 0; pool < graph->pools.count; pool++) {
        if (graph->pools.items[pool].spill.to != NO_ID) {
            return true;
        }
    }
    return false;
}

/* A plan that has been through plan_finish, or NULL after an error. With `order_only` it spills
 * nothing and has the least peak found, whatever the capacities. */
Plan *plan_spill(const Flow *flow, const Options *options, Diag *diag);

#endif
