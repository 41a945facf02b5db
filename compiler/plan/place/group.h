/* Questions about a Flow's groups. */
#ifndef SCHEDC_PLAN_PLACE_GROUP_H
#define SCHEDC_PLAN_PLACE_GROUP_H

#include "base/arith.h"
#include "model/flow.h"

/* The pools that a group accepts, best first. */
static inline IdVec group_pools(const Flow *flow, GroupId group) {
    return flow->graph->buffers.items[flow->groups.items[group].root].pools;
}

/* From its origin to the end of its highest value. */
static inline Bytes group_extent(const Flow *flow, GroupId id) {
    const Group *group = &flow->groups.items[id];
    Bytes extent = 0;
    for (uint32_t i = 0; i < group->value_count; i++) {
        const Value *value = &flow->values.items[group->first_value + i];
        extent = max_u64(extent, value->offset + value->size);
    }
    return extent;
}

/* Where a slot's byte is, with each group at its origin. */
static inline Address slot_address(Slot slot, const Address *origins) {
    return slot.group == NO_ID
               ? (Address){NO_ID, slot.offset}
               : (Address){origins[slot.group].pool, origins[slot.group].offset + slot.offset};
}

/* One op's pinned operands may overlap. This gives no more than the bytes of a pinned value that
 * the task's other values, with ids under `below`, leave to it. */
Bytes pinned_bytes_apart(const Flow *flow, TaskId task, ValueId id, ValueId below);

#endif
