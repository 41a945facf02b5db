/* Checks that the serial program works on its pinned addresses. */
#ifndef SCHEDC_PLAN_DEPEND_PINS_H
#define SCHEDC_PLAN_DEPEND_PINS_H

#include "base/diag.h"
#include "model/graph.h"

/* Pins may overlap, but data passes between names only through an alias. Reports each pin that
 * destroys a value still needed, or that shares bytes with state. */
void check_pins(const Graph *graph, Diag *diag);

#endif
