/* Exact search for blocks of any shape. Every block starts at its lowest origin; where two slabs
 * collide, it tries each above the other. It has no bound from loads, so it suits small problems.
 */
#ifndef SCHEDC_PLAN_PACK_PAIRS_H
#define SCHEDC_PLAN_PACK_PAIRS_H

#include "plan/pack/descent.h"

enum { PAIRS_SLAB_LIMIT = 96 };

/* Fills `origins` on SEARCH_FOUND. Gives up once `*steps`, which it adds to, reaches the limit. */
SearchOutcome search_pairs(const Instance *instance, Bytes ceiling, Bytes *origins, uint64_t *steps,
                           uint64_t step_limit);

#endif
