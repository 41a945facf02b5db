#include "plan/depend/overwrites.h"

#include "base/arith.h"
#include "base/sort.h"

/* One operand of an op that has bytes in a pool. */
typedef struct {
    Touch touch;
    Slot slot;
    Bytes size, end;                  /* `end` is in the group, and counts padding */
    Bytes others_below, others_above; /* the end and the start of the nearest other operands */
    IdVec values;                     /* that it meets; listed only if it overlaps no other */
} Extent;

typedef struct {
    Region *region, *scratch;
    const Flow *flow;
    OpId *claimed_by;    /* by value: the last op that has an overwrite of it */
    uint32_t *place_of;  /* by buffer: in `extents`, if that entry names it */
    VEC(Extent) extents; /* of the op in hand, by group and then offset */
} Finder;

static void list_extents(Finder *finder, OpId op) {
    const Flow *flow = finder->flow;
    const Touch *touches = flow->graph->ops.items[op].touches.items;
    const Slot *slots = &flow->slots[flow->first_slot[op]];
    VEC(Keyed) order = {0};
    for (uint32_t i = 0; i < flow->graph->ops.items[op].touches.count; i++) {
        if (slots[i].group != NO_ID && graph_footprint(flow->graph, touches[i].buffer) > 0) {
            VEC_PUSH(finder->scratch, &order, (Keyed){slots[i].offset, i});
        }
    }
    sort_keyed(order.items, order.count);
    for (uint32_t i = 0; i < order.count; i++) {
        order.items[i].key = slots[order.items[i].id].group;
    }
    sort_keyed(order.items, order.count);
    finder->extents.count = 0;
    for (uint32_t i = 0; i < order.count; i++) {
        Touch touch = touches[order.items[i].id];
        Slot slot = slots[order.items[i].id];
        finder->place_of[touch.buffer] = i;
        VEC_PUSH(finder->scratch, &finder->extents,
                 (Extent){touch, slot, flow->graph->buffers.items[touch.buffer].size,
                          slot.offset + graph_footprint(flow->graph, touch.buffer),
                          .others_above = UNLIMITED});
    }
}

static void find_neighbours(Finder *finder) {
    for (uint32_t i = 1; i < finder->extents.count; i++) {
        Extent *below = &finder->extents.items[i - 1], *extent = below + 1;
        if (below->slot.group == extent->slot.group) {
            below->others_above = extent->slot.offset;
            extent->others_below = max_u64(below->others_below, below->end);
        }
    }
}

/* Whether no other operand has a byte from `begin` up to `end`, which overlap this one. */
static bool is_alone_in(const Extent *extent, Bytes begin, Bytes end) {
    return extent->others_below <= begin && end <= extent->others_above;
}

/* Keeps the extents that overlap no other. Their ends then rise, as their starts do. */
static void keep_lone_extents(Finder *finder) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < finder->extents.count; i++) {
        Extent extent = finder->extents.items[i];
        if (is_alone_in(&extent, extent.slot.offset, extent.end)) {
            finder->place_of[extent.touch.buffer] = kept;
            finder->extents.items[kept++] = extent;
        }
    }
    finder->extents.count = kept;
}

static bool lies_before(const Extent *extent, const Value *value) {
    return extent->slot.group != value->group ? extent->slot.group < value->group
                                              : extent->end <= value->offset;
}

/* A task's values rise by group and offset too. */
static void list_values(Finder *finder, TaskId task) {
    const Flow *flow = finder->flow;
    Extent *extents = finder->extents.items;
    uint32_t first = 0;
    for (uint32_t i = flow->first_task_value[task]; i < flow->first_task_value[task + 1]; i++) {
        const Value *value = &flow->values.items[flow->task_values[i]];
        while (first < finder->extents.count && lies_before(&extents[first], value)) {
            first++;
        }
        for (uint32_t at = first;
             at < finder->extents.count && extents[at].slot.group == value->group &&
             extents[at].slot.offset < value->offset + value->size;
             at++) {
            VEC_PUSH(finder->region, &extents[at].values, flow->task_values[i]);
        }
    }
}

/* NULL unless the op uses the buffer in just that way, in a pool, apart from its other operands. */
static const Extent *find_lone_operand(const Finder *finder, BufferId buffer, Access access) {
    uint32_t place = finder->place_of[buffer];
    const Extent *extent = place < finder->extents.count ? &finder->extents.items[place] : NULL;
    return extent && extent->touch.buffer == buffer && extent->touch.access == access ? extent
                                                                                      : NULL;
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
static bool shares_a_value(const Flow *flow, const Extent *read) {
    for (uint32_t i = 0; i < read->values.count; i++) {
        const Value *value = &flow->values.items[read->values.items[i]];
        if (!is_alone_in(read, value->offset, value->offset + value->size)) {
            return true;
        }
    }
    return false;
}

static bool is_usable(const Flow *flow, const Extent *read, const Extent *written) {
    GroupId from = read->slot.group;
    GroupId to = written->slot.group;
    bool both_pinned = flow->groups.items[from].pinned && flow->groups.items[to].pinned;
    if (from == to || both_pinned || shares_a_value(flow, read)) {
        return false;
    }
    IdVec from_pools = group_pools(flow, from);
    IdVec to_pools = group_pools(flow, to);
    for (uint32_t i = 0; i < min_u32(from_pools.count, to_pools.count); i++) {
        if (from_pools.items[i] != to_pools.items[i]) {
            return false;
        }
    }
    Bytes room = read->end - read->slot.offset;
    for (uint32_t i = 0; i < written->values.count; i++) {
        const Value *value = &flow->values.items[written->values.items[i]];
        if (value->offset < written->slot.offset ||
            value->offset + value->size > written->slot.offset + room) {
            return false;
        }
    }
    return true;
}

static bool find_overwrite(const Finder *finder, OpId op, InPlace pair, Overwrite *overwrite) {
    const Flow *flow = finder->flow;
    Role role = flow->graph->buffers.items[pair.read].role;
    const Extent *read = find_lone_operand(finder, pair.read, ACCESS_READ);
    const Extent *written = find_lone_operand(finder, pair.written, ACCESS_WRITE);
    if ((role != ROLE_TEMP && role != ROLE_INPUT) || !read || !written ||
        written->size > read->size ||
        (flow->graph->ops.items[op].parts > 1 && written->size != read->size)) {
        return false;
    }
    *overwrite = (Overwrite){.op = op,
                             .read_slot = read->slot,
                             .written_slot = written->slot,
                             .read = read->values,
                             .written = written->values,
                             .usable = is_usable(flow, read, written)};
    return can_pass_on(flow, overwrite, finder->claimed_by);
}

static void claim(OpId *claimed_by, IdVec values, OpId op) {
    for (uint32_t i = 0; i < values.count; i++) {
        claimed_by[values.items[i]] = op;
    }
}

static void add_overwrites(Finder *finder, OpId op, OverwriteVec *overwrites) {
    list_extents(finder, op);
    find_neighbours(finder);
    keep_lone_extents(finder);
    list_values(finder, finder->flow->first_task[op]);
    const Op *entry = &finder->flow->graph->ops.items[op];
    for (uint32_t i = 0; i < entry->in_place.count; i++) {
        Overwrite overwrite;
        if (find_overwrite(finder, op, entry->in_place.items[i], &overwrite)) {
            claim(finder->claimed_by, overwrite.read, op);
            claim(finder->claimed_by, overwrite.written, op);
            VEC_PUSH(finder->region, overwrites, overwrite);
        }
    }
}

OverwriteVec find_overwrites(Region *region, const Flow *flow) {
    Region *scratch = region_new();
    Finder finder = {region, scratch, flow, region_no_ids(scratch, flow->values.count),
                     .place_of = region_no_ids(scratch, flow->graph->buffers.count)};
    OverwriteVec overwrites = {0};
    for (OpId op = 0; op < flow->graph->ops.count; op++) {
        if (flow->graph->ops.items[op].in_place.count > 0) {
            add_overwrites(&finder, op, &overwrites);
        }
    }
    region_free(scratch);
    return overwrites;
}
