/* Schedules again once addresses are fixed. Every order that follows a finished plan's edges needs
 * those same edges, so it can keep the plan's addresses. */
#ifndef SCHEDC_PLAN_CHOOSE_REASSIGN_H
#define SCHEDC_PLAN_CHOOSE_REASSIGN_H

#include "model/flow.h"

/* Overwrites the plan's schedule, and returns true, if it finds a faster one. */
bool reassign(Schedule *schedule, const Flow *flow, const Plan *plan, uint64_t steps);

#endif
