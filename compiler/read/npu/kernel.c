/* Builds the Graph of a linked listing.
 *
 * `Bufs` does not say what is written. A buffer's first touch writes it; after that the first entry
 * is updated and the rest are read. COPY_OUT only reads its entries. COPY_IN reads a slice of the
 * caller's `input`, and COPY_OUT writes a slice of its `output`. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/identifier.h"
#include "base/names.h"
#include "model/npu.h"
#include "read/npu/listing.h"

typedef struct {
    const char *name;
    Bytes capacity;
    bool is_single;
} Cache;

static const Cache CACHES[] = {{"L1", 4096, false},
                               {"UB", 1024, false},
                               {"L0A", 256, true},
                               {"L0B", 256, true},
                               {"L0C", 512, true}};

enum { PIPE_MTE2 = 3, PIPE_MTE3 = 4, SPILL_FIXED_CYCLES = 150, SPILL_CYCLES_PER_BYTE = 2 };
static const char *const PIPES[] = {"CUBE", "VECTOR", "MTE1", "MTE2", "MTE3", "FIXP"};

typedef struct {
    Listing *listing;
    Graph *graph;
    NameTable other_pipes;
    BufferId input, output; /* NO_ID until an op needs them */
    bool *is_written;       /* by listed buffer */
    OpId *op_of;            /* by node */
    uint32_t *op_nodes;
} Builder;

static const bool *add_hardware(Graph *graph) {
    for (size_t i = 0; i < COUNT_OF(PIPES); i++) {
        graph_add_unit(graph, PIPES[i], graph->position);
    }
    bool *is_single = NEW_ARRAY(graph->region, bool, COUNT_OF(CACHES) + 1);
    for (PoolId id = 0; id < COUNT_OF(CACHES); id++) {
        graph_add_pool(graph, CACHES[id].name, graph->position);
        Pool *pool = &graph->pools.items[id];
        pool->capacity = CACHES[id].capacity;
        pool->align = 1;
        pool->spill = (Spill){.to = COUNT_OF(CACHES),
                              .out_unit = PIPE_MTE3,
                              .in_unit = PIPE_MTE2,
                              .fixed_cycles = SPILL_FIXED_CYCLES,
                              .cycles_per_byte = SPILL_CYCLES_PER_BYTE};
        is_single[id] = CACHES[id].is_single;
    }
    PoolId outside = graph_add_pool(graph, "DDR", graph->position);
    graph->pools.items[outside].align = 1;
    return is_single;
}

static PoolId find_cache(const Listing *listing, const ListedNode *alloc) {
    for (PoolId id = 0; id < COUNT_OF(CACHES); id++) {
        if (strcasecmp(alloc->place, CACHES[id].name) == 0) {
            return id;
        }
    }
    diag_error(listing->diag, alloc->position, "Type must be L1, UB, L0A, L0B or L0C, not '%s'",
               alloc->place);
    return 0;
}

static const NpuBuffer *add_buffers(Graph *graph, const Listing *listing) {
    NpuBuffer *buffers = NEW_ARRAY(graph->region, NpuBuffer, listing->buffers.count);
    for (uint32_t i = 0; i < listing->buffers.count; i++) {
        const ListedBuffer *listed = &listing->buffers.items[i];
        const ListedNode *alloc = &listing->nodes.items[listed->alloc_node];
        const ListedNode *release = &listing->nodes.items[listed->free_node];
        const char *name = region_printf(graph->region, "buf%" PRIu64, listed->id);
        graph_add_buffer(graph, name, alloc->amount, ROLE_TEMP, alloc->position);
        VEC_PUSH(graph->region, &graph->buffers.items[i].pools, find_cache(listing, alloc));
        buffers[i] = (NpuBuffer){listed->id, alloc->is_implied ? listed->alloc_node : NO_ID,
                                 release->is_implied ? listed->free_node : NO_ID};
    }
    return buffers;
}

static UnitId find_pipe(Builder *builder, const ListedNode *node) {
    for (UnitId id = 0; id < COUNT_OF(PIPES); id++) {
        if (strcasecmp(node->place, PIPES[id]) == 0) {
            return id;
        }
    }
    UnitId id = names_find(&builder->other_pipes, node->place);
    if (id == NO_ID) {
        const char *name = region_printf(builder->graph->region, "%s", node->place);
        id = graph_add_unit(builder->graph, name, node->position);
        names_add(builder->listing->scratch, &builder->other_pipes, name, id);
    }
    return id;
}

/* The next bytes of the caller's input or output: as many as the node's buffers have. */
static BufferId add_slice(Builder *builder, const ListedNode *node, Role role) {
    Graph *graph = builder->graph;
    BufferId *whole = role == ROLE_INPUT ? &builder->input : &builder->output;
    if (*whole == NO_ID) {
        *whole = graph_add_buffer(graph, ROLE_NAMES[role], 0, role, node->position);
    }
    Bytes offset = graph->buffers.items[*whole].size, size = 0;
    for (uint32_t i = 0; i < node->buffers.count; i++) {
        size += graph->buffers.items[node->buffers.items[i]].size;
    }
    graph->buffers.items[*whole].size += size;
    const char *name = region_printf(graph->region, "%s%" PRIu64, ROLE_NAMES[role], node->id);
    return graph_add_alias(graph, name, size, *whole, offset, node->position);
}

static void pass_buffer(Graph *graph, Op *op, BufferId buffer) {
    int64_t size = (int64_t)graph->buffers.items[buffer].size;
    VEC_PUSH(graph->region, &op->args, (Arg){.kind = ARG_BUFFER, .buffer = buffer});
    VEC_PUSH(graph->region, &op->args, (Arg){.kind = ARG_INTEGER, .integer = size});
}

/* One op name has several shapes, so the kernel's name counts what it reads, updates and writes.
 * `reads` ends with the updated buffer, if there is one, and `writes` then starts with it. */
static void name_kernel(Graph *graph, Op *op, const char *kind, uint32_t updates) {
    op->has_args = true;
    for (uint32_t i = 0; i < op->reads.count - updates; i++) {
        pass_buffer(graph, op, op->reads.items[i]);
    }
    for (uint32_t i = 0; i < op->writes.count; i++) {
        pass_buffer(graph, op, op->writes.items[i]);
    }
    op->fn = region_printf(graph->region, "npu_%s_%ur%uu%uw", identifier_from(graph->region, kind),
                           op->reads.count - updates, updates, op->writes.count - updates);
}

static void add_operands(Builder *builder, Op *op, const ListedNode *node) {
    Region *region = builder->graph->region;
    bool is_load = strcasecmp(node->op, "COPY_IN") == 0;
    bool is_store = strcasecmp(node->op, "COPY_OUT") == 0;
    bool updates = node->buffers.count > 0 && node->kind == LISTED_OP && !is_store &&
                   builder->is_written[node->buffers.items[0]];
    if (is_load) {
        VEC_PUSH(region, &op->reads, add_slice(builder, node, ROLE_INPUT));
    }
    for (uint32_t i = 0; i < node->buffers.count; i++) {
        BufferId buffer = (BufferId)node->buffers.items[i];
        IdVec *list =
            !builder->is_written[buffer] || (updates && i == 0) ? &op->writes : &op->reads;
        VEC_PUSH(region, list, buffer);
        builder->is_written[buffer] = true;
    }
    if (updates) {
        VEC_PUSH(region, &op->reads, (BufferId)node->buffers.items[0]);
    }
    if (is_store) {
        VEC_PUSH(region, &op->writes, add_slice(builder, node, ROLE_OUTPUT));
    }
    op->reloadable = is_load && node->buffers.count == 1 && op->writes.count == 1 && !updates;
    name_kernel(builder->graph, op, node->op, updates);
}

static void add_op(Builder *builder, const ListedNode *node) {
    Graph *graph = builder->graph;
    const char *name = region_printf(graph->region, "%s_%" PRIu64, node->op, node->id);
    OpId id = graph_add_op(graph, name, node->position);
    Op *op = &graph->ops.items[id];
    builder->op_of[node->id] = id;
    builder->op_nodes[id] = (uint32_t)node->id;
    op->cycles = node->kind == LISTED_OP ? node->amount : 0;
    op->unit = node->kind == LISTED_OP ? find_pipe(builder, node) : NO_ID;
    add_operands(builder, op, node);
    for (uint32_t i = 0; i < node->before.count; i++) {
        OpId earlier = builder->op_of[node->before.items[i]];
        if (earlier != NO_ID) {
            VEC_PUSH(graph->region, &op->after, earlier);
        }
    }
}

static const uint32_t *add_ops(Graph *graph, Listing *listing) {
    Builder builder = {.listing = listing,
                       .graph = graph,
                       .input = NO_ID,
                       .output = NO_ID,
                       .is_written = NEW_ARRAY(listing->scratch, bool, listing->buffers.count),
                       .op_of = region_no_ids(listing->scratch, listing->nodes.count),
                       .op_nodes = NEW_ARRAY(graph->region, uint32_t, listing->nodes.count)};
    for (uint32_t i = 0; i < listing->order.count; i++) {
        const ListedNode *node = &listing->nodes.items[listing->order.items[i]];
        if (strcasecmp(node->op, "SPILL_OUT") == 0 || strcasecmp(node->op, "SPILL_IN") == 0) {
            diag_error(listing->diag, node->position, "%s belongs in a plan, not in a graph",
                       node->op);
        } else if (!node->is_implied) {
            add_op(&builder, node);
        }
    }
    return builder.op_nodes;
}

Graph *listing_to_graph(Region *region, Listing *listing) {
    uint32_t earlier_errors = listing->diag->error_count;
    if (!listing_link(listing)) {
        return NULL;
    }
    NpuKernel *kernel = NEW(region, NpuKernel);
    kernel->case_name = region_printf(region, "%s", listing->case_name);
    Graph *graph = graph_new(region, identifier_from(region, kernel->case_name));
    graph->position = listing->position;
    graph->npu = kernel;
    kernel->node_count = listing->nodes.count;
    kernel->buffer_count = listing->buffers.count;
    kernel->is_single = add_hardware(graph);
    kernel->buffers = add_buffers(graph, listing);
    kernel->op_nodes = add_ops(graph, listing);
    return listing->diag->error_count == earlier_errors ? graph : NULL;
}
