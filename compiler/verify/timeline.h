/* Replays each board of a timeline, with a model of its staging registers. */
#ifndef SCHEDC_VERIFY_TIMELINE_H
#define SCHEDC_VERIFY_TIMELINE_H

#include "base/diag.h"
#include "model/plan.h"

/* For a plan whose steps call each op once, on its unit and for its cycles. False after errors. */
bool verify_timeline(const Plan *plan, Diag *diag);

#endif
