/* The search for the smallest pools, however slow. */
#ifndef SCHEDC_PLAN_CHOOSE_SMALLEST_H
#define SCHEDC_PLAN_CHOOSE_SMALLEST_H

#include "plan/choose/planner.h"

/* Offers the order of least peak, and other orders if that does not pack down to its peak. */
void offer_smallest(Planner *planner);

#endif
