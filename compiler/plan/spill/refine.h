/* The second stage for a goal: local search, with all the steps that are left. The best recipe does
 * not always refine best, so as many finalists start as the budget allows, and after each round the
 * worse half drops out. */
#ifndef SCHEDC_PLAN_SPILL_REFINE_H
#define SCHEDC_PLAN_SPILL_REFINE_H

#include "plan/spill/trials.h"

void refine(Seeker *seeker, Trials *trials);

#endif
