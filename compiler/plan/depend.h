/* The depend pass: a complete Graph in, its Flow out. */
#ifndef SCHEDC_PLAN_DEPEND_H
#define SCHEDC_PLAN_DEPEND_H

#include "base/diag.h"
#include "model/flow.h"

/* With `replan`, temps and scratch lose their pins, and the aliases that carry no data.
 * NULL after errors: bytes read that nothing wrote, an output that nothing writes, or a pin that
 * destroys a value still needed. */
const Flow *depend(Region *region, const Graph *graph, bool replan, Diag *diag);

#endif
