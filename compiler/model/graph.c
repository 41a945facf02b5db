#include "model/graph.h"

#include <math.h>

#include "base/arith.h"

const char *const ROLE_NAMES[] = {"temp", "input", "output", "inout", "const", "state", "scratch"};

Graph *graph_new(Region *region, const char *name) {
    Graph *graph = NEW(region, Graph);
    *graph = (Graph){.region = region, .name = name, .workers = DEFAULT_WORKERS};
    return graph;
}

PoolId graph_add_pool(Graph *graph, const char *name, Position position) {
    Pool pool = {.name = name,
                 .position = position,
                 .capacity = UNLIMITED,
                 .align = DEFAULT_POOL_ALIGN,
                 .spill = {.to = NO_ID, .out_unit = NO_ID, .in_unit = NO_ID}};
    VEC_PUSH(graph->region, &graph->pools, pool);
    return graph->pools.count - 1;
}

UnitId graph_add_unit(Graph *graph, const char *name, Position position) {
    VEC_PUSH(graph->region, &graph->units, (Unit){name, position});
    return graph->units.count - 1;
}

OpId graph_add_op(Graph *graph, const char *name, Position position) {
    Op op = {.name = name,
             .position = position,
             .parts = 1,
             .unit = NO_ID,
             .cycles = 1,
             .deadline = UNLIMITED};
    VEC_PUSH(graph->region, &graph->ops, op);
    return graph->ops.count - 1;
}

BufferId graph_add_buffer(Graph *graph, const char *name, Bytes size, Role role,
                          Position position) {
    BufferId id = graph->buffers.count;
    Buffer buffer = {.name = name, .position = position, .size = size, .role = role, .root = id};
    VEC_PUSH(graph->region, &graph->buffers, buffer);
    return id;
}

BufferId graph_add_alias(Graph *graph, const char *name, Bytes size, BufferId target, Bytes offset,
                         Position position) {
    Buffer outer = graph->buffers.items[target];
    BufferId id = graph_add_buffer(graph, name, size, outer.role, position);
    graph->buffers.items[id].root = outer.root;
    graph->buffers.items[id].root_offset = outer.root_offset + offset;
    return id;
}

static BufferId add_scratch_buffer(Graph *graph, Op *op, Bytes size, Position position) {
    const char *name = op->scratch.count == 0 ? region_printf(graph->region, "%s.scratch", op->name)
                                              : region_printf(graph->region, "%s.scratch%u",
                                                              op->name, op->scratch.count);
    BufferId id = graph_add_buffer(graph, name, size, ROLE_SCRATCH, position);
    VEC_PUSH(graph->region, &op->scratch, id);
    return id;
}

BufferId graph_add_scratch(Graph *graph, OpId op, Bytes size) {
    Op *owner = &graph->ops.items[op];
    Bytes align = graph->pools.count ? graph->pools.items[0].align : DEFAULT_POOL_ALIGN;
    owner->scratch_stride = align_up(size, align);
    Bytes total = saturating_add(saturating_mul(owner->scratch_stride, owner->parts - 1), size);
    return add_scratch_buffer(graph, owner, total, owner->position);
}

BufferId graph_add_scratch_range(Graph *graph, OpId op, Bytes offset, Bytes size,
                                 Position position) {
    BufferId id = add_scratch_buffer(graph, &graph->ops.items[op], size, position);
    graph->buffers.items[id].pinned = true;
    graph->buffers.items[id].pin = offset;
    return id;
}

Bytes graph_footprint(const Graph *graph, BufferId buffer) {
    const Buffer *entry = &graph->buffers.items[buffer];
    return entry->root == buffer && entry->align ? align_up(entry->size, entry->align)
                                                 : entry->size;
}

Cycles spill_cycles(const Spill *spill, Bytes size) {
    double moving = ceil(spill->cycles_per_byte * (double)size);
    return saturating_add(spill->fixed_cycles,
                          moving < (double)TOTAL_LIMIT ? (Cycles)moving : TOTAL_LIMIT);
}
