/* What no order, address or spill can beat. */
#ifndef SCHEDC_PLAN_SPILL_BOUNDS_H
#define SCHEDC_PLAN_SPILL_BOUNDS_H

#include "plan/spill/problem.h"

typedef struct {
    Cycles cycles;
    Bytes traffic;
    Bytes peak;      /* of an order alone */
    Bytes *operands; /* by pool: the most that one op needs */
} SpillBounds;

SpillBounds find_spill_bounds(Region *region, const Problem *problem);

#endif
