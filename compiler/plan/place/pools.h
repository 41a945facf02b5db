/* Chooses a pool for each bundle that accepts several. */
#ifndef SCHEDC_PLAN_PLACE_POOLS_H
#define SCHEDC_PLAN_PLACE_POOLS_H

#include "plan/place/bundle.h"

/* By bundle: the best pool in which its bytes, with the others live there, stay within `room` (by
 * pool). When no such choice is found for all, some go where they overflow least. */
PoolId *choose_pools(Region *region, const Graph *graph, const Bundles *bundles, const Bytes *room);

#endif
