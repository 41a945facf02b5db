/* The names by which outputs refer to a plan's steps and lanes. */
#ifndef SCHEDC_EMIT_LABELS_H
#define SCHEDC_EMIT_LABELS_H

#include "model/plan.h"

/* A different name for each step: those of plan_step_names, with `[k]` after part k of an op. A
 * made-up name gains a `'` for as long as it is taken. */
const char **step_labels(Region *region, const Plan *plan);

/* plan_lane_name, for each lane. */
const char **lane_labels(Region *region, const Plan *plan);

#endif
