/* What the stages of the search share: a goal, a budget and the best steps so far. */
#ifndef SCHEDC_PLAN_SPILL_SEEKER_H
#define SCHEDC_PLAN_SPILL_SEEKER_H

#include "base/random.h"
#include "plan/spill/window.h"

typedef struct {
    Region *region;
    const Leads *leads;
    Window *window;
    Random random;
    Goal goal;
    uint64_t step_limit; /* in `window->steps` */
    float *lane_weights; /* see Window; from the best run */

    Draft best;
    Cost best_cost; /* COST_REJECTED before the first */
    ActionVec best_actions;
    NodeId fault_node; /* of the best run's first fault */
    PoolId fault_pool;
} Seeker;

Seeker *seeker_new(Region *region, const Leads *leads);

/* The steps that may still be taken; 0 once the goal is met. */
uint64_t seeker_steps_left(const Seeker *seeker);

/* Keeps the window's settled run of `draft`, if it is the best so far. */
bool seeker_offer(Seeker *seeker, const Draft *draft, Cost cost);

#endif
