/* Plans for a graph whose ops differ in `priority`. Only ties are left to the search. */
#ifndef SCHEDC_PLAN_CHOOSE_PRIORITIES_H
#define SCHEDC_PLAN_CHOOSE_PRIORITIES_H

#include "plan/choose/planner.h"

/* In what it offers, no op starts while a ready one of higher priority waits for the same lane. */
void offer_by_priority(Planner *planner);

#endif
