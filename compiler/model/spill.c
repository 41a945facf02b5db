#include "model/spill.h"

#include "base/arith.h"
#include "base/sort.h"
#include "model/npu.h"

/* Each placement twice, by time: an even key starts it and an odd one ends it. */
static Keyed *list_changes(Region *region, const Plan *plan) {
    size_t count = plan->placements.count;
    Keyed *changes = NEW_ARRAY(region, Keyed, 2 * count);
    for (uint32_t i = 0; i < count; i++) {
        const Placement *placement = &plan->placements.items[i];
        changes[i] = (Keyed){placement->first == NO_ID ? 0 : 2 * (uint64_t)placement->first, i};
        changes[count + i] = (Keyed){2 * (uint64_t)placement->last + 1, i};
    }
    sort_keyed(changes, 2 * count);
    return changes;
}

Bytes plan_measure_peaks(const Plan *plan, PoolUse *uses) {
    const Graph *graph = plan->graph;
    Region *scratch = region_new();
    bool *is_left_out = NEW_ARRAY(scratch, bool, graph->pools.count);
    for (PoolId pool = 0; pool < graph->pools.count; pool++) {
        is_left_out[pool] |= npu_pool_is_single(graph, pool);
        if (graph->pools.items[pool].spill.to != NO_ID) {
            is_left_out[graph->pools.items[pool].spill.to] = true;
        }
    }
    const Keyed *changes = list_changes(scratch, plan);
    Bytes *live = NEW_ARRAY(scratch, Bytes, graph->pools.count), together = 0, peak = 0;
    for (size_t i = 0; i < 2 * (size_t)plan->placements.count; i++) {
        const Placement *placement = &plan->placements.items[changes[i].id];
        PoolId pool = placement->address.pool;
        Bytes change = changes[i].key % 2 ? 0 - placement->size : placement->size;
        live[pool] += change;
        together += is_left_out[pool] ? 0 : change;
        peak = max_u64(peak, together);
        if (uses) {
            uses[pool].peak = max_u64(uses[pool].peak, live[pool]);
        }
    }
    region_free(scratch);
    return peak;
}
