/* Cuts pooled buffers into values, and gathers those into groups. */
#ifndef SCHEDC_PLAN_DEPEND_VALUES_H
#define SCHEDC_PLAN_DEPEND_VALUES_H

#include "model/flow.h"

/* Sets the flow's groups, values, slots and homes. `leaders` is from tie_names. There are no tasks
 * yet, so `users` holds ops. */
void find_values(Region *region, Flow *flow, const BufferId *leaders, bool replan);

#endif
