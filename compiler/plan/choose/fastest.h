/* The searches for a fast schedule, with and without a limit on live bytes. */
#ifndef SCHEDC_PLAN_CHOOSE_FASTEST_H
#define SCHEDC_PLAN_CHOOSE_FASTEST_H

#include "plan/choose/planner.h"

/* A schedule, and the most bytes that are live in it. */
typedef struct {
    Schedule schedule;
    Load peak;
} Draft;

/* Memory is not considered. It may raise the planner's bound on time. */
Draft find_fastest(Planner *planner, uint64_t steps);

typedef struct {
    Load limit; /* at least the lean order's peak */
    Cycles goal;
    const TaskId *guide; /* an order to stay close to */
    uint64_t steps;
    bool needs_goal; /* a slower schedule is of no use, and may come back as a makespan of UNLIMITED
                      */
} Squeeze;

/* Adds what it spent to `steps_spent`. */
Draft find_fastest_within(Planner *planner, Squeeze squeeze, uint64_t *steps_spent);

/* The same from a random start, for when a schedule packs badly. It ignores the guide, and is false
 * if it does not reach the goal. */
bool find_another_within(Planner *planner, Squeeze squeeze, Budget *budget, Draft *draft);

#endif
