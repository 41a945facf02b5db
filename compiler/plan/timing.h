/* Depths, start times and the makespan, from a plan's steps and edges. */
#ifndef SCHEDC_PLAN_TIMING_H
#define SCHEDC_PLAN_TIMING_H

#include "model/plan.h"

/* Follows the rules in plan/finish.h. With `fixed_times`, only joins are given a time. */
void plan_set_times(Plan *plan);

#endif
