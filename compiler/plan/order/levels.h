/* In `levels` mode a barrier follows each depth, so an edge that reuse adds can cost a whole level
 * even where the schedule has time for it. */
#ifndef SCHEDC_PLAN_ORDER_LEVELS_H
#define SCHEDC_PLAN_ORDER_LEVELS_H

#include "plan/order/net.h"

/* The run's time, with each level shared evenly among the workers. */
Cycles time_by_levels(const Plan *plan);

/* Each task gets the first level that its inputs and its unit allow, and that comes after those of
 * all tasks `width` or more places before it in the legal `order`. Narrow levels keep less live. */
typedef struct {
    const TaskId *order;
    uint32_t width;
} Levelling;

/* As time_by_levels counts it. */
Cycles levelling_time(const Net *net, Levelling levelling);

/* Each task has its depth as its start. Place the result with REUSE_BY_START. */
Schedule levelling_schedule(Region *region, const Net *net, Levelling levelling);

/* With levels as wide as they come. */
static inline Schedule schedule_by_levels(Region *region, const Net *net, const TaskId *order) {
    return levelling_schedule(region, net, (Levelling){order, net->count});
}

#endif
