#include "verify/layout.h"

#include "base/arith.h"
#include "base/bisect.h"

Layout layout_new(Region *region, const Plan *plan) {
    const Graph *graph = plan->graph;
    Bytes *declared = NEW_ARRAY(region, Bytes, graph->buffers.count);
    Bytes *pools = NEW_ARRAY(region, Bytes, graph->pools.count);
    Bytes next = 0;
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        if (graph->buffers.items[id].root == id) {
            declared[id] = next;
            next += max_u64(graph_footprint(graph, id), 1);
        }
    }
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        const Buffer *buffer = &graph->buffers.items[id];
        declared[id] = declared[buffer->root] + buffer->root_offset;
    }
    for (PoolId pool = 0; pool < graph->pools.count; pool++) {
        pools[pool] = next;
        next += plan->pools[pool].size;
    }
    return (Layout){plan, declared, pools};
}

Extent layout_bytes(const Layout *layout, BufferId buffer, Address address) {
    Bytes start = address.pool == NO_ID ? layout->declared[buffer]
                                        : layout->pools[address.pool] + address.offset;
    return (Extent){start, start + layout->plan->graph->buffers.items[buffer].size};
}

Extent layout_footprint(const Layout *layout, const Operand *operand) {
    const Graph *graph = layout->plan->graph;
    Extent bytes = layout_bytes(layout, operand->buffer, operand->address);
    if (bytes.start == bytes.end && graph_is_token(graph, operand->buffer)) {
        return (Extent){layout->declared[operand->buffer], layout->declared[operand->buffer] + 1};
    }
    return (Extent){bytes.start, bytes.start + graph_footprint(graph, operand->buffer)};
}

void index_operands(Region *region, const Layout *layout, const Step *step, Access access,
                    OperandIndex *index) {
    const Operand *operands = layout->plan->operands.items;
    index->starts.count = index->furthest.count = 0;
    for (uint32_t id = step->first_operand; id < step->first_operand + step->operand_count; id++) {
        Extent extent = layout_footprint(layout, &operands[id]);
        if (operands[id].access & access && extent.start < extent.end) {
            VEC_PUSH(region, &index->starts, (Keyed){extent.start, id});
        }
    }
    sort_keyed(index->starts.items, index->starts.count);
    Keyed furthest = {0, NO_ID};
    for (uint32_t i = 0; i < index->starts.count; i++) {
        uint32_t id = index->starts.items[i].id;
        Bytes end = layout_footprint(layout, &operands[id]).end;
        furthest = end > furthest.key ? (Keyed){end, id} : furthest;
        VEC_PUSH(region, &index->furthest, furthest);
    }
}

const Operand *index_find(const Layout *layout, const OperandIndex *index, Extent extent) {
    /* Those that start before the extent ends. */
    uint32_t before = bisect_keyed(index->starts.items, 0, index->starts.count, extent.end);
    bool shares = before > 0 && extent.start < extent.end &&
                  index->furthest.items[before - 1].key > extent.start;
    return shares ? &layout->plan->operands.items[index->furthest.items[before - 1].id] : NULL;
}

static Conflict conflict_of_kind(const Layout *layout, const Step *earlier,
                                 const OperandIndex *later, EdgeKind kind) {
    const Operand *operands = step_operands(layout->plan, earlier);
    for (uint32_t i = 0; i < earlier->operand_count; i++) {
        Extent own = layout_footprint(layout, &operands[i]);
        const Operand *other = index_find(layout, later, own);
        if (other && operands[i].access & earlier_access(kind)) {
            Extent theirs = layout_footprint(layout, other);
            Extent shared = {max_u64(own.start, theirs.start), min_u64(own.end, theirs.end)};
            return (Conflict){kind, &operands[i], other, shared};
        }
    }
    return (Conflict){0};
}

Conflict find_conflict(const Layout *layout, const Step *earlier, const Step *later) {
    Region *scratch = region_new();
    OperandIndex index = {0};
    Conflict conflict = {0};
    for (EdgeKind kind = EDGE_RAW; kind <= EDGE_WAW && !conflict.earlier; kind++) {
        index_operands(scratch, layout, later, later_access(kind), &index);
        conflict = conflict_of_kind(layout, earlier, &index, kind);
    }
    region_free(scratch);
    return conflict;
}
