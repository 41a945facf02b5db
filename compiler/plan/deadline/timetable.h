/* A timeline's Schedule: its events where the user put them, and its LOADs where they fit. */
#ifndef SCHEDC_PLAN_DEADLINE_TIMETABLE_H
#define SCHEDC_PLAN_DEADLINE_TIMETABLE_H

#include "base/diag.h"
#include "model/flow.h"

/* NULL after errors. */
const Schedule *schedule_timeline(Region *region, const Flow *flow, const Options *options,
                                  Diag *diag);

#endif
