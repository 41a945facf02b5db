/* The first stage for a goal. It tries recipes on the whole graph: first a grid of the knobs that
 * only pay together, then a climb from the best few, which it remembers for the next goal. */
#ifndef SCHEDC_PLAN_SPILL_TRIALS_H
#define SCHEDC_PLAN_SPILL_TRIALS_H

#include "plan/spill/seeker.h"

typedef struct Trials Trials;

Trials *trials_new(Seeker *seeker, const Leads *coarse);

/* Offers the seeker the best drafts that it finds. */
void try_recipes(Trials *trials, uint64_t steps);

/* Writes the draft of a recipe that did well, the best at rank 0, and returns its cost.
 * COST_REJECTED past the last. */
Cost draft_finalist(Trials *trials, uint32_t rank, Draft *draft);

#endif
