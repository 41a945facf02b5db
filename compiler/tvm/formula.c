#include "tvm/formula.h"

/* Past this size only the range is kept, since evaluation walks shared parts again. */
enum { FORMULA_SIZE_LIMIT = 400 };

static const Formula *keep(Region *region, Formula formula) {
    if (range_is_point(formula.range)) {
        formula = (Formula){FORMULA_CONSTANT, .range = formula.range, .size = 1};
    } else if (formula.loops == 0 || formula.size > FORMULA_SIZE_LIMIT) {
        formula = (Formula){FORMULA_DATA, .range = formula.range, .size = 1};
    }
    return COPY_ARRAY(region, &formula, 1);
}

const Formula *formula_data(Region *region, Range range) {
    return keep(region, (Formula){.range = range});
}

const Formula *formula_constant(Region *region, int64_t value) {
    Range range = {value, value};
    return formula_data(region, range_is_point(range) ? range : ANY_VALUE);
}

const Formula *formula_counter(Region *region, uint32_t depth, int64_t count) {
    return keep(region, (Formula){FORMULA_COUNTER, .range = {0, count - 1},
                                  .loops = (LoopSet)1 << depth, .depth = depth, .size = 1});
}

const Formula *formula_apply(Region *region, Operator op, const Formula *left,
                             const Formula *right) {
    return keep(region, (Formula){FORMULA_BINARY, op, range_apply(op, left->range, right->range),
                                  left->loops | right->loops, .size = left->size + right->size + 1,
                                  .left = left, .right = right});
}

const Formula *formula_choose(Region *region, const Formula *test, const Formula *left,
                              const Formula *right) {
    if (range_is_true(test->range) || formula_equals(left, right)) {
        return left;
    }
    if (range_is_false(test->range)) {
        return right;
    }
    return keep(region, (Formula){FORMULA_CHOICE, .range = range_join(left->range, right->range),
                                  .loops = test->loops | left->loops | right->loops,
                                  .size = test->size + left->size + right->size + 1, .test = test,
                                  .left = left, .right = right});
}

bool formula_equals(const Formula *left, const Formula *right) {
    if (left == right || left->kind != right->kind) {
        return left == right;
    }
    if (left->kind == FORMULA_BINARY) {
        return left->op == right->op && formula_equals(left->left, right->left) &&
               formula_equals(left->right, right->right);
    }
    return left->kind == FORMULA_CONSTANT && left->range.least == right->range.least;
}

Range formula_range(const Formula *formula, const Range *counters) {
    if (formula->kind == FORMULA_COUNTER) {
        return counters[formula->depth];
    }
    if (formula->loops == 0) {
        return formula->range;
    }
    Range left = formula_range(formula->left, counters);
    Range right = formula_range(formula->right, counters);
    if (formula->kind == FORMULA_BINARY) {
        return range_apply(formula->op, left, right);
    }
    Range test = formula_range(formula->test, counters);
    return range_is_true(test) ? left : range_is_false(test) ? right : range_join(left, right);
}
