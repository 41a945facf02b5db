#include "tvm/range.h"

enum { SHIFT_LIMIT = 60 };

static bool is_finite(Range range) {
    return range.least > -RANGE_LIMIT && range.most < RANGE_LIMIT;
}

static Range truth(bool always, bool never) {
    return (Range){always, !never};
}

/* RANGE_LIMIT when the result is too large. */
static int64_t apply_exactly(Operator op, int64_t left, int64_t right) {
    int64_t product;
    switch (op) {
    case OP_ADD:
        return left + right;
    case OP_SUBTRACT:
        return left - right;
    case OP_DIVIDE:
        return left / right;
    case OP_SHIFT_RIGHT:
        return left >> right;
    default:
        right = op == OP_SHIFT_LEFT ? INT64_C(1) << right : right;
        return __builtin_mul_overflow(left, right, &product) ? RANGE_LIMIT : product;
    }
}

/* For operators that are monotonic in each operand, whose extremes are at the corners. */
static Range corners(Operator op, Range left, Range right) {
    bool is_shift = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
    if ((is_shift && !range_holds((Range){0, SHIFT_LIMIT}, right)) ||
        (op == OP_DIVIDE && !range_is_true(right))) {
        return ANY_VALUE;
    }
    Range result = NO_VALUES;
    for (int corner = 0; corner < 4; corner++) {
        int64_t value = apply_exactly(op, corner & 1 ? left.most : left.least,
                                      corner & 2 ? right.most : right.least);
        result = range_join(result, (Range){value, value});
    }
    return is_finite(result) ? result : ANY_VALUE;
}

static Range remainder_of(Range left, Range right) {
    if (right.least <= 0 || !is_finite(right)) {
        return ANY_VALUE;
    }
    if (range_is_point(right) && is_finite(left) &&
        left.least / right.least == left.most / right.least) {
        return (Range){left.least % right.least, left.most % right.least};
    }
    return (Range){left.least < 0 ? 1 - right.most : 0, right.most - 1};
}

static Range bitwise(Operator op, Range left, Range right) {
    if (range_is_point(left) && range_is_point(right)) {
        int64_t value = op == OP_BIT_AND  ? left.least & right.least
                        : op == OP_BIT_OR ? left.least | right.least
                                          : left.least ^ right.least;
        return (Range){value, value};
    }
    if (op == OP_BIT_AND && (left.least >= 0 || right.least >= 0)) {
        bool left_limits = right.least < 0 || (left.least >= 0 && left.most < right.most);
        return (Range){0, left_limits ? left.most : right.most};
    }
    return left.least >= 0 && right.least >= 0 ? (Range){0, corners(OP_ADD, left, right).most}
                                               : ANY_VALUE;
}

/* Two infinite bounds say nothing about each other. */
static bool always_at_most(Range left, Range right) {
    return left.most <= right.least && left.most < RANGE_LIMIT && right.least > -RANGE_LIMIT;
}

static Range compare(Operator op, Range left, Range right) {
    bool apart = left.most < right.least || right.most < left.least;
    bool same = range_is_point(left) && range_is_point(right) && !apart;
    switch (op) {
    case OP_LESS:
        return truth(left.most < right.least, always_at_most(right, left));
    case OP_LESS_EQUAL:
        return truth(always_at_most(left, right), right.most < left.least);
    case OP_GREATER:
        return compare(OP_LESS, right, left);
    case OP_GREATER_EQUAL:
        return compare(OP_LESS_EQUAL, right, left);
    default:
        return op == OP_EQUAL ? truth(same, apart) : truth(apart, same);
    }
}

static Range extreme(Operator op, Range left, Range right) {
    bool wants_least = op == OP_MIN;
    return (Range){(left.least < right.least) == wants_least ? left.least : right.least,
                   (left.most < right.most) == wants_least ? left.most : right.most};
}

Range range_apply(Operator op, Range left, Range right) {
    switch (op) {
    case OP_REMAINDER:
        return remainder_of(left, right);
    case OP_BIT_AND:
    case OP_BIT_OR:
    case OP_BIT_XOR:
        return bitwise(op, left, right);
    case OP_AND:
        return truth(range_is_true(left) && range_is_true(right),
                     range_is_false(left) || range_is_false(right));
    case OP_OR:
        return truth(range_is_true(left) || range_is_true(right),
                     range_is_false(left) && range_is_false(right));
    case OP_MIN:
    case OP_MAX:
        return extreme(op, left, right);
    case OP_COMMA:
    case OP_HIDDEN:
        return ANY_VALUE;
    default:
        if (op >= OP_LESS) {
            return compare(op, left, right);
        }
        return is_finite(left) && is_finite(right) ? corners(op, left, right) : ANY_VALUE;
    }
}
