/* Schedules again once addresses are fixed. Every order that follows a finished plan's edges needs
 * only those edges at the plan's addresses. */
#ifndef SCHEDC_PLAN_CHOOSE_REASSIGN_H
#define SCHEDC_PLAN_CHOOSE_REASSIGN_H

#include "model/flow.h"

/* Fills in the schedule, and returns true, if it finds one that is faster than the plan. */
bool reassign(Schedule *schedule, const Flow *flow, const Plan *plan, uint64_t steps);

#endif
