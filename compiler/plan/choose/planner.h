/* What the stages of a search over one Flow share. */
#ifndef SCHEDC_PLAN_CHOOSE_PLANNER_H
#define SCHEDC_PLAN_CHOOSE_PLANNER_H

#include "plan/choose/shortlist.h"
#include "plan/order/lean.h"
#include "plan/order/memory_bound.h"

typedef struct {
    Region *region;
    const Flow *flow;
    const Options *options;
    Shortlist *shortlist;
    Net net;
    OverwriteVec overwrites;
    uint64_t steps; /* the effort; each stage takes a stated share */
    uint64_t seed;

    Bytes *capacities; /* by pool */
    PoolBound *bounds; /* by pool */
    Cycles time_bound;
    bool has_pool_choices;

    Accounts accounts;
    Load limit;     /* the capacities, as the accounts see them */
    LeanOrder lean; /* its order is NULL until planner_lean finds it */
    uint64_t lean_steps;

    Bytes unlimited_peak; /* of the fastest schedule */

    /* Which of two ways to list-schedule within a limit did better last time. */
    bool prefers_critical_path, has_tried_both;
} Planner;

Planner *planner_new(Region *region, const Flow *flow, const Options *options,
                     Shortlist *shortlist);

/* Counts each group in the given pool from now on. Capacities limit the accounts if `limited`. */
void planner_set_pools(Planner *planner, const PoolId *pools, bool limited);

/* The most that the accounts can show in pools of these sizes. */
Load planner_limit(const Planner *planner, const Bytes *sizes);

/* The order of least peak, or the listed one if that must be kept. Raises the pools' bounds. */
const LeanOrder *planner_lean(Planner *planner);

/* The same, searched for as if nothing else mattered. */
const LeanOrder *planner_leanest(Planner *planner);

/* The pools' lower bounds as the accounts see them. */
Load planner_floor(const Planner *planner);

/* The least that all pools together can be, rounded as the accounts round, with this peak. */
Bytes planner_least_size(const Planner *planner, Load peak);

/* True when a lower bound is above a capacity. */
bool planner_cannot_fit(const Planner *planner);

/* The packer's first heuristics run whatever their budget, so a search that places many schedules
 * can go far over its own. From then on it does only what it must. */
bool planner_is_overdrawn(const Planner *planner);

/* How many times a stage may go over the whole graph, between `least` and `most`. */
uint32_t planner_passes(const Planner *planner, uint32_t least, uint32_t most);

#endif
