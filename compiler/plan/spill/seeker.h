/* What the stages of the search share: a goal, a budget and the best steps so far. */
#ifndef SCHEDC_PLAN_SPILL_SEEKER_H
#define SCHEDC_PLAN_SPILL_SEEKER_H

#include "base/random.h"
#include "plan/spill/window.h"

typedef struct {
    Objective objective;
    Bytes most_bytes;   /* the traffic that OBJECTIVE_TIME may use */
    Bytes enough_bytes; /* the search stops at these */
    Cycles enough_cycles;
} Goal;

typedef struct {
    Region *region;
    const Leads *leads;
    Window *window;
    Random random;
    Goal goal;
    uint64_t step_limit; /* in `window->steps` */
    float *lane_weights;

    Draft best;
    Cost best_cost; /* COST_REJECTED before the first */
    EventVec best_events;
    NodeId fault_node;
    PoolId fault_pool;
} Seeker;

Seeker *seeker_new(Region *region, const Leads *leads);
Draft draft_new(Region *region, const Leads *leads);
void draft_copy(Draft *to, const Draft *from, const Leads *leads);

bool cost_is_better(const Goal *goal, Cost one, Cost other);

/* The steps that may still be taken; 0 once the goal is met. */
uint64_t seeker_steps_left(const Seeker *seeker);

/* Keeps the window's settled run of `draft`, if it is the best so far. */
bool seeker_offer(Seeker *seeker, const Draft *draft, Cost cost);

/* Recipes for orders and policies, which are tried on the whole graph. The best ones are remembered
 * from one goal to the next. */
typedef struct Cookbook Cookbook;
Cookbook *cookbook_new(Seeker *seeker, const Leads *coarse);
void try_recipes(Cookbook *cookbook, uint64_t steps);

/* The draft of a recipe that did well, from rank 0 down, and its cost; COST_REJECTED past the last.
 */
Cost draft_finalist(Cookbook *cookbook, uint32_t rank, Draft *draft);

/* Local search from the best draft and the finalists, with all the steps that are left. */
void refine(Seeker *seeker, Cookbook *cookbook);

#endif
