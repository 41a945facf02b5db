/* The stage for deadlines and memory together, which the other stages each meet alone. */
#ifndef SCHEDC_PLAN_CHOOSE_ON_TIME_H
#define SCHEDC_PLAN_CHOOSE_ON_TIME_H

#include "plan/choose/planner.h"

/* For a graph with deadlines, after the other stages. If nothing yet both fits and is on time, it
 * searches within the capacities; for `peak`, it then goes on with ever lower limits. */
void search_on_time(Planner *planner);

#endif
