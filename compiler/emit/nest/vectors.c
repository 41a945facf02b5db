#include "emit/nest/vectors.h"

#include <inttypes.h>

enum { VECTORS_IN_ROW = 2 };

static const char *lane_type(const Code *code) {
    return SCALAR_NAMES[scalar_unsigned(stored_type(code->nest))];
}

static void print_vector_size(Code *code) {
    code_line(
        code,
        "#if (defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 9)) && !defined(SCHEDC_NO_VECTORS)");
    code_line(code, "#if defined(__AVX512F__)");
    code_line(code, "#define %svector_bytes 64", code->prefix);
    code_line(code, "#elif defined(__AVX__)");
    code_line(code, "#define %svector_bytes 32", code->prefix);
    code_line(
        code,
        "#elif defined(__SSE2__) || defined(__ARM_NEON) || defined(__ARM_FEATURE_MVE) || defined(__VSX__) || \\\n"
        "    defined(__wasm_simd128__)");
    code_line(code, "#define %svector_bytes 16", code->prefix);
    code_line(code, "#endif");
    code_line(code, "#endif");
    code_blank(code);
}

static void print_vector_type(Code *code, const char *element, const char *name) {
    code_line(
        code,
        "typedef %s %s%s __attribute__((vector_size(%swidth * sizeof(%s)), aligned(1), may_alias));",
        element, code->prefix, name, code->prefix, element);
}

static void print_loader(Code *code, uint32_t group) {
    const char *prefix = code->prefix;
    code_open(code, "static inline %slanes %slanes_of_%s(const %s *cells)", prefix, prefix,
              code_group(code, group)->name, group_type(code, group));
    print_vector_type(code, group_type(code, group), "cells");
    code_line(code, "return __builtin_convertvector(*(const %scells *)cells, %slanes);", prefix,
              prefix);
    code_end_function(code);
}

void print_vector_helpers(Code *code) {
    const char *prefix = code->prefix;
    const Blocking *blocking = &code->design->blocking;
    int64_t most = blocking->width / VECTORS_IN_ROW;
    print_vector_size(code);
    code_line(code, "#ifdef %svector_bytes", prefix);
    code_line(code,
              "enum { %sfit = %svector_bytes / sizeof(%s), %swidth = %sfit < %" PRId64
              " ? %sfit : %" PRId64 " };",
              prefix, prefix, lane_type(code), prefix, prefix, most, prefix, most);
    print_vector_type(code, lane_type(code), "lanes");
    code_blank(code);
    code_open(code, "__attribute__((unused)) static inline %slanes %sspread(%s value)", prefix,
              prefix, lane_type(code));
    code_line(code, "const %slanes zeros = {0};", prefix);
    code_line(code, "return value - zeros;");
    code_end_function(code);
    for (uint32_t group = 0; group < nest_operand_count(code->nest); group++) {
        if (loop_is_in(code_group(code, group)->loops, blocking->lane_loop)) {
            print_loader(code, group);
        }
    }
    print_vector_step(code);
    code_line(code, "#endif");
    code_blank(code);
}

/* The vectors of a block are numbered along each row in turn. */
static const char *block_cell(Code *code, uint32_t group, uint32_t reference, int64_t vector) {
    const Blocking *blocking = &code->design->blocking;
    const char *index = reference_index(code, group, reference);
    if (blocking->row_loop != NO_ID) {
        index =
            code_add(code, index,
                     vector / VECTORS_IN_ROW * loop_pitch(code, group, blocking->row_loop), NULL);
    }
    index = code_add(code, index,
                     vector % VECTORS_IN_ROW * loop_pitch(code, group, blocking->lane_loop),
                     region_printf(code->region, "%swidth", code->prefix));
    return region_printf(code->region, "buf_%s[%s]", code_group(code, group)->name, index);
}

static const char *result_vector(Code *code, int64_t vector) {
    return region_printf(code->region, "*(%slanes *)&%s", code->prefix,
                         block_cell(code, nest_results(code->nest), WRITTEN_REFERENCE, vector));
}

static const char *block_step(Code *code, int64_t vector) {
    const char *values[NEST_REFERENCE_LIMIT] = {region_printf(code->region, "sum%" PRId64, vector)};
    for (uint32_t group = 0; group < nest_operand_count(code->nest); group++) {
        const ReferenceGroup *operand = code_group(code, group);
        for (uint32_t index = 0; index < operand->references.count; index++) {
            uint32_t reference = operand->references.items[index];
            const char *cell = block_cell(code, group, reference, vector);
            values[reference] = loop_is_in(operand->loops, code->design->blocking.lane_loop)
                                    ? region_printf(code->region, "%slanes_of_%s(&%s)",
                                                    code->prefix, operand->name, cell)
                                    : region_printf(code->region, "%sspread((%s)%s)", code->prefix,
                                                    lane_type(code), cell);
        }
    }
    return step_call(code, "step_lanes", values);
}

static void open_loops(Code *code, LoopSet loops) {
    for (LoopId loop = 0; loop < code->nest->statement.loops.count; loop++) {
        if (loop_is_in(loops, loop)) {
            open_share_loop(code, loop, NULL);
        }
    }
}

/* With rows, they are the last of the outer loops, so that the vectors of operands that they share
 * stay in the cache. Without, the lanes are, so that the windows are read in order. */
static void open_block_loops(Code *code, int64_t rows) {
    const Blocking *blocking = &code->design->blocking;
    LoopSet blocked =
        1U << blocking->lane_loop | (blocking->row_loop == NO_ID ? 0 : 1U << blocking->row_loop);
    open_loops(code, ~(code->nest->reductions | blocked));
    open_share_loop(
        code, blocking->lane_loop,
        region_printf(code->region, "%d * (ptrdiff_t)%swidth", VECTORS_IN_ROW, code->prefix));
    if (blocking->row_loop != NO_ID) {
        open_share_loop(code, blocking->row_loop, code_add(code, "", rows, NULL));
    }
}

static void print_blocks(Code *code, int64_t rows) {
    int64_t vectors = VECTORS_IN_ROW * rows;
    bool is_fold = code->nest->update == UPDATE_FOLD;
    uint32_t outside = code->depth;
    open_block_loops(code, rows);
    uint32_t in_block = code->depth;
    for (int64_t vector = 0; vector < vectors; vector++) {
        code_line(code, "%slanes sum%" PRId64 "%s%s;", code->prefix, vector, is_fold ? " = " : "",
                  is_fold ? result_vector(code, vector) : "");
    }
    open_loops(code, code->nest->reductions);
    for (int64_t vector = 0; vector < vectors; vector++) {
        code_line(code, "sum%" PRId64 " = %s;", vector, block_step(code, vector));
    }
    code_close_to(code, in_block);
    for (int64_t vector = 0; vector < vectors; vector++) {
        code_line(code, "%s = sum%" PRId64 ";", result_vector(code, vector), vector);
    }
    code_close_to(code, outside);
}

void print_vector_loops(Code *code) {
    const Blocking *blocking = &code->design->blocking;
    if (blocking->fewer_rows == blocking->rows) {
        print_blocks(code, blocking->rows);
        return;
    }
    code_line(code, "#if defined(__AVX__) || defined(__aarch64__)");
    print_blocks(code, blocking->rows);
    code_line(code, "#else");
    print_blocks(code, blocking->fewer_rows);
    code_line(code, "#endif");
}
