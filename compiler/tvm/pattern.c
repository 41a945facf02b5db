#include "tvm/pattern.h"

#include <stdlib.h>

/* Larger factors and constants stay inside a piece, so that sums here cannot overflow. */
#define FACTOR_LIMIT (INT64_C(1) << 26)

static bool is_small_constant(const Formula *formula, int64_t factor) {
    return formula->kind == FORMULA_CONSTANT &&
           llabs(formula->range.least) <= FACTOR_LIMIT / llabs(factor);
}

/* False when there are too many pieces. */
static bool add_formula(Pattern *pattern, const Formula *formula, int64_t factor) {
    const Formula *left = formula->left, *right = formula->right;
    Operator op = formula->kind == FORMULA_BINARY ? formula->op : OP_HIDDEN;
    if (formula->kind == FORMULA_CONSTANT &&
        llabs(formula->range.least) <= UINT32_MAX / llabs(factor)) {
        pattern->base += factor * formula->range.least;
    } else if (formula->kind == FORMULA_COUNTER) {
        pattern->strides[formula->depth] += factor;
    } else if (op == OP_ADD || op == OP_SUBTRACT) {
        return add_formula(pattern, left, factor) &&
               add_formula(pattern, right, op == OP_ADD ? factor : -factor);
    } else if (op == OP_MULTIPLY && is_small_constant(right, factor)) {
        return add_formula(pattern, left, factor * right->range.least);
    } else if (op == OP_MULTIPLY && is_small_constant(left, factor)) {
        return add_formula(pattern, right, factor * left->range.least);
    } else if (pattern->piece_count < PATTERN_PIECE_LIMIT) {
        pattern->pieces[pattern->piece_count++] = (Piece){factor, formula};
    } else {
        return false;
    }
    return true;
}

Pattern pattern_of(const Site *site) {
    Pattern pattern = {.site = site};
    if (!range_holds((Range){-(int64_t)UINT32_MAX, UINT32_MAX}, site->offset->range) ||
        !add_formula(&pattern, site->offset, 1)) {
        pattern = (Pattern){.site = site, .pieces = {{1, site->offset}}, .piece_count = 1};
    }
    for (uint32_t i = 0; i < pattern.piece_count; i++) {
        pattern.tangled |= pattern.pieces[i].formula->loops;
    }
    for (const Scope *scope = site->scope; scope->outer; scope = scope->outer) {
        if (scope->condition) {
            pattern.tangled |= scope->condition->loops;
        } else {
            pattern.counters[scope->depth - 1] = (Range){0, scope->count - 1};
        }
    }
    return pattern;
}

static Range add_scaled(Range sum, int64_t factor, Range range) {
    return range_apply(OP_ADD, sum, range_apply(OP_MULTIPLY, (Range){factor, factor}, range));
}

Range pattern_bytes(const Pattern *pattern) {
    Range bytes = {pattern->base, pattern->base + (int64_t)pattern->site->width - 1};
    for (uint32_t depth = 0; depth < pattern->site->scope->depth; depth++) {
        if (pattern->strides[depth]) {
            bytes = add_scaled(bytes, pattern->strides[depth], pattern->counters[depth]);
        }
    }
    for (uint32_t i = 0; i < pattern->piece_count; i++) {
        Piece piece = pattern->pieces[i];
        bytes = add_scaled(bytes, piece.factor, formula_range(piece.formula, pattern->counters));
    }
    return bytes;
}

Range pattern_truth(const Pattern *pattern) {
    Range truth = {1, 1};
    for (const Scope *scope = pattern->site->scope; scope->outer; scope = scope->outer) {
        if (scope->condition) {
            truth = range_apply(OP_AND, truth, formula_range(scope->condition, pattern->counters));
        }
    }
    return truth;
}

static void insert_dimension(Lattice *lattice, Dimension dimension) {
    uint32_t slot = lattice->dimension_count++;
    for (; slot > 0 && lattice->dimensions[slot - 1].stride > dimension.stride; slot--) {
        lattice->dimensions[slot] = lattice->dimensions[slot - 1];
    }
    lattice->dimensions[slot] = dimension;
}

Lattice pattern_lattice(const Pattern *pattern, LoopSet loops) {
    Lattice lattice = {.start = pattern->base, .run = (int64_t)pattern->site->width};
    for (uint32_t depth = 0; depth < pattern->site->scope->depth; depth++) {
        int64_t stride = pattern->strides[depth], last = pattern->counters[depth].most;
        if (stride && (loops >> depth & 1)) {
            lattice.start += stride < 0 ? stride * last : 0;
            insert_dimension(&lattice, (Dimension){llabs(stride), last + 1});
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < lattice.dimension_count; i++) {
        Dimension dimension = lattice.dimensions[i];
        if (dimension.stride <= lattice.run) {
            lattice.run += dimension.stride * (dimension.count - 1);
        } else {
            lattice.dimensions[kept++] = dimension;
        }
    }
    lattice.dimension_count = kept;
    return lattice;
}
