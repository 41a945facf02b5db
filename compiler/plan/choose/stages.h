/* Runs the stages of the search that a graph and its options call for. */
#ifndef SCHEDC_PLAN_CHOOSE_STAGES_H
#define SCHEDC_PLAN_CHOOSE_STAGES_H

#include "plan/choose/planner.h"

/* Leaves something on the shortlist, if only a plan that does not fit. */
void run_stages(Planner *planner);

/* Offers a schedule that meets deadlines, with less and less reuse, since reuse may delay it. */
void offer_on_time(Planner *planner, const Schedule *schedule);

#endif
