/* What an earlier plan, perhaps of a graph that has since changed, says about this Flow. Ops,
 * buffers and pools are matched by name. */
#ifndef SCHEDC_PLAN_CHOOSE_RECALL_H
#define SCHEDC_PLAN_CHOOSE_RECALL_H

#include "model/flow.h"

typedef struct {
    StepId *steps;    /* by task: where it was, or NO_ID */
    LaneId *workers;  /* by task, or NO_ID */
    Address *origins; /* by group; `pool` is NO_ID when it had none that it could have now */
} Recall;

Recall recall_plan(Region *region, const Flow *flow, const Plan *previous);

#endif
