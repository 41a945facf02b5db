/* The `time` objective: the smallest pools among the plans that are nearly as fast as the fastest
 * that fits. */
#ifndef SCHEDC_PLAN_CHOOSE_BALANCE_H
#define SCHEDC_PLAN_CHOOSE_BALANCE_H

#include "plan/choose/planner.h"

/* It judges schedules by their live bytes, and places only the few that may win. It can end with
 * nothing that fits, where offer_smallest would find something. */
void offer_balanced(Planner *planner);

#endif
