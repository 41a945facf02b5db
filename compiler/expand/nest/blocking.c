/* Chooses the block of results that the tables' PE kernel keeps in vector registers. Blocks divide
 * the PE's share, so the kernel needs no code for remainders. */
#include <stdlib.h>

#include "base/arith.h"
#include "expand/nest/steps.h"

enum {
    ROW_BYTES = 128, /* two of the widest vectors */
    LEAST_WIDTH = 4,
    DOT_WIDTH = 16,
    MOST_ROWS = 6, /* twelve sums and their operands fit sixteen registers */
    MOST_FEWER_ROWS = 4,
};

/* True when computing every term in the written array's type gives the statement's own result. */
static bool fits_one_type(const Statement *statement) {
    Scalar stored = statement_array(statement, WRITTEN_REFERENCE)->type;
    for (uint32_t index = 0; index < statement->terms.count; index++) {
        const Term *term = &statement->terms.items[index];
        if (term->left == NO_ID) {
            continue;
        }
        bool compares = term_compares(term->kind);
        bool wraps_alike = !scalar_is_real(stored) && !compares &&
                           SCALAR_SIZES[term->type] >= SCALAR_SIZES[stored];
        bool divides_integers = term->kind == TERM_DIVIDE && !scalar_is_real(stored);
        if (divides_integers || (term->type != stored && !wraps_alike)) {
            return false;
        }
    }
    return true;
}

/* The results' axis that only this loop moves along, so that its iterations never share one. */
static const Axis *private_axis(const Nest *nest, LoopId loop) {
    const ReferenceGroup *results = &nest->groups.items[nest_results(nest)];
    uint32_t index = group_axis(results, loop);
    for (LoopId other = 0; other < nest->statement.loops.count; other++) {
        if (index == NO_ID || (other != loop && results->axes.items[index].factors[other] != 0)) {
            return NULL;
        }
    }
    return &results->axes.items[index];
}

static bool has_adjacent_cells(const Nest *nest, LoopId loop) {
    for (uint32_t index = 0; index < nest->groups.count; index++) {
        const ReferenceGroup *group = &nest->groups.items[index];
        uint32_t axis = group_axis(group, loop);
        if (axis != NO_ID && group->axes.items[axis].factors[loop] != 1) {
            return false;
        }
    }
    return true;
}

static void choose_lanes(const Nest *nest, const Design *design, Blocking *blocking) {
    Bytes size = SCALAR_SIZES[nest_array(nest, nest_results(nest))->type];
    uint64_t widest = ROW_BYTES / size;
    int64_t least_stride = INT64_MAX;
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        const Axis *axis = private_axis(nest, loop);
        int64_t share = design->share[loop];
        int64_t width = (int64_t)min_u64((uint64_t)(share & -share), widest);
        if (!axis || width < LEAST_WIDTH || !has_adjacent_cells(nest, loop)) {
            continue;
        }
        if (width > blocking->width ||
            (width == blocking->width && llabs(axis->stride) < least_stride)) {
            blocking->lane_loop = loop;
            blocking->width = width;
            least_stride = llabs(axis->stride);
        }
    }
}

/* Rows are worth most when they can all use the same vectors of operands. */
static bool rows_share_vectors(const Nest *nest, LoopId row_loop, LoopId lane_loop) {
    for (uint32_t group = 0; group < nest_operand_count(nest); group++) {
        LoopSet loops = nest->groups.items[group].loops;
        if (loop_is_in(loops, row_loop) && loop_is_in(loops, lane_loop)) {
            return false;
        }
    }
    return true;
}

static int64_t greatest_divisor(int64_t number, int64_t most) {
    while (number % most != 0) {
        most--;
    }
    return most;
}

static void choose_rows(const Nest *nest, const Design *design, Blocking *blocking) {
    int64_t best_worth = 0;
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        int64_t rows = greatest_divisor(design->share[loop], MOST_ROWS);
        if (rows == 1 || loop == blocking->lane_loop || !private_axis(nest, loop)) {
            continue;
        }
        int64_t worth = rows * (rows_share_vectors(nest, loop, blocking->lane_loop) ? 2 : 1);
        if (worth > best_worth) {
            blocking->row_loop = loop;
            blocking->rows = rows;
            blocking->fewer_rows = greatest_divisor(design->share[loop], MOST_FEWER_ROWS);
            best_worth = worth;
        }
    }
}

/* Integers may be summed in any order, so the longest reduction loop can go last. */
static LoopId choose_dot_loop(const Nest *nest, const Design *design) {
    LoopId best = NO_ID;
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        if (loop_is_in(nest->reductions, loop) &&
            (best == NO_ID || design->share[loop] >= design->share[best])) {
            best = loop;
        }
    }
    return scalar_is_real(nest_array(nest, nest_results(nest))->type) ? NO_ID : best;
}

bool has_narrow_dot_product(const Nest *nest, const Design *design, LoopId dot_loop) {
    for (uint32_t group = 0; group < nest_operand_count(nest); group++) {
        if (SCALAR_SIZES[nest_array(nest, group)->type] > sizeof(int16_t)) {
            return false;
        }
    }
    return dot_loop != NO_ID && design->share[dot_loop] % DOT_WIDTH == 0 &&
           has_adjacent_cells(nest, dot_loop) &&
           SCALAR_SIZES[nest_array(nest, nest_results(nest))->type] > sizeof(int16_t);
}

Blocking choose_blocking(const Nest *nest, const Design *design) {
    Blocking blocking = {.lane_loop = NO_ID,
                         .row_loop = NO_ID,
                         .rows = 1,
                         .fewer_rows = 1,
                         .width = 1,
                         .dot_loop = NO_ID};
    LoopId dot_loop = choose_dot_loop(nest, design);
    if (nest->update != UPDATE_RECURRENCE && fits_one_type(&nest->statement) &&
        !has_narrow_dot_product(nest, design, dot_loop)) {
        choose_lanes(nest, design, &blocking);
    }
    if (blocking.lane_loop == NO_ID) {
        blocking.dot_loop = dot_loop;
    } else if (nest->reductions) {
        choose_rows(nest, design, &blocking);
    }
    return blocking;
}
