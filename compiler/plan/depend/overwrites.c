#include "plan/depend/overwrites.h"

#include "base/arith.h"

/* One operand of an op, as bytes of a group. */
typedef struct {
    uint32_t touch;
    Slot slot;
    Bytes size, footprint;
} Extent;

static Extent extent_of_touch(const Flow *flow, OpId op, uint32_t touch) {
    BufferId buffer = flow->graph->ops.items[op].touches.items[touch].buffer;
    return (Extent){touch, flow->slots[flow->first_slot[op] + touch],
                    flow->graph->buffers.items[buffer].size, graph_footprint(flow->graph, buffer)};
}

static bool extent_meets(Extent extent, GroupId group, Bytes offset, Bytes size) {
    return extent.slot.group == group && extent.slot.offset < offset + size &&
           offset < extent.slot.offset + extent.footprint;
}

/* False unless the op uses the buffer in just that way, in a pool, apart from its other operands.
 */
static bool find_lone_operand(const Flow *flow, OpId op, BufferId buffer, Access access,
                              Extent *extent) {
    const Op *entry = &flow->graph->ops.items[op];
    uint32_t touch = 0;
    while (touch < entry->touches.count && entry->touches.items[touch].buffer != buffer) {
        touch++;
    }
    if (touch == entry->touches.count || entry->touches.items[touch].access != access) {
        return false;
    }
    *extent = extent_of_touch(flow, op, touch);
    for (uint32_t other = 0; other < entry->touches.count; other++) {
        Extent second = extent_of_touch(flow, op, other);
        if (other != touch &&
            extent_meets(*extent, second.slot.group, second.slot.offset, second.footprint)) {
            return false;
        }
    }
    return extent->slot.group != NO_ID && extent->size > 0;
}

static IdVec values_under(Region *region, const Flow *flow, TaskId task, Extent extent) {
    IdVec values = {0};
    for (uint32_t i = flow->first_task_value[task]; i < flow->first_task_value[task + 1]; i++) {
        const Value *value = &flow->values.items[flow->task_values[i]];
        if (extent_meets(extent, value->group, value->offset, value->size)) {
            VEC_PUSH(region, &values, flow->task_values[i]);
        }
    }
    return values;
}

/* Some order could have the op make every written value and be the last to use every read one. */
static bool can_pass_on(const Flow *flow, const Overwrite *overwrite, const OpId *claimed_by) {
    for (uint32_t i = 0; i < overwrite->read.count; i++) {
        ValueId value = overwrite->read.items[i];
        if (flow->values.items[value].to_end || claimed_by[value] == overwrite->op) {
            return false;
        }
    }
    for (uint32_t i = 0; i < overwrite->written.count; i++) {
        const Value *value = &flow->values.items[overwrite->written.items[i]];
        if (value->from_start || value->solid ||
            claimed_by[overwrite->written.items[i]] == overwrite->op ||
            flow->users.items[value->first_user] != flow->first_task[overwrite->op]) {
            return false;
        }
    }
    return overwrite->read.count > 0 && overwrite->written.count > 0;
}

/* Another operand may lie in a value that a read slice only shares with it. */
static bool shares_a_value(const Flow *flow, const Overwrite *overwrite, uint32_t read_touch) {
    for (uint32_t touch = 0; touch < flow->graph->ops.items[overwrite->op].touches.count; touch++) {
        Extent other = extent_of_touch(flow, overwrite->op, touch);
        for (uint32_t i = 0; touch != read_touch && i < overwrite->read.count; i++) {
            const Value *value = &flow->values.items[overwrite->read.items[i]];
            if (extent_meets(other, value->group, value->offset, value->size)) {
                return true;
            }
        }
    }
    return false;
}

static bool is_usable(const Flow *flow, const Overwrite *overwrite, Extent read, Extent written) {
    GroupId from = read.slot.group;
    GroupId to = written.slot.group;
    bool both_pinned = flow->groups.items[from].pinned && flow->groups.items[to].pinned;
    if (from == to || both_pinned || shares_a_value(flow, overwrite, read.touch)) {
        return false;
    }
    IdVec from_pools = group_pools(flow, from);
    IdVec to_pools = group_pools(flow, to);
    for (uint32_t i = 0; i < min_u32(from_pools.count, to_pools.count); i++) {
        if (from_pools.items[i] != to_pools.items[i]) {
            return false;
        }
    }
    for (uint32_t i = 0; i < overwrite->written.count; i++) {
        const Value *value = &flow->values.items[overwrite->written.items[i]];
        if (value->offset < written.slot.offset ||
            value->offset + value->size > written.slot.offset + read.footprint) {
            return false;
        }
    }
    return true;
}

static bool find_overwrite(Region *region, const Flow *flow, InPlace pair, const OpId *claimed_by,
                           Overwrite *overwrite) {
    OpId op = overwrite->op;
    Role role = flow->graph->buffers.items[pair.read].role;
    Extent read;
    Extent written;
    if ((role != ROLE_TEMP && role != ROLE_INPUT) ||
        !find_lone_operand(flow, op, pair.read, ACCESS_READ, &read) ||
        !find_lone_operand(flow, op, pair.written, ACCESS_WRITE, &written) ||
        written.size > read.size ||
        (flow->graph->ops.items[op].parts > 1 && written.size != read.size)) {
        return false;
    }
    overwrite->read_slot = read.slot;
    overwrite->written_slot = written.slot;
    overwrite->read = values_under(region, flow, flow->first_task[op], read);
    overwrite->written = values_under(region, flow, flow->first_task[op], written);
    overwrite->usable = is_usable(flow, overwrite, read, written);
    return can_pass_on(flow, overwrite, claimed_by);
}

static void claim(OpId *claimed_by, IdVec values, OpId op) {
    for (uint32_t i = 0; i < values.count; i++) {
        claimed_by[values.items[i]] = op;
    }
}

OverwriteVec find_overwrites(Region *region, const Flow *flow) {
    OverwriteVec overwrites = {0};
    OpId *claimed_by = region_no_ids(region, flow->values.count);
    for (OpId op = 0; op < flow->graph->ops.count; op++) {
        const Op *entry = &flow->graph->ops.items[op];
        for (uint32_t i = 0; i < entry->in_place.count; i++) {
            Overwrite overwrite = {.op = op};
            if (find_overwrite(region, flow, entry->in_place.items[i], claimed_by, &overwrite)) {
                claim(claimed_by, overwrite.read, op);
                claim(claimed_by, overwrite.written, op);
                VEC_PUSH(region, &overwrites, overwrite);
            }
        }
    }
    return overwrites;
}
