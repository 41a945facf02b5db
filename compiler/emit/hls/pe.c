/* PEs. They share one body, a template over their ports, since those at the array's edge lack some.
 * In each step a PE takes a packet of each operand, passes on those that flow, and runs `simd`
 * iterations. */
#include <inttypes.h>

#include "emit/hls/parts.h"

typedef struct {
    Port port;
    uint32_t group, dimension;
} PePort;

typedef VEC(PePort) PePorts;

/* Every port that any PE of the design has. */
static PePorts list_ports(Code *code) {
    const Nest *nest = code->nest;
    PePorts ports = {0};
    for (uint32_t group = 0; group < nest->groups.count; group++) {
        const Route *route = code_route(code, group);
        if (!code_group(code, group)->outward || route_flows(route)) {
            VEC_PUSH(code->region, &ports, (PePort){PORT_IN, group, 0});
        }
        for (uint32_t dimension = 0; dimension < NEST_SPACE_LIMIT; dimension++) {
            if (route->flows[dimension]) {
                VEC_PUSH(code->region, &ports, (PePort){PORT_PASS, group, dimension});
            }
        }
    }
    VEC_PUSH(code->region, &ports, (PePort){PORT_OUT, nest_results(nest), 0});
    for (uint32_t dimension = 0; dimension < NEST_SPACE_LIMIT; dimension++) {
        if (nest_has_edges(nest, &code->design->space, dimension)) {
            VEC_PUSH(code->region, &ports, (PePort){PORT_EDGE_IN, nest_results(nest), dimension});
            VEC_PUSH(code->region, &ports, (PePort){PORT_EDGE_OUT, nest_results(nest), dimension});
        }
    }
    return ports;
}

static void print_passes(Code *code, uint32_t group, const char *value) {
    for (uint32_t dimension = 0; dimension < NEST_SPACE_LIMIT; dimension++) {
        if (code_route(code, group)->flows[dimension]) {
            code_line(code, "%s.write(%s);", port_name(code, PORT_PASS, group, dimension), value);
        }
    }
}

static void take_operand(Code *code, uint32_t group, const char **values) {
    const ReferenceGroup *operand = code_group(code, group);
    const char *packet = code_join(code, "got", "_", operand->name);
    code_line(code, "const %s %s = %s.read();", item_type(code, group, true), packet,
              port_name(code, PORT_IN, group, 0));
    print_passes(code, group, packet);
    for (uint32_t index = 0; index < operand->references.count; index++) {
        uint32_t reference = operand->references.items[index];
        values[reference] =
            region_printf(code->region, "%s.%s[%s]", packet, reference_name(code, reference),
                          has_lanes(code, group) ? "lane" : "0");
    }
}

/* Runs these loops' steps on `window` or, if results flow, on `partial`. */
static void print_steps(Code *code, LoopSet loops) {
    const Nest *nest = code->nest;
    uint32_t results = nest_results(nest);
    uint32_t depth = code->depth;
    const char *values[NEST_REFERENCE_LIMIT] = {"partial"};
    const IdVec *held = &code_group(code, results)->references;
    for (uint32_t index = 0; index < held->count && !route_flows(code_route(code, results));
         index++) {
        values[held->items[index]] = region_printf(
            code->region, "window[%s]", reference_index(code, results, held->items[index]));
    }
    open_step_loops(code, loops);
    print_pipeline(code);
    for (uint32_t group = 0; group < nest_operand_count(nest); group++) {
        take_operand(code, group, values);
    }
    open_lane_loop(code);
    code_open(code, "if (%s)", iteration_in_box(code, ~0U));
    code_line(code, "%s = %s;", values[WRITTEN_REFERENCE], step_call(code, "step", values));
    code_close_to(code, depth);
}

/* The neighbour's partial result is taken last. Waiting for it first would block the operands that
 * the neighbour must pass on before it can finish. */
static void print_flowing_tile(Code *code) {
    uint32_t results = nest_results(code->nest);
    open_step_loops(code, ~code->nest->reductions);
    code_line(code, "%s partial = %s;", group_type(code, results), fold_identity(code));
    print_steps(code, code->nest->reductions);
    code_open(code, "if (pe%d > 0)", code_route(code, results)->flows[1]);
    code_line(code, "partial = merge(%s.read(), partial);", port_name(code, PORT_IN, results, 0));
    code_close(code);
    print_passes(code, results, "partial");
    code_line(code, "%s.write(partial);", port_name(code, PORT_OUT, results, 0));
}

static void print_for_cells(Code *code, const char *before, const char *after) {
    uint32_t results = nest_results(code->nest);
    uint32_t depth = code->depth;
    open_cell_loops(code, results);
    if (code->depth > depth) {
        print_pipeline(code);
    }
    code_line(code, "%s[%s]%s;", before, cell_index(code, results), after);
    code_close_to(code, depth);
}

void print_empty_results(Code *code, const char *window) {
    print_for_cells(code, window, code_join(code, " =", " ", fold_identity(code)));
}

static void print_edges(Code *code, bool are_taken) {
    uint32_t depth = code->depth;
    for (uint32_t dimension = 0; dimension < NEST_SPACE_LIMIT; dimension++) {
        if (!nest_has_edges(code->nest, &code->design->space, dimension)) {
            continue;
        }
        if (are_taken) {
            code_open(code, "if (pe%u > 0)", dimension);
            code_line(code, "window[%s] = edge_in%u.read();",
                      open_edge_loops(code, dimension).taken, dimension);
        } else {
            code_line(code, "edge_out%u.write(window[%s]);", dimension,
                      open_edge_loops(code, dimension).sent);
        }
        code_close_to(code, depth);
    }
}

static void open_tile(Code *code, uint64_t period) {
    open_counted_loop(code, "tile", period);
    code_line(code, "const share box = box_of(%" PRIu64 " * turn + tile, pe0, pe1);", period);
}

static void print_holding_turn(Code *code, uint64_t period) {
    const Nest *nest = code->nest;
    uint32_t depth = code->depth;
    if (nest->update == UPDATE_RECURRENCE) {
        print_for_cells(code, "window",
                        region_printf(code->region, " = %s.read()",
                                      port_name(code, PORT_IN, nest_old_values(nest), 0)));
    } else {
        print_empty_results(code, "window");
    }
    print_edges(code, true);
    open_tile(code, period);
    print_steps(code, ~0U);
    code_close_to(code, depth);
    print_edges(code, false);
    print_for_cells(code,
                    region_printf(code->region, "%s.write(window",
                                  port_name(code, PORT_OUT, nest_results(nest), 0)),
                    ")");
}

static void print_body(Code *code, const PePorts *ports) {
    const Route *results = code_route(code, nest_results(code->nest));
    uint64_t period = route_period(code->nest, results, code->design->tiles);
    const char *types = "";
    const char *parameters = "";
    for (uint32_t index = 0; index < ports->count; index++) {
        PePort port = ports->items[index];
        types = code_join(code, types, ", ", region_printf(code->region, "class Port%u", index));
        parameters = region_printf(code->region, "%s, Port%u &%s", parameters, index,
                                   port_name(code, port.port, port.group, port.dimension));
    }
    code_line(code, "template <%s>", types);
    code_open(code, "static void run_pe(ptrdiff_t pe0, ptrdiff_t pe1%s)", parameters);
    code_line(code, "#pragma HLS INLINE");
    if (!route_flows(results)) {
        declare_window(code, nest_results(code->nest), "window");
    }
    open_counted_loop(code, "turn", code->design->tile_count / period);
    if (route_flows(results)) {
        open_tile(code, period);
        print_flowing_tile(code);
    } else {
        print_holding_turn(code, period);
    }
    code_end_function(code);
}

static void print_pe(Code *code, const Module *pe, const PePorts *ports) {
    open_module(code, pe);
    const char *arguments = "";
    for (uint32_t index = 0; index < ports->count; index++) {
        PePort port = ports->items[index];
        arguments = code_join(code, arguments, ", ",
                              port_or_none(code, pe, port.port, port.group, port.dimension));
    }
    code_line(code, "run_pe(%u, %u, %s);", pe->at[0], pe->at[1], arguments);
    code_end_function(code);
}

void print_pes(Code *code) {
    PePorts ports = list_ports(code);
    print_body(code, &ports);
    for (ModuleId id = 0; id < code->nest->modules.count; id++) {
        if (code->nest->modules.items[id].kind == MODULE_PE) {
            print_pe(code, &code->nest->modules.items[id], &ports);
        }
    }
}
