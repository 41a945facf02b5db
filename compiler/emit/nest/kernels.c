/* One kernel for each group's transfers and one for the PEs. Each works out its iterations from the
 * tile and the PE that it is given, so the ops of a whole run share a few functions. */
#include "emit/nest/kernels.h"

#include <inttypes.h>

#include "emit/nest/vectors.h"

static uint64_t period_of(const Code *code, uint32_t group) {
    return route_period(code->nest, code_route(code, group), code->nest->rounds.tiles);
}

static void open_kernel(Code *code, const char *verb, const char *group, const char *buffers) {
    const Rounds *rounds = &code->nest->rounds;
    code_open(code, "static void %s(%sint32_t tile, int32_t pe0, int32_t pe1, %s)",
              nest_symbol(code->region, code->graph, verb, group),
              rounds->count > 1 ? "const void *rounds_done, " : "", buffers);
    if (rounds->count > 1) {
        code_line(code, "tile += %u * *(const int32_t *)rounds_done;", rounds->tiles_each);
    }
}

static void print_box(Code *code, int64_t tiles_back) {
    code_line(code, "const %sshare box = %sbox_of(%s, pe0, pe1);", code->prefix, code->prefix,
              code_add(code, "tile", -tiles_back, NULL));
    print_return_if(code, "box.is_empty");
}

static void print_fill(Code *code, uint32_t group, const char *condition, const char *value) {
    code_open(code, "if (%s)", condition);
    open_counted_loop(code, "cell", code_route(code, group)->cells);
    code_line(code, "buf_%s[cell] = %s;", code_group(code, group)->name, value);
    code_close(code);
    code_close(code);
}

/* Vector blocks and a recurrence's edges read cells past a ragged share. */
static void print_padding(Code *code, uint32_t group) {
    const char *condition = "";
    for (LoopId loop = 0; loop < code->nest->statement.loops.count; loop++) {
        if (loop_is_in(code_group(code, group)->loops, loop) && !loop_is_even(code, loop)) {
            condition = code_join(code, condition, " || ",
                                  region_printf(code->region, "%s < %" PRId64,
                                                loop_count(code, loop), code->design->share[loop]));
        }
    }
    if (*condition) {
        print_fill(code, group, condition, "0");
    }
}

static const char *declare_pointer(Code *code, const char *kind, uint32_t group,
                                   bool is_read_only) {
    const char *qualifier = is_read_only ? "const " : "";
    return region_printf(code->region, "%s%s *restrict %s_%s", qualifier, group_type(code, group),
                         kind, code_group(code, group)->name);
}

static void print_transfer(Code *code, uint32_t group) {
    const ReferenceGroup *windows = code_group(code, group);
    int64_t period = (int64_t)period_of(code, group);
    int64_t due = windows->outward ? period - 1 : 0;
    bool is_sliced = windows->outward && nest_slices_results(code->nest);
    open_kernel(code, windows->outward ? "store" : "load", windows->name,
                region_printf(code->region, "%s%s, %s", is_sliced ? "ptrdiff_t slice_start, " : "",
                              declare_pointer(code, "mem", group, !windows->outward),
                              declare_pointer(code, "buf", group, windows->outward)));
    if (period > code->nest->rounds.tiles_each) {
        print_return_if(
            code, region_printf(code->region, "tile %% %" PRId64 " != %" PRId64, period, due));
    }
    print_box(code, due);
    if (!windows->outward) {
        print_padding(code, group);
    }
    print_window_start(code, group);
    open_copy_loops(code, group);
    const char *element =
        region_printf(code->region, "mem_%s[%s%s]", windows->name, cell_offset(code, group),
                      is_sliced ? " - slice_start" : "");
    const char *cell =
        region_printf(code->region, "buf_%s[%s]", windows->name, cell_index(code, group));
    code_line(code, "%s",
              windows->outward ? store_result(code, element, cell)
                               : region_printf(code->region, "%s = %s;", cell, element));
    code_end_function(code);
}

/* Unless it would change the order of a recurrence, a loop over neighbouring results goes last,
 * where a compiler may vectorise it. */
static LoopId innermost_loop(const Code *code) {
    const Nest *nest = code->nest;
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        if (nest->update != UPDATE_RECURRENCE && code->design->share[loop] > 1 &&
            loop_pitch(code, nest_results(nest), loop) == 1) {
            return loop;
        }
    }
    return nest->tile_order[nest->statement.loops.count - 1];
}

static void open_share_loops(Code *code, LoopSet loops) {
    for (uint32_t index = 0; index < code->nest->statement.loops.count; index++) {
        LoopId loop = code->nest->tile_order[index];
        if (loop_is_in(loops, loop)) {
            open_share_loop(code, loop, NULL);
        }
    }
}

static void name_cells(Code *code, const char **cells) {
    for (uint32_t group = 0; group < code->nest->groups.count; group++) {
        const ReferenceGroup *windows = code_group(code, group);
        for (uint32_t index = 0; index < windows->references.count; index++) {
            uint32_t reference = windows->references.items[index];
            cells[reference] = region_printf(code->region, "buf_%s[%s]", windows->name,
                                             reference_index(code, group, reference));
        }
    }
}

static void print_dot_products(Code *code, const char **cells) {
    const char *result = cells[WRITTEN_REFERENCE];
    LoopSet last = 1U << code->design->blocking.dot_loop;
    open_share_loops(code, ~code->nest->reductions);
    uint32_t depth = code->depth;
    code_line(code, "%s sum = %s;", group_type(code, nest_results(code->nest)), result);
    open_share_loops(code, code->nest->reductions & ~last);
    open_share_loops(code, last);
    cells[WRITTEN_REFERENCE] = "sum";
    code_line(code, "sum = %s;", step_call(code, "step", cells));
    code_close_to(code, depth);
    code_line(code, "%s = sum;", result);
}

static void print_plain_loops(Code *code) {
    const char *cells[NEST_REFERENCE_LIMIT] = {""};
    name_cells(code, cells);
    if (code->design->blocking.dot_loop != NO_ID) {
        print_dot_products(code, cells);
    } else {
        LoopSet last = 1U << innermost_loop(code);
        open_share_loops(code, ~last);
        open_share_loops(code, last);
        code_line(code, "%s = %s;", cells[WRITTEN_REFERENCE], step_call(code, "step", cells));
    }
    code_close_to(code, 1);
}

/* The first PE of a recurrence is given its own window as an edge, so neither is `restrict`. */
static const char *pe_buffers(Code *code) {
    const Nest *nest = code->nest;
    uint32_t results = nest_results(nest);
    const char *list = "";
    const char *edges = "";
    for (uint32_t group = 0; group < nest_operand_count(nest); group++) {
        list = code_join(code, list, ", ", declare_pointer(code, "buf", group, true));
    }
    for (uint32_t dimension = 0; dimension < NEST_SPACE_LIMIT; dimension++) {
        if (nest_has_edges(nest, &code->design->space, dimension)) {
            edges = region_printf(code->region, "%s, const %s *edge%u", edges,
                                  group_type(code, results), dimension);
        }
    }
    return code_join(code, list, ", ",
                     region_printf(code->region, "%s *%sbuf_%s%s", group_type(code, results),
                                   *edges ? "" : "restrict ", code_group(code, results)->name,
                                   edges));
}

static void print_first_results(Code *code) {
    const Nest *nest = code->nest;
    uint32_t results = nest_results(nest);
    const char *is_first =
        region_printf(code->region, "tile %% %" PRIu64 " == 0", period_of(code, results));
    for (uint32_t dimension = 0; dimension < NEST_SPACE_LIMIT; dimension++) {
        if (code_route(code, results)->flows[dimension]) {
            is_first = region_printf(code->region, "%s && pe%u == 0", is_first, dimension);
        }
        if (nest_has_edges(nest, &code->design->space, dimension)) {
            code_open(code, "if (pe%u > 0)", dimension);
            EdgeCell cell = open_edge_loops(code, dimension);
            code_line(code, "buf_%s[%s] = edge%u[%s];", code_group(code, results)->name, cell.taken,
                      dimension, cell.sent);
            code_close_to(code, 1);
        }
    }
    if (nest->update == UPDATE_FOLD) {
        print_fill(code, results, is_first, fold_identity(code));
    }
}

static void print_pe(Code *code) {
    bool has_vectors = code->design->blocking.lane_loop != NO_ID;
    if (has_vectors) {
        print_vector_helpers(code);
    }
    open_kernel(code, "pe", NULL, pe_buffers(code));
    print_box(code, 0);
    print_first_results(code);
    if (has_vectors) {
        code_line(code, "#ifdef %svector_bytes", code->prefix);
        code_line(code, "(void)%sstep;", code->prefix);
        print_vector_loops(code);
        code_line(code, "#else");
    }
    print_plain_loops(code);
    if (has_vectors) {
        code_line(code, "#endif");
    }
    code_end_function(code);
}

static void print_next_round(Code *code) {
    code_open(code, "static void %s(int32_t *rounds_done)",
              nest_symbol(code->region, code->graph, "next_round", NULL));
    code_line(code, "*rounds_done = (*rounds_done + 1) %% %u;", code->nest->rounds.count);
    code_end_function(code);
}

void emit_nest_kernels(FILE *stream, const Graph *graph) {
    const Nest *nest = graph->nest;
    Code code = {.stream = stream,
                 .region = region_new(),
                 .graph = graph,
                 .nest = nest,
                 .design = &nest->design,
                 .fast_loop = blocking_fast_loop(&nest->design.blocking)};
    code.prefix = nest_symbol(code.region, graph, "nest_", NULL);
    if (fold_needs_math(nest)) {
        code_line(&code, "#include <math.h>\n");
    }
    print_step_functions(&code);
    print_box_function(&code, nest->rounds.tiles);
    for (uint32_t group = 0; group < nest->groups.count; group++) {
        print_transfer(&code, group);
    }
    print_pe(&code);
    if (nest->rounds.count > 1) {
        print_next_round(&code);
    }
    region_free(code.region);
}
