/* Measures what a loop nest's second slot gains, from the edges that the depend pass finds. */
#ifndef SCHEDC_PLAN_SLOTS_H
#define SCHEDC_PLAN_SLOTS_H

#include "base/diag.h"
#include "model/graph.h"

/* Sets the depth and cycles of the nest's trials. Does nothing to a graph with no nest. */
bool measure_slots(Graph *graph, Diag *diag);

#endif
