/* The releases and deadlines of a graph that has them, as the spill search needs them. */
#ifndef SCHEDC_PLAN_SPILL_DUES_H
#define SCHEDC_PLAN_SPILL_DUES_H

#include "plan/spill/action.h"
#include "plan/spill/problem.h"

/* Each array is by node. */
struct Dues {
    Cycles *releases;
    Cycles *latest_ends; /* to end later makes an op late, this one or one after it; or UNLIMITED */

    /* Its place in an order that is on time in pools of any size. NULL if none is known. */
    uint64_t *urgencies;
};

/* NULL when no op has a release or a deadline, or when the problem is an order alone. */
Dues *dues_new(Region *region, const Problem *problem);

/* The search knows nothing of handovers and barriers. This brings each deadline forward by what
 * they added to the op's simulated end in the finished plan. False when that changes nothing. */
bool dues_tighten(Dues *dues, const Problem *problem, const ActionVec *simulated, const Plan *plan);

#endif
