/* Modules' parameters, and the loops of a PE's steps. A PE and the modules that feed it run the
 * same loops over a whole share, ragged or not, so every stream has a fixed length. */
#include <inttypes.h>
#include <string.h>

#include "emit/hls/parts.h"

const char *port_name(Code *code, Port port, uint32_t group, uint32_t dimension) {
    static const char *const NAMES[] = {"up",   "next",    "down",     "in",     "out",
                                        "pass", "edge_in", "edge_out", "loaded", "stored"};
    const char *name = NAMES[port];
    if (port == PORT_PASS || port == PORT_EDGE_IN || port == PORT_EDGE_OUT) {
        name = region_printf(code->region, "%s%u", name, dimension);
    }
    bool names_group = port == PORT_IN || port == PORT_OUT || port == PORT_PASS;
    return names_group ? code_join(code, name, "_", code_group(code, group)->name) : name;
}

const char *item_type(Code *code, uint32_t group, bool packets) {
    return packets ? code_join(code, "packet", "_", code_group(code, group)->name)
                   : group_type(code, group);
}

const char *stream_item_type(Code *code, const Stream *stream) {
    bool is_token = stream->from_port == PORT_LOADED || stream->from_port == PORT_STORED;
    return is_token ? "bool" : item_type(code, stream->group, stream->packets);
}

const char *memory_parameter(Code *code, uint32_t group) {
    return region_printf(code->region, "%s%s *mem_%s",
                         code_group(code, group)->outward ? "" : "const ", group_type(code, group),
                         code_group(code, group)->name);
}

static const char *own_port_name(Code *code, const Module *module, const Stream *stream) {
    Port port =
        &code->nest->modules.items[stream->from] == module ? stream->from_port : stream->to_port;
    return port_name(code, port, stream->group, stream->dimension);
}

void open_module(Code *code, const Module *module) {
    const char *list = module->is_top ? memory_parameter(code, module->group) : "";
    for (uint32_t index = 0; index < module->streams.count; index++) {
        const Stream *stream = stream_at(code, module, index);
        list = code_join(code, list, ", ",
                         region_printf(code->region, "hls::stream<%s> &%s",
                                       stream_item_type(code, stream),
                                       own_port_name(code, module, stream)));
    }
    code_open(code, "static void %s(%s)", module->name, list);
    code_line(code, "#pragma HLS INLINE off");
}

const char *port_or_none(Code *code, const Module *module, Port port, uint32_t group,
                         uint32_t dimension) {
    const char *name = port_name(code, port, group, dimension);
    for (uint32_t index = 0; index < module->streams.count; index++) {
        if (strcmp(name, own_port_name(code, module, stream_at(code, module, index))) == 0) {
            return name;
        }
    }
    bool packets = module->kind == MODULE_PE && group < nest_operand_count(code->nest);
    code_line(code, "schedc_no_stream<%s> %s;", item_type(code, group, packets), name);
    return name;
}

/* The lanes of a step are side by side in a window, so they fall in different banks. */
void declare_window(Code *code, uint32_t group, const char *name) {
    int64_t banks = has_lanes(code, group) ? code->design->simd : 1;
    code_line(code, "%s %s[%" PRIu64 "];", group_type(code, group), name,
              code_route(code, group)->cells);
    if (banks > 1) {
        code_line(code, "#pragma HLS ARRAY_PARTITION variable=%s cyclic factor=%" PRId64, name,
                  banks);
    }
}

void open_step_loops(Code *code, LoopSet loops) {
    const Nest *nest = code->nest;
    for (uint32_t index = 0; index < nest->statement.loops.count; index++) {
        LoopId loop = code->design->step_order[index];
        if (loop_is_in(loops, loop)) {
            open_counted_loop(code,
                              code_join(code, loop == nest->simd_loop ? "step" : "at", "_",
                                        loop_name(code, loop)),
                              (uint64_t)design_steps(nest, code->design, loop));
        }
    }
}

void open_lane_loop(Code *code) {
    const char *name = loop_name(code, code->nest->simd_loop);
    open_counted_loop(code, "lane", (uint64_t)code->design->simd);
    code_line(code, "#pragma HLS UNROLL");
    code_line(code, "const ptrdiff_t at_%s = %" PRId64 " * step_%s + lane;", name,
              code->design->simd, name);
}

const char *iteration_in_box(Code *code, LoopSet loops) {
    const char *condition = "!box.is_empty";
    for (LoopId loop = 0; loop < code->nest->statement.loops.count; loop++) {
        if (loop_is_in(loops, loop) &&
            (loop == code->nest->simd_loop || !loop_is_even(code, loop))) {
            condition = region_printf(code->region, "%s && at_%s < %s", condition,
                                      loop_name(code, loop), loop_count(code, loop));
        }
    }
    return condition;
}
