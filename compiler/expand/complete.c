#include "expand/complete.h"

#include <string.h>

#include "base/arith.h"
#include "base/identifier.h"
#include "base/names.h"

typedef struct {
    Graph *graph;
    uint32_t *touch_of; /* by buffer: its index in the current op's touches, or NO_ID */
} Completer;

static void give_default_pools(Graph *graph) {
    if (graph->pools.count == 0) {
        graph_add_pool(graph, "arena", graph->position);
    }
    IdVec first_pool = {.items = NEW(graph->region, PoolId), .count = 1, .capacity = 1};
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        Buffer *buffer = &graph->buffers.items[id];
        bool needs_pool = buffer->role == ROLE_TEMP || buffer->role == ROLE_STATE ||
                          buffer->role == ROLE_SCRATCH || buffer->pinned;
        if (buffer->root == id && buffer->pools.count == 0 && needs_pool) {
            buffer->pools = first_pool;
        }
    }
}

/* Two ops must not share a kernel by accident. The suffix depends on the op's name alone, so that
 * reordering the ops cannot swap their kernels. */
static void derive_functions(Graph *graph, Region *scratch) {
    NameTable owners = {0};
    bool *is_contested = NEW_ARRAY(scratch, bool, graph->ops.count);
    for (OpId id = 0; id < graph->ops.count; id++) {
        Op *op = &graph->ops.items[id];
        if (!op->fn) {
            op->fn = function_name_from(graph->region, op->name);
            OpId owner = names_add(scratch, &owners, op->fn, id);
            if (owner != NO_ID) {
                is_contested[owner] = is_contested[id] = true;
            }
        }
    }
    for (OpId id = 0; id < graph->ops.count; id++) {
        Op *op = &graph->ops.items[id];
        if (is_contested[id] && strcmp(op->fn, op->name) != 0) {
            op->fn = region_printf(graph->region, "%s_%08x", op->fn, text_hash(op->name));
        }
    }
}

static void add_touch(Completer *completer, Op *op, BufferId buffer, Access access) {
    uint32_t *index = &completer->touch_of[buffer];
    if (*index == NO_ID) {
        *index = op->touches.count;
        VEC_PUSH(completer->graph->region, &op->touches, (Touch){buffer, access});
    } else {
        op->touches.items[*index].access |= access;
    }
}

static void mark_all(Completer *completer, const IdVec *buffers, uint32_t mark) {
    for (uint32_t i = 0; i < buffers->count; i++) {
        completer->touch_of[buffers->items[i]] = mark;
    }
}

static void read_named_constants(Completer *completer, Op *op, const ArgVec *args) {
    for (uint32_t i = 0; i < args->count; i++) {
        const Arg *arg = &args->items[i];
        if (arg->kind == ARG_EXPRESSION) {
            read_named_constants(completer, op, &arg->pieces);
        } else if (arg->kind == ARG_BUFFER && completer->touch_of[arg->buffer] == NO_ID) {
            add_touch(completer, op, arg->buffer, ACCESS_READ);
            VEC_PUSH(completer->graph->region, &op->reads, arg->buffer);
        }
    }
}

static void list_touches(Completer *completer, Op *op) {
    mark_all(completer, &op->writes, 0);
    for (uint32_t i = 0; i < op->reads.count; i++) {
        if (completer->touch_of[op->reads.items[i]] == NO_ID) {
            add_touch(completer, op, op->reads.items[i], ACCESS_READ);
        }
    }
    read_named_constants(completer, op, &op->args);
    mark_all(completer, &op->writes, NO_ID);
    for (uint32_t i = 0; i < op->writes.count; i++) {
        add_touch(completer, op, op->writes.items[i], ACCESS_WRITE);
    }
    for (uint32_t i = 0; i < op->reads.count; i++) {
        add_touch(completer, op, op->reads.items[i], ACCESS_READ);
    }
    for (uint32_t i = 0; i < op->scratch.count; i++) {
        add_touch(completer, op, op->scratch.items[i], ACCESS_WRITE);
    }
}

/* A buffer listed twice is passed twice, as in add(x, x, y). */
static void list_default_args(const Completer *completer, Op *op) {
    Region *region = completer->graph->region;
    for (uint32_t i = 0; i < op->reads.count; i++) {
        if (op->touches.items[completer->touch_of[op->reads.items[i]]].access == ACCESS_READ) {
            VEC_PUSH(region, &op->args, (Arg){.kind = ARG_BUFFER, .buffer = op->reads.items[i]});
        }
    }
    for (uint32_t i = 0; i < op->writes.count; i++) {
        VEC_PUSH(region, &op->args, (Arg){.kind = ARG_BUFFER, .buffer = op->writes.items[i]});
    }
    if (op->scratch.count) {
        VEC_PUSH(region, &op->args, (Arg){.kind = ARG_SCRATCH});
    }
    if (op->has_parts) {
        VEC_PUSH(region, &op->args, (Arg){.kind = ARG_PART});
        VEC_PUSH(region, &op->args, (Arg){.kind = ARG_PARTS});
    }
    if (op->async) {
        VEC_PUSH(region, &op->args, (Arg){.kind = ARG_TOKEN});
    }
}

static void bind_args(const Completer *completer, const Op *op, ArgVec *args) {
    for (uint32_t i = 0; i < args->count; i++) {
        Arg *arg = &args->items[i];
        if (arg->kind == ARG_EXPRESSION) {
            bind_args(completer, op, &arg->pieces);
        } else if (arg->kind == ARG_BUFFER) {
            arg->touch = completer->touch_of[arg->buffer];
        } else if (arg->kind == ARG_SCRATCH) {
            arg->touch = op->touches.count - op->scratch.count;
        }
    }
}

static void complete_op(Completer *completer, Op *op) {
    list_touches(completer, op);
    if (!op->has_args) {
        list_default_args(completer, op);
    }
    bind_args(completer, op, &op->args);
    for (uint32_t i = 0; i < op->touches.count; i++) {
        completer->touch_of[op->touches.items[i].buffer] = NO_ID;
    }
}

static bool check_buffer_totals(const Graph *graph, Diag *diag) {
    Bytes pool_align = 1, total = 0;
    for (PoolId pool = 0; pool < graph->pools.count; pool++) {
        pool_align = max_u64(pool_align, graph->pools.items[pool].align);
    }
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        const Buffer *buffer = &graph->buffers.items[id];
        total = saturating_add(total, align_up(buffer->size, max_u64(pool_align, buffer->align)));
        total = saturating_add(total, buffer->pin);
        if (id >= BUFFER_LIMIT || total > TOTAL_LIMIT) {
            diag_error(diag, buffer->position, "buffer '%s' takes the graph past the limit of %s",
                       buffer->name, id >= BUFFER_LIMIT ? "2^24 buffers" : "2^62 bytes in all");
            return false;
        }
    }
    return true;
}

/* Each operand may leave and return for each use, and again to make room for the others. */
static Cycles most_spill_cycles(const Graph *graph, BufferId buffer) {
    const Buffer *root = graph_root(graph, buffer);
    Cycles most = 0;
    for (uint32_t i = 0; i < root->pools.count; i++) {
        const Spill *spill = &graph->pools.items[root->pools.items[i]].spill;
        most = spill->to == NO_ID ? most : max_u64(most, spill_cycles(spill, root->size));
    }
    return saturating_mul(most, 4);
}

/* Under --replan each write may get storage of its own, and each part of an op lists each touch. */
bool graph_check_totals(const Graph *graph, Diag *diag) {
    uint64_t calls = 0, touches = 0, cycles = 0, release = 0, written = 0;
    for (OpId id = 0; id < graph->ops.count; id++) {
        const Op *op = &graph->ops.items[id];
        calls += op->parts;
        touches += (uint64_t)op->parts * op->touches.count;
        cycles = saturating_add(cycles, op->cycles);
        cycles = saturating_add(cycles, saturating_mul(graph->handover_cycles, op->parts));
        release = max_u64(release, op->release);
        for (uint32_t i = 0; i < op->touches.count; i++) {
            Touch touch = op->touches.items[i];
            cycles = saturating_add(cycles, most_spill_cycles(graph, touch.buffer));
            if (touch.access == ACCESS_WRITE) {
                written = saturating_add(written, graph_footprint(graph, touch.buffer));
            }
        }
        const char *limit = calls > CALL_LIMIT      ? "2^24 calls"
                            : touches > TOUCH_LIMIT ? "2^26 operands"
                            : written > TOTAL_LIMIT ? "2^62 bytes written in all"
                            : saturating_add(cycles, release) > TOTAL_LIMIT ? "2^62 cycles in all"
                                                                            : NULL;
        if (limit) {
            diag_error(diag, op->position, "op '%s' takes the graph past the limit of %s", op->name,
                       limit);
            return false;
        }
    }
    return check_buffer_totals(graph, diag);
}

bool graph_complete(Graph *graph, Diag *diag) {
    Region *scratch = region_new();
    Completer completer = {graph, region_no_ids(scratch, graph->buffers.count)};
    give_default_pools(graph);
    derive_functions(graph, scratch);
    for (OpId id = 0; id < graph->ops.count; id++) {
        complete_op(&completer, &graph->ops.items[id]);
    }
    region_free(scratch);
    return graph_check_totals(graph, diag);
}
