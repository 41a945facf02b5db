/* `--previous`: a plan that differs as little as it can from an earlier one. */
#ifndef SCHEDC_PLAN_CHOOSE_PREVIOUS_H
#define SCHEDC_PLAN_CHOOSE_PREVIOUS_H

#include "plan/choose/planner.h"

/* NULL unless it fits, is other than `fresh`, and is within 5% of `fresh` in time and in every
 * pool. `fresh` is the best plan made without regard to the earlier one, or NULL. */
Candidate *follow_previous(Planner *planner, const Plan *previous, const Candidate *fresh);

#endif
