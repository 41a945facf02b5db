/* The lanes pass: a finished Plan's edges become waits in fixed lists. */
#ifndef SCHEDC_PLAN_LANES_H
#define SCHEDC_PLAN_LANES_H

#include "model/lanes.h"

/* Sets `plan->lanes` when the mode is lanes. A lane waits only for earlier steps, and only where
 * an edge crosses lanes and no wait before it implies that one. */
void plan_lanes(Plan *plan);

#endif
