/* IO and drain modules. Between modules, windows travel whole, a cell at a time, in the order of
 * their holders. A holder with buffers fills one while it sends the other. */
#include <inttypes.h>

#include "emit/hls/parts.h"

static uint64_t period_of(const Code *code, uint32_t group) {
    return route_period(code->nest, code_route(code, group), code->design->tiles);
}

/* How many windows each holder has in a run. */
static uint64_t turns_of(const Code *code, uint32_t group) {
    return code->design->tile_count / period_of(code, group);
}

static void print_holder_box(Code *code, uint32_t group) {
    const Route *route = code_route(code, group);
    uint64_t rows = route->flows[0] ? 1 : code->design->pes[0];
    const char *place = "0, 0";
    if (route->holders > 1) {
        open_counted_loop(code, "holder", route->holders);
        place = region_printf(code->region, "holder %% %" PRIu64 ", holder / %" PRIu64, rows, rows);
    }
    code_line(code, "const share box = box_of(%s, %s);",
              code_add(code, "", (int64_t)period_of(code, group), "turn"), place);
    print_window_start(code, group);
}

/* Moves `value` from or to an element of the group's array, when the condition holds. */
static void print_access(Code *code, uint32_t group, const char *condition, const char *offset,
                         const char *value) {
    const ReferenceGroup *windows = code_group(code, group);
    const char *element = region_printf(code->region, "mem_%s[%s]", windows->name, offset);
    code_open(code, "if (%s)", condition);
    code_line(code, "%s",
              windows->outward ? store_result(code, element, value)
                               : region_printf(code->region, "%s = %s;", value, element));
    code_line(code, "SCHEDC_COUNT(moved_%s);", windows->name);
    code_close(code);
}

/* The cell's other place: in `window`, or else in the stream `down`. */
static void print_memory_side(Code *code, uint32_t group, bool has_window) {
    uint32_t depth = code->depth;
    const char *cell = region_printf(code->region, "window[%s]", cell_index(code, group));
    bool is_outward = code_group(code, group)->outward;
    print_holder_box(code, group);
    open_cell_loops(code, group);
    print_pipeline(code);
    code_line(code, "%s value = %s;", group_type(code, group),
              !is_outward  ? "0"
              : has_window ? cell
                           : "down.read()");
    print_access(code, group, cell_in_box(code, group), cell_offset(code, group), "value");
    if (!is_outward && has_window) {
        code_line(code, "%s = value;", cell);
    } else if (!is_outward) {
        code_line(code, "down.write(value);");
    }
    code_close_to(code, depth);
}

static void print_chain_side(Code *code, uint32_t group) {
    bool is_outward = code_group(code, group)->outward;
    uint32_t depth = code->depth;
    open_cell_loops(code, group);
    print_pipeline(code);
    code_line(code, is_outward ? "up.write(window[%s]);" : "window[%s] = up.read();",
              cell_index(code, group));
    code_close_to(code, depth);
    code_line(code, "schedc_pass_on(%s, beyond * %" PRIu64 ");",
              is_outward ? "next, up" : "up, next", code_route(code, group)->cells);
}

static void print_packet_type(Code *code, uint32_t group) {
    const IdVec *references = &code_group(code, group)->references;
    const char *members = "";
    for (uint32_t index = 0; index < references->count; index++) {
        members = code_join(code, members, ", ",
                            region_printf(code->region, "%s[%" PRId64 "]",
                                          reference_name(code, references->items[index]),
                                          has_lanes(code, group) ? code->design->simd : 1));
    }
    code_line(code, "struct %s { %s %s; };", item_type(code, group, true), group_type(code, group),
              members);
    code_blank(code);
}

/* Sets `packet` for the current step, from `window` or else straight from memory. */
static void print_gather(Code *code, uint32_t group, bool has_window) {
    const ReferenceGroup *windows = code_group(code, group);
    LoopId simd_loop = code->nest->simd_loop;
    uint32_t depth = code->depth;
    if (has_lanes(code, group)) {
        open_lane_loop(code);
        if (has_window && code->design->share[simd_loop] % code->design->simd != 0) {
            code_open(code, "if (at_%s < %" PRId64 ")", loop_name(code, simd_loop),
                      code->design->share[simd_loop]);
        }
    }
    for (uint32_t index = 0; index < windows->references.count; index++) {
        uint32_t reference = windows->references.items[index];
        const char *member =
            region_printf(code->region, "packet.%s[%s]", reference_name(code, reference),
                          has_lanes(code, group) ? "lane" : "0");
        if (has_window) {
            code_line(code, "%s = window[%s];", member, reference_index(code, group, reference));
        } else {
            print_access(code, group, iteration_in_box(code, windows->loops),
                         reference_offset(code, group, reference), member);
        }
    }
    code_close_to(code, depth);
}

/* With no buffer, a packet is read once and then repeated for the loops that it does not use. */
static void print_packets(Code *code, uint32_t group, bool has_window) {
    LoopSet gathering = has_window ? ~0U : code_group(code, group)->loops;
    uint32_t depth = code->depth;
    open_step_loops(code, gathering);
    if (has_window) {
        print_pipeline(code);
    }
    code_line(code, "%s packet = {};", item_type(code, group, true));
    print_gather(code, group, has_window);
    if (!has_window) {
        open_step_loops(code, ~gathering);
        print_pipeline(code);
    }
    code_line(code, "down.write(packet);");
    code_close_to(code, depth);
}

/* The last PE of a row sends a partial result for each iteration of the parallel loops. */
static void print_partial_results(Code *code, uint32_t group, bool has_window) {
    uint32_t depth = code->depth;
    open_step_loops(code, ~code->nest->reductions);
    print_pipeline(code);
    code_line(code, "const %s value = down.read();", group_type(code, group));
    if (has_window) {
        const char *cell = region_printf(code->region, "window[%s]",
                                         reference_index(code, group, WRITTEN_REFERENCE));
        code_line(code, "%s", store_result(code, cell, "value"));
    } else {
        print_access(code, group, iteration_in_box(code, ~code->nest->reductions),
                     reference_offset(code, group, WRITTEN_REFERENCE), "value");
    }
    code_close_to(code, depth);
}

/* A turn that is out of range does nothing, so the ping-pong loop needs no first or last case. */
static void open_stage(Code *code, uint32_t group, const char *stage, const char *ports) {
    code_open(code, "static void %s_%s(ptrdiff_t turn, %s window[%" PRIu64 "], %s)", stage,
              code_group(code, group)->name, group_type(code, group),
              code_route(code, group)->cells, ports);
    code_line(code, "#pragma HLS INLINE off");
    print_return_if(
        code, region_printf(code->region, "turn < 0 || turn == %" PRIu64, turns_of(code, group)));
}

static void print_outer_stage(Code *code, uint32_t group) {
    const char *stage = code_group(code, group)->outward ? "send" : "fill";
    if (code_route(code, group)->holders == 1) {
        open_stage(code, group, stage, memory_parameter(code, group));
        print_memory_side(code, group, true);
    } else {
        code_line(code, "template <class Next>");
        open_stage(code, group, stage,
                   region_printf(code->region, "hls::stream<%s> &up, Next &next, ptrdiff_t beyond",
                                 group_type(code, group)));
        print_chain_side(code, group);
    }
    code_end_function(code);
}

static void print_inner_stage(Code *code, uint32_t group) {
    bool is_outward = code_group(code, group)->outward;
    open_stage(
        code, group, is_outward ? "fill" : "send",
        region_printf(code->region, "hls::stream<%s> &down", item_type(code, group, !is_outward)));
    if (is_outward) {
        print_empty_results(code, "window");
    }
    open_counted_loop(code, "tile", period_of(code, group));
    if (is_outward) {
        print_partial_results(code, group, true);
    } else {
        print_packets(code, group, true);
    }
    code_end_function(code);
}

typedef struct {
    const char *name, *fill_ports, *send_ports;
} Stages;

static void print_stage_calls(Code *code, Stages stages, const char *filled, const char *sent,
                              const char *sent_turn) {
    code_line(code, "fill_%s(turn, %s, %s);", stages.name, filled, stages.fill_ports);
    code_line(code, "send_%s(%s, %s, %s);", stages.name, sent_turn, sent, stages.send_ports);
}

static void print_buffered(Code *code, const Module *module) {
    const ReferenceGroup *windows = code_group(code, module->group);
    const char *outer = module->is_top
                            ? code_join(code, "mem", "_", windows->name)
                            : region_printf(code->region, "up, %s, %u",
                                            port_or_none(code, module, PORT_NEXT, module->group, 0),
                                            module->beyond);
    Stages stages = {windows->name, windows->outward ? "down" : outer,
                     windows->outward ? outer : "down"};
    declare_window(code, module->group, "ping");
    if (module->slots == 1) {
        open_counted_loop(code, "turn", turns_of(code, module->group));
        print_stage_calls(code, stages, "ping", "ping", "turn");
        return;
    }
    declare_window(code, module->group, "pong");
    open_counted_loop(code, "turn", turns_of(code, module->group) + 1);
    code_open(code, "if (turn %% 2 == 0)");
    print_stage_calls(code, stages, "ping", "pong", "turn - 1");
    code->depth--;
    code_open(code, "} else");
    print_stage_calls(code, stages, "pong", "ping", "turn - 1");
}

static void print_router(Code *code, const Module *module) {
    bool is_outward = code_group(code, module->group)->outward;
    uint64_t cells = code_route(code, module->group)->cells;
    code_line(code, "schedc_pass_on(%s, %" PRIu64 ");", is_outward ? "down, up" : "up, down",
              module->own * cells);
    if (module->beyond > 0) {
        code_line(code, "schedc_pass_on(%s, %" PRIu64 ");", is_outward ? "next, up" : "up, next",
                  module->beyond * cells);
    }
}

/* A recurrence's tile is loaded only once the last is stored, and stored only once it is loaded. */
static void print_top(Code *code, uint32_t group) {
    const Nest *nest = code->nest;
    bool loads_recurrence = group == nest_old_values(nest);
    bool stores_recurrence = nest->update == UPDATE_RECURRENCE && group == nest_results(nest);
    if (stores_recurrence) {
        code_line(code, "loaded.read();");
    }
    print_memory_side(code, group, false);
    if (loads_recurrence) {
        code_line(code, "loaded.write(true);");
        code_line(code, "stored.read();");
    } else if (stores_recurrence) {
        code_line(code, "stored.write(true);");
    }
}

static void print_unbuffered(Code *code, const Module *module) {
    uint32_t group = module->group;
    open_counted_loop(code, "turn", turns_of(code, group));
    if (!module->is_top) {
        print_router(code, module);
    } else if (!module->is_holder || !route_flows(code_route(code, group))) {
        print_top(code, group);
    } else {
        print_holder_box(code, group);
        if (code_group(code, group)->outward) {
            print_partial_results(code, group, false);
        } else {
            print_packets(code, group, false);
        }
    }
}

void print_group_modules(Code *code, uint32_t group) {
    const Nest *nest = code->nest;
    if (group < nest_operand_count(nest)) {
        print_packet_type(code, group);
    }
    if (code_route(code, group)->slots > 0) {
        print_outer_stage(code, group);
        print_inner_stage(code, group);
    }
    for (ModuleId id = 0; id < nest->modules.count; id++) {
        const Module *module = &nest->modules.items[id];
        if (module->kind == MODULE_PE || module->group != group) {
            continue;
        }
        open_module(code, module);
        if (module->slots > 0) {
            print_buffered(code, module);
        } else {
            print_unbuffered(code, module);
        }
        code_end_function(code);
    }
}
