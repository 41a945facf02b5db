/* Offers plans for `levels` mode whose reuse adds no level. */
#ifndef SCHEDC_PLAN_CHOOSE_BY_LEVELS_H
#define SCHEDC_PLAN_CHOOSE_BY_LEVELS_H

#include "plan/choose/offer.h"
#include "plan/order/levels.h"

Verdict offer_levelling(Planner *planner, Levelling levelling);

/* `fast_order` is that of the fastest schedule. True if one of the plans fits. */
bool offer_levelled(Planner *planner, const TaskId *fast_order);

#endif
