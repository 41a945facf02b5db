/* C's integer operators on ranges of values. On single values they are exact. */
#ifndef SCHEDC_TVM_RANGE_H
#define SCHEDC_TVM_RANGE_H

#include "base/types.h"

/* A bound at this magnitude stands for infinity. */
#define RANGE_LIMIT (INT64_C(1) << 61)

typedef struct {
    int64_t least, most;
} Range;

#define ANY_VALUE ((Range){-RANGE_LIMIT, RANGE_LIMIT})

typedef enum {
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_AND,
    OP_OR,
    OP_COMMA,
    OP_MIN,
    OP_MAX,
    OP_HIDDEN, /* written inside a macro, so it may be any of them */
} Operator;

Range range_apply(Operator op, Range left, Range right);

static inline bool range_is_point(Range range) {
    return range.least == range.most && range.least > -RANGE_LIMIT && range.most < RANGE_LIMIT;
}

static inline bool range_is_true(Range range) {
    return range.least > 0 || range.most < 0;
}

static inline bool range_is_false(Range range) {
    return range.least == 0 && range.most == 0;
}

static inline bool range_holds(Range outer, Range inner) {
    return outer.least <= inner.least && inner.most <= outer.most;
}

/* Holds nothing, and is the identity of range_join. */
#define NO_VALUES ((Range){RANGE_LIMIT, -RANGE_LIMIT})

static inline bool range_is_empty(Range range) {
    return range.least > range.most;
}

static inline Range range_join(Range left, Range right) {
    return (Range){left.least < right.least ? left.least : right.least,
                   left.most > right.most ? left.most : right.most};
}

static inline Range range_meet(Range left, Range right) {
    return (Range){left.least > right.least ? left.least : right.least,
                   left.most < right.most ? left.most : right.most};
}

#endif
