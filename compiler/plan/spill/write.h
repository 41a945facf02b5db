/* Writes an itinerary down as a Plan, which still needs plan_finish. */
#ifndef SCHEDC_PLAN_SPILL_WRITE_H
#define SCHEDC_PLAN_SPILL_WRITE_H

#include "plan/spill/bounds.h"
#include "plan/spill/stays.h"

Plan *write_spill_plan(const Problem *problem, const Itinerary *itinerary,
                       const SpillBounds *bounds);

#endif
