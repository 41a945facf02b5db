/* Heuristics that place each block once, in some order. */
#ifndef SCHEDC_PLAN_PACK_GREEDY_H
#define SCHEDC_PLAN_PACK_GREEDY_H

#include "base/sort.h"
#include "plan/pack/occupancy.h"
#include "plan/pack/packer.h"

typedef struct {
    Packer *packer;
    Occupancy occupancy;
    Keyed *order;   /* of the blocks */
    Bytes *origins; /* by block, from the last pass */
    Bytes lowest_skyline;
} Greedy;

Greedy greedy_new(Packer *packer);

/* Tries the fixed orders: the first few whatever the budget, the others while it lasts. */
void greedy_try_orders(Greedy *greedy);

/* Sorts `order` by its keys, gives each block in turn the lowest origin that is free, offers the
 * packing and returns its height. */
Bytes greedy_first_fit(Greedy *greedy);

#endif
