/* A plan in lanes mode: for each lane, a fixed list of steps to run and of waits between them.
 * Joins are on no list; their edges have become waits. */
#ifndef SCHEDC_MODEL_LANES_H
#define SCHEDC_MODEL_LANES_H

#include "model/plan.h"

typedef enum {
    LANE_RUN,   /* an async step is only started */
    LANE_POST,  /* runs the step, and then tells other lanes */
    LANE_WAIT,  /* until the step's lane has posted it */
    LANE_AWAIT, /* until an async step, known to have started, is complete */
} LaneAction;

typedef struct {
    LaneAction action;
    StepId step;
} LaneEntry;

typedef VEC(LaneEntry) LaneList;

struct LanePlan {
    LaneList *lists; /* by LaneId */
};

static inline bool step_is_async(const Plan *plan, const Step *step) {
    return step->op != NO_ID && plan->graph->ops.items[step->op].async;
}

#endif
