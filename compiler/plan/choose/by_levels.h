/* Offers plans for `levels` mode whose reuse adds no level. */
#ifndef SCHEDC_PLAN_CHOOSE_BY_LEVELS_H
#define SCHEDC_PLAN_CHOOSE_BY_LEVELS_H

#include "plan/choose/planner.h"

/* `fast_order` is that of the fastest schedule. True if one of the plans fits. */
bool offer_levelled(Planner *planner, const TaskId *fast_order);

#endif
