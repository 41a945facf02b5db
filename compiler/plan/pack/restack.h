/* Simulated annealing, at one low temperature, on the order in which blocks are stacked. A move
 * costs the same however long the problem is, so this suits those that are nearly full from start
 * to end. */
#ifndef SCHEDC_PLAN_PACK_RESTACK_H
#define SCHEDC_PLAN_PACK_RESTACK_H

#include "plan/pack/packer.h"
#include "plan/pack/stacking.h"

typedef struct Restacker Restacker;

/* Needs stacking_applies. */
Restacker *restacker_new(Packer *packer);

/* Goes on for a short while, from the best packing if another search has found a lower one. */
void restack(Restacker *restacker);

#endif
