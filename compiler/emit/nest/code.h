/* The pieces of generated code that the tables' kernels and the HLS modules share. All of it is
 * valid as C and as C++.
 *
 * The user's names appear only behind a prefix, so that none can be a keyword, a macro or one of
 * ours: `at_i` counts loop i within a share, `mem_A` is an array, and `r1_A` a reference's value.
 */
#ifndef SCHEDC_EMIT_NEST_CODE_H
#define SCHEDC_EMIT_NEST_CODE_H

#include <stdio.h>

#include "model/nest.h"

typedef struct {
    FILE *stream;
    Region *region; /* for pieces of text */
    uint32_t depth; /* of braces */
    const Graph *graph;
    const Nest *nest;
    const Design *design;
    const char *prefix; /* of the shared helpers */
    LoopId fast_loop;   /* its axis is laid out last in every window; or NO_ID */
} Code;

/* code.c: lines and blocks. A preprocessor line is not indented. */
void code_line(Code *code, const char *format, ...) PRINTF_LIKE(2);
void code_open(Code *code, const char *format, ...) PRINTF_LIKE(2);
void code_close(Code *code);
void code_close_to(Code *code, uint32_t depth);
void code_blank(Code *code);
void code_end_function(Code *code); /* closes every block, and leaves a blank line */
void print_return_if(Code *code, const char *condition);

/* Opens `for (name = 0; name < count; name++)`. */
void open_counted_loop(Code *code, const char *name, uint64_t count);

/* Prints the statement as a comment on one line. */
void code_statement_comment(Code *code);

/* `left`, the separator and `right`; or just the one that is not empty. */
const char *code_join(Code *code, const char *left, const char *separator, const char *right);

/* The expression `sum + factor * name`, without needless parts. A NULL name stands for 1, and an
 * empty sum for 0. */
const char *code_add(Code *code, const char *sum, int64_t factor, const char *name);

static inline const char *loop_name(const Code *code, LoopId loop) {
    return code->nest->statement.loops.items[loop].name;
}

static inline const ReferenceGroup *code_group(const Code *code, uint32_t group) {
    return &code->nest->groups.items[group];
}

static inline const Route *code_route(const Code *code, uint32_t group) {
    return &code->design->routes[group];
}

static inline Scalar stored_type(const Nest *nest) {
    return nest_array(nest, nest_results(nest))->type;
}

static inline const char *group_type(const Code *code, uint32_t group) {
    return SCALAR_NAMES[nest_array(code->nest, group)->type];
}

/* step.c: the statement as a function of its references' values, `step`, and for a fold the
 * function `merge` of two partial results. */
void print_step_functions(Code *code);

/* The same on vectors of the type `lanes`, given a function `spread` that makes one of a number. */
void print_vector_step(Code *code);

/* A call of `function` with the values, by reference, of those that the statement reads. */
const char *step_call(Code *code, const char *function, const char *const *values);
const char *reference_name(Code *code, uint32_t reference);

/* The partial result that changes nothing. It needs <math.h> if the function says so. */
const char *fold_identity(Code *code);
bool fold_needs_math(const Nest *nest);

/* The statement that puts a finished result in its place in memory. */
const char *store_result(Code *code, const char *place, const char *result);

/* window.c: the type `share` of a PE's iterations in a tile, and the function `box_of(tile, pe0,
 * pe1)` for loops that have `tiles`. The expressions below use a variable named `box`. */
void print_box_function(Code *code, const int64_t *tiles);

/* True when a share of the loop is always whole or empty. */
bool loop_is_even(const Code *code, LoopId loop);
const char *loop_count(Code *code, LoopId loop);

/* Opens the loop of its `at_` counter over the box, by `stride` or, if that is NULL, by one. */
void open_share_loop(Code *code, LoopId loop, const char *stride);

/* A window's cells, by a variable for each axis: `x0`, `x1` and so on. The first opens loops over
 * all of them. The second takes only those that the box reads or, of the results, writes, in an
 * order that suits a cache. */
void open_cell_loops(Code *code, uint32_t group);
void open_copy_loops(Code *code, uint32_t group);
const char *cell_in_box(Code *code, uint32_t group); /* a condition */
const char *cell_index(Code *code, uint32_t group);
const char *cell_offset(Code *code, uint32_t group); /* in the array, from `start` */

/* Declares `start`, from which a window's cells are found in the array. */
void print_window_start(Code *code, uint32_t group);

/* The cell that a reference uses at the iteration that the `at_` counters give. */
const char *reference_index(Code *code, uint32_t group, uint32_t reference);
const char *reference_offset(Code *code, uint32_t group, uint32_t reference);

/* How far one more iteration of the loop moves in a window. */
int64_t loop_pitch(const Code *code, uint32_t group, LoopId loop);

/* The cells of a recurrence that pass between neighbours along a dimension. This opens loops over
 * them and gives each one's index in the window of the PE that sends it and the one that takes it.
 */
typedef struct {
    const char *sent, *taken;
} EdgeCell;

EdgeCell open_edge_loops(Code *code, uint32_t dimension);

#endif
