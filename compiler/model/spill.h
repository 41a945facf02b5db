/* What the planner and the report both ask of pools that spill. */
#ifndef SCHEDC_MODEL_SPILL_H
#define SCHEDC_MODEL_SPILL_H

#include "model/plan.h"

static inline bool graph_can_spill(const Graph *graph) {
    for (PoolId pool = 0; pool < graph->pools.count; pool++) {
        if (graph->pools.items[pool].spill.to != NO_ID) {
            return true;
        }
    }
    return false;
}

/* The most bytes placed at once in all pools together, leaving out those that receive spills and
 * the contest's L0 caches. Unless it is NULL, `uses` gets each pool's own `peak`. */
Bytes plan_measure_peaks(const Plan *plan, PoolUse *uses);

#endif
