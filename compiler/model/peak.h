/* When a plan's placements are live, and the most bytes that are at once. */
#ifndef SCHEDC_MODEL_PEAK_H
#define SCHEDC_MODEL_PEAK_H

#include "model/plan.h"

/* The steps at whose start a placement is live; `end` is excluded. It outlasts its last step's
 * start for as long as that step runs, and one that is written in place of another starts where
 * the other ends. */
typedef struct {
    StepId first, end;
} Stay;

typedef struct {
    Bytes bytes;
    StepId step; /* the first at whose start so many are live */
} Peak;

/* One for each placement. */
const Stay *plan_stays(Region *region, const Plan *plan);

/* One for each pool. */
const Peak *plan_peaks(Region *region, const Plan *plan, const Stay *stays);

#endif
