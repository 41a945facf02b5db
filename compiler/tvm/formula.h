/* An integer as a formula of loop counters, constants and values that depend on data. */
#ifndef SCHEDC_TVM_FORMULA_H
#define SCHEDC_TVM_FORMULA_H

#include "base/region.h"
#include "tvm/range.h"

enum { LOOP_DEPTH_LIMIT = 32 };

typedef uint32_t LoopSet; /* a bit for each depth */

typedef enum {
    FORMULA_CONSTANT,
    FORMULA_DATA,    /* some value in its range */
    FORMULA_COUNTER, /* of the loop at `depth`, from 0 */
    FORMULA_BINARY,
    FORMULA_CHOICE, /* test ? left : right */
} FormulaKind;

typedef struct Formula Formula;

struct Formula {
    FormulaKind kind;
    Operator op;
    Range range;
    LoopSet loops;
    uint32_t depth;
    uint32_t size; /* nodes, counting shared ones each time */
    const Formula *test, *left, *right;
};

const Formula *formula_data(Region *region, Range range);
const Formula *formula_constant(Region *region, int64_t value);
const Formula *formula_counter(Region *region, uint32_t depth, int64_t count);
const Formula *formula_apply(Region *region, Operator op, const Formula *left,
                             const Formula *right);
const Formula *formula_choose(Region *region, const Formula *test, const Formula *left,
                              const Formula *right);

/* True when the two always have the same value. */
bool formula_equals(const Formula *left, const Formula *right);

/* Its values while each loop's counter is in `counters[depth]`. */
Range formula_range(const Formula *formula, const Range *counters);

#endif
