/* The first step of problem_new. */
#ifndef SCHEDC_PLAN_SPILL_TILES_H
#define SCHEDC_PLAN_SPILL_TILES_H

#include "plan/spill/problem.h"

/* Fills in `tiles`, `slot_tiles` and `pools`. */
void cut_tiles(Region *region, Problem *problem);

#endif
