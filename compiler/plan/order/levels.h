/* In `levels` mode a barrier follows each depth, so an edge that reuse adds can cost a whole level
 * even where the schedule has time for it. */
#ifndef SCHEDC_PLAN_ORDER_LEVELS_H
#define SCHEDC_PLAN_ORDER_LEVELS_H

#include "plan/order/net.h"

/* A plan's times leave out the barriers, so this puts them in, each at the cost of a handover. By
 * step; a join gets 0. */
Cycles *ends_by_levels(Region *region, const Plan *plan, uint32_t worker_count);

/* The last of those, on the plan's own workers, and no less than its makespan. */
Cycles time_by_levels(const Plan *plan);

/* Each task gets the first level that its inputs and its unit allow, and that comes after those of
 * all tasks `width` or more places before it in the legal `order`. Narrow levels keep less live. */
typedef struct {
    const TaskId *order;
    uint32_t width;
    bool longest_first; /* within a level, so that the workers reach the barrier together */
} Levelling;

/* As time_by_levels counts it. */
Cycles levelling_time(const Net *net, Levelling levelling);

/* Each task has its depth as its start. Place the result with REUSE_BY_START. */
Schedule levelling_schedule(Region *region, const Net *net, Levelling levelling);

/* With levels as wide as they come. */
static inline Schedule schedule_by_levels(Region *region, const Net *net, const TaskId *order) {
    return levelling_schedule(region, net, (Levelling){order, .width = net->count});
}

#endif
