/* In `levels` mode a barrier follows each depth, so an edge that reuse adds can cost a whole level
 * even where the schedule has time for it. */
#ifndef SCHEDC_PLAN_ORDER_LEVELS_H
#define SCHEDC_PLAN_ORDER_LEVELS_H

#include "plan/order/net.h"

/* The run's time, with each level shared evenly among the workers. */
Cycles time_by_levels(const Plan *plan);

/* Sorts a legal order by depth and gives each task its depth as its start. Place the result with
 * REUSE_BY_START. */
Schedule schedule_by_levels(Region *region, const Net *net, const TaskId *order);

#endif
