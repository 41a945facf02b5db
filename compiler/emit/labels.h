/* The names by which outputs refer to a plan's steps and lanes. */
#ifndef SCHEDC_EMIT_LABELS_H
#define SCHEDC_EMIT_LABELS_H

#include "model/plan.h"

/* A different name for each step: those of plan_step_names, with `[k]` after part k of an op. A
 * made-up name gains a `'` for as long as it is taken. */
const char **step_labels(Region *region, const Plan *plan);

/* The step's name in the report's `ops` and `edges`, where a part stands for its whole op. */
static inline const char *op_label(const Plan *plan, const char *const *labels, StepId id) {
    const Step *step = &plan->steps.items[id];
    return step->kind == STEP_CALL ? plan->graph->ops.items[step->op].name : labels[id];
}

/* plan_lane_name, for each lane. */
const char **lane_labels(Region *region, const Plan *plan);

#endif
