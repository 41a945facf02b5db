/* The error for a graph of which no plan fits. */
#ifndef SCHEDC_PLAN_CHOOSE_OVERFLOW_H
#define SCHEDC_PLAN_CHOOSE_OVERFLOW_H

#include "base/diag.h"
#include "plan/choose/planner.h"

/* For each pool that overflows in the nearest miss: by how much, whether that is proved, and what
 * is live at its peak. */
void report_overflow(const Planner *planner, const Candidate *miss, Diag *diag);

#endif
