/* Modules as ordinary ops and buffers. Each holder and each PE has an op for each time that it
 * works, and the two slots are two buffers used in turn, so the hazard pass finds every wait.
 * Routers and streams only pass data on: an op reads the buffer or the array at their source. */
#include <math.h>

#include "base/arith.h"
#include "expand/nest/steps.h"

enum {
    ROUND_OP_LIMIT = 800,
    CACHE_LINE = 64,
    ALIGNED_FROM = 512, /* bytes; aligning smaller windows would waste more than it gains */
};

typedef struct {
    Graph *graph;
    const Nest *nest;
    Position position;
    BufferId first_array, counter;

    /* By group. Slot s of window w is the buffer `first_window + w * slots + s`. */
    BufferId first_window[NEST_GROUP_LIMIT];
    uint32_t slots[NEST_GROUP_LIMIT];
    uint64_t periods[NEST_GROUP_LIMIT];
    const char *kernels[NEST_GROUP_LIMIT];

    const char *pe_kernel;
} Lowering;

static Bytes window_align(Bytes size) {
    return size >= ALIGNED_FROM ? CACHE_LINE : 0;
}

Bytes table_bytes(const Nest *nest, const Design *design) {
    Bytes bytes = DEFAULT_POOL_ALIGN; /* for the count of rounds */
    for (uint32_t group = 0; group < nest->groups.count; group++) {
        Bytes size = window_bytes(nest, design, group);
        bytes += align_up(size, max_u64(window_align(size), DEFAULT_POOL_ALIGN)) *
                 design->routes[group].holders *
                 table_slots(nest, design, group, nest->request.slots);
    }
    return bytes;
}

/* A round takes whole tile loops from the inside out, then equal pieces of the next. */
void plan_rounds(Nest *nest) {
    const Design *design = &nest->design;
    double ops_each = (double)design_pe_count(design);
    for (uint32_t group = 0; group < nest->groups.count; group++) {
        const Route *route = &design->routes[group];
        ops_each += route->holders / (double)route_period(nest, route, design->tiles);
    }
    uint64_t room = (uint64_t)fmax(1, ROUND_OP_LIMIT / ops_each);
    Rounds *rounds = &nest->rounds;
    rounds->tiles_each = rounds->count = 1;
    for (uint32_t index = nest->statement.loops.count; index-- > 0;) {
        LoopId loop = nest->tile_order[index];
        uint64_t pieces = divide_up((uint64_t)design->tiles[loop], room);
        uint64_t piece = divide_up((uint64_t)design->tiles[loop], pieces);
        rounds->tiles[loop] = (int64_t)(pieces * piece);
        rounds->tiles_each *= (uint32_t)piece;
        rounds->count *= (uint32_t)pieces;
        room = pieces > 1 ? 1 : room / piece;
    }
}

static bool fills_written_array(const Nest *nest) {
    uint64_t iterations = 1;
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        iterations *= (uint64_t)nest->statement.loops.items[loop].extent;
    }
    return nest->update == UPDATE_ASSIGN &&
           iterations == nest_array(nest, nest_results(nest))->elements;
}

static void add_arrays(Lowering *lowering) {
    const Nest *nest = lowering->nest;
    Graph *graph = lowering->graph;
    lowering->first_array = graph->buffers.count;
    for (uint32_t index = 0; index < nest->statement.arrays.count; index++) {
        const Array *array = &nest->statement.arrays.items[index];
        Role role = array != nest_array(nest, nest_results(nest)) ? ROLE_INPUT
                    : fills_written_array(nest)                   ? ROLE_OUTPUT
                                                                  : ROLE_INOUT;
        BufferId buffer = graph_add_buffer(
            graph, array->name, array->elements * SCALAR_SIZES[array->type], role, array->position);
        graph->buffers.items[buffer].align = SCALAR_SIZES[array->type];
    }
}

/* A window that outlasts a round is state, in one slot: no other load is near enough to overlap. */
static void add_windows(Lowering *lowering, uint32_t group, uint32_t slots) {
    const Nest *nest = lowering->nest;
    Graph *graph = lowering->graph;
    const ReferenceGroup *windows = &nest->groups.items[group];
    const Route *route = &nest->design.routes[group];
    uint64_t period = route_period(nest, route, nest->rounds.tiles);
    Role role = period > nest->rounds.tiles_each ? ROLE_STATE : ROLE_TEMP;
    slots = table_slots(nest, &nest->design, group, period >= nest->rounds.tiles_each ? 1 : slots);
    lowering->first_window[group] = graph->buffers.count;
    lowering->slots[group] = slots;
    lowering->periods[group] = period;
    lowering->kernels[group] =
        nest_symbol(graph->region, graph, windows->outward ? "store" : "load", windows->name);
    Bytes size = window_bytes(nest, &nest->design, group);
    for (uint32_t index = 0; index < route->holders * slots; index++) {
        const char *name = region_printf(graph->region, "%s.window%u.slot%u", windows->name,
                                         index / slots, index % slots);
        BufferId buffer = graph_add_buffer(graph, name, size, role, lowering->position);
        graph->buffers.items[buffer].align =
            max_u64(window_align(size), SCALAR_SIZES[nest_array(nest, group)->type]);
    }
}

static BufferId window_of(const Lowering *lowering, uint32_t group, const uint32_t *at,
                          uint32_t tile) {
    const Nest *nest = lowering->nest;
    group = group == nest_old_values(nest) ? nest_results(nest) : group;
    uint32_t holder = route_holder(&nest->design, &nest->design.routes[group], at);
    uint32_t slots = lowering->slots[group];
    return lowering->first_window[group] + holder * slots +
           (uint32_t)(slots == 2 && tile / lowering->periods[group] % 2 == 1);
}

static void pass_integer(Lowering *lowering, Op *op, int64_t integer) {
    VEC_PUSH(lowering->graph->region, &op->args, (Arg){.kind = ARG_INTEGER, .integer = integer});
}

static void pass_buffer(Lowering *lowering, Op *op, BufferId buffer, Access access) {
    Region *region = lowering->graph->region;
    VEC_PUSH(region, &op->args, (Arg){.kind = ARG_BUFFER, .buffer = buffer});
    if (access & ACCESS_READ) {
        VEC_PUSH(region, &op->reads, buffer);
    }
    if (access & ACCESS_WRITE) {
        VEC_PUSH(region, &op->writes, buffer);
    }
}

static Op *add_op(Lowering *lowering, const char *name, const char *kernel, double cycles) {
    OpId id = graph_add_op(lowering->graph, name, lowering->position);
    Op *op = &lowering->graph->ops.items[id];
    op->fn = kernel;
    op->cycles = (Cycles)cycles;
    op->has_args = op->returns_void = true;
    return op;
}

/* Every kernel first takes the count of rounds if there is one, the tile, and a PE's place. */
static Op *add_module_op(Lowering *lowering, const Module *module, uint32_t tile,
                         const char *kernel, double cycles) {
    const char *name = region_printf(lowering->graph->region, "%s.t%u", module->name, tile);
    Op *op = add_op(lowering, name, kernel, cycles);
    if (lowering->counter != NO_ID) {
        pass_buffer(lowering, op, lowering->counter, ACCESS_READ);
    }
    pass_integer(lowering, op, tile);
    pass_integer(lowering, op, module->at[0]);
    pass_integer(lowering, op, module->at[1]);
    return op;
}

/* From the first to the last element that a PE's share of a tile writes, or nothing. */
static Interval stored_elements(const Nest *nest, const uint32_t *at, uint64_t tile) {
    const Design *design = &nest->design;
    Subscript element = reference_element(&nest->statement, WRITTEN_REFERENCE);
    Interval elements = {element.offset, element.offset};
    for (uint32_t index = nest->statement.loops.count; index-- > 0;) {
        LoopId loop = nest->tile_order[index];
        uint32_t dimension = space_dimension(&design->space, loop);
        uint64_t part = (uint64_t)design->array_part[loop];
        uint64_t share = (uint64_t)design->share[loop];
        uint64_t start = tile % (uint64_t)design->tiles[loop] * part;
        uint64_t first = start + (dimension == NO_ID ? 0 : at[dimension] * share);
        uint64_t end = min_u64(min_u64(first + share, start + part),
                               (uint64_t)nest->statement.loops.items[loop].extent);
        if (first >= end) {
            return (Interval){0, -1};
        }
        int64_t factor = element.factors[loop];
        elements.least += factor * (int64_t)(factor < 0 ? end - 1 : first);
        elements.most += factor * (int64_t)(factor < 0 ? first : end - 1);
        tile /= (uint64_t)design->tiles[loop];
    }
    return elements;
}

static BufferId add_slice(Lowering *lowering, Op *op, BufferId array, Interval elements) {
    Graph *graph = lowering->graph;
    const Array *written = nest_array(lowering->nest, nest_results(lowering->nest));
    Bytes size = SCALAR_SIZES[written->type];
    pass_integer(lowering, op, elements.least);
    return graph_add_alias(graph, region_printf(graph->region, "%s.%s", written->name, op->name),
                           (Bytes)(elements.most + 1 - elements.least) * size, array,
                           (Bytes)elements.least * size, lowering->position);
}

/* An op on a window that outlasts the round does its work only in the rounds where it is due. */
static void add_transfer(Lowering *lowering, const Module *holder, uint32_t tile) {
    const Nest *nest = lowering->nest;
    uint32_t group = holder->group;
    bool is_outward = nest->groups.items[group].outward;
    uint64_t period = min_u64(lowering->periods[group], nest->rounds.tiles_each);
    if ((tile + is_outward) % period != 0) {
        return;
    }
    Op *op = add_module_op(lowering, holder, tile, lowering->kernels[group],
                           estimate_transfer_op(nest, &nest->design, group));
    BufferId array = lowering->first_array + nest->groups.items[group].array;
    BufferId window = window_of(lowering, group, holder->at, tile);
    if (is_outward) {
        if (nest_slices_results(nest)) {
            array = add_slice(lowering, op, array, stored_elements(nest, holder->at, tile));
        }
        pass_buffer(lowering, op, array, fills_written_array(nest) ? ACCESS_WRITE : ACCESS_UPDATE);
        pass_buffer(lowering, op, window, ACCESS_READ);
    } else {
        pass_buffer(lowering, op, array, ACCESS_READ);
        pass_buffer(lowering, op, window,
                    period < lowering->periods[group] ? ACCESS_UPDATE : ACCESS_WRITE);
    }
}

static bool starts_results(const Lowering *lowering, const Module *pe, uint32_t tile) {
    const Nest *nest = lowering->nest;
    const bool *flows = nest->design.routes[pe->group].flows;
    uint64_t period = lowering->periods[pe->group];
    return nest->update != UPDATE_RECURRENCE && period <= nest->rounds.tiles_each &&
           tile % period == 0 && !(flows[0] && pe->at[0]) && !(flows[1] && pe->at[1]);
}

static void add_computation(Lowering *lowering, const Module *pe, uint32_t tile) {
    const Nest *nest = lowering->nest;
    Op *op =
        add_module_op(lowering, pe, tile, lowering->pe_kernel, estimate_pe_op(nest, &nest->design));
    for (uint32_t group = 0; group < nest_operand_count(nest); group++) {
        pass_buffer(lowering, op, window_of(lowering, group, pe->at, tile), ACCESS_READ);
    }
    pass_buffer(lowering, op, window_of(lowering, pe->group, pe->at, tile),
                starts_results(lowering, pe, tile) ? ACCESS_WRITE : ACCESS_UPDATE);
    for (uint32_t dimension = 0; dimension < NEST_SPACE_LIMIT; dimension++) {
        if (!nest_has_edges(nest, &nest->design.space, dimension)) {
            continue;
        }
        /* The first PE has no neighbour. It is given its own window, and ignores it. */
        uint32_t neighbour[] = {pe->at[0], pe->at[1]};
        neighbour[dimension] -= neighbour[dimension] > 0;
        pass_buffer(lowering, op, window_of(lowering, pe->group, neighbour, tile),
                    pe->at[dimension] > 0 ? ACCESS_READ : 0);
    }
}

void lower_modules(Graph *graph, const Nest *nest, uint32_t slots) {
    Lowering lowering = {.graph = graph,
                         .nest = nest,
                         .position = nest->request.position,
                         .counter = NO_ID,
                         .pe_kernel = nest_symbol(graph->region, graph, "pe", NULL)};
    add_arrays(&lowering);
    for (uint32_t group = 0; group < nest->groups.count; group++) {
        add_windows(&lowering, group, slots);
    }
    if (nest->rounds.count > 1) {
        lowering.counter =
            graph_add_buffer(graph, "nest.round", sizeof(int32_t), ROLE_STATE, lowering.position);
        graph->buffers.items[lowering.counter].align = sizeof(int32_t);
    }
    for (uint32_t tile = 0; tile < nest->rounds.tiles_each; tile++) {
        for (ModuleId id = 0; id < nest->modules.count; id++) {
            const Module *module = &nest->modules.items[id];
            if (module->kind == MODULE_PE) {
                add_computation(&lowering, module, tile);
            } else if (module->is_holder) {
                add_transfer(&lowering, module, tile);
            }
        }
    }
    if (lowering.counter != NO_ID) {
        Op *op = add_op(&lowering, "next_round",
                        nest_symbol(graph->region, graph, "next_round", NULL), 1);
        pass_buffer(&lowering, op, lowering.counter, ACCESS_UPDATE);
    }
}
