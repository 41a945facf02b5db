/* Searches for the best draft, for one goal after another: to be on time, to move few bytes, and
 * to take few cycles within a limit on bytes that the second goal sets. An order alone has one
 * goal, its peak. */
#ifndef SCHEDC_PLAN_SPILL_GOALS_H
#define SCHEDC_PLAN_SPILL_GOALS_H

#include "plan/spill/bounds.h"
#include "plan/spill/seeker.h"

/* The seeker holds the best run that was found, which may have faults or be late. */
const Seeker *pursue_goals(Region *region, const Problem *problem, const SpillBounds *bounds);

#endif
