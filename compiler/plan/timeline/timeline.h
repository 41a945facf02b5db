/* The timeline pass. It takes a timeline's Flow, and gives a Schedule with the events where the
 * user put them and the LOADs where they fit. Each board in each epoch is a shift (shift.h), which
 * is one problem for plan/sequence. A refusal is a proof, unless it says that the budget was spent.
 */
#ifndef SCHEDC_PLAN_TIMELINE_TIMELINE_H
#define SCHEDC_PLAN_TIMELINE_TIMELINE_H

#include "base/diag.h"
#include "model/flow.h"

/* NULL after errors. The schedule has epochs, and its times are final. */
const Schedule *schedule_timeline(Region *region, const Flow *flow, const Options *options,
                                  Diag *diag);

/* Gives a timeline's plan, whose steps have their epochs and starts, its syncs, its slacks, its
 * makespan and that makespan's lower bound, and marks its times as fixed. Call it before
 * plan_finish. */
void plan_syncs(Plan *plan);

#endif
