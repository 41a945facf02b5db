/* The spill pass. It takes a Flow that overflows its pools, and gives a Plan: an order, addresses
 * and spills, chosen together. The plan keeps to every capacity, deadline and limit on traffic. The
 * search is not exact, so a refusal that speaks of what was found proves nothing.
 *
 *   problem.h   the Flow as nodes and tiles; fit.h refuses what cannot fit
 *   leads.h     the nodes whose order is searched
 *   goals.h     the search, which varies a Draft (draft.h), in two stages for each goal:
 *     trials.h    whole drafts from recipes (recipe.h), with orders built from structure (orders.h)
 *     refine.h    sweeps (sweep.h) of small changes (moves.h)
 *   window.h    what both stages judge a draft by: it runs one, which gives a Cost and Actions
 *   stays.h     the best run's stays, which write.h makes a Plan */
#ifndef SCHEDC_PLAN_SPILL_SPILL_H
#define SCHEDC_PLAN_SPILL_SPILL_H

#include "base/diag.h"
#include "model/flow.h"
#include "model/spill.h"

/* A plan that has been through plan_finish, or NULL after an error. With `order_only` it spills
 * nothing and has the least peak found, whatever the capacities. */
Plan *plan_spill(const Flow *flow, const Options *options, Diag *diag);

#endif
