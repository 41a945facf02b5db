/* The `timeline` of a description. */
#ifndef SCHEDC_READ_TIMELINE_H
#define SCHEDC_READ_TIMELINE_H

#include "model/graph.h"
#include "read/tree.h"

/* Sets `graph->timeline`, for expand_timeline to turn into ops. False after errors. */
bool read_timeline(Graph *graph, const Node *timeline, Diag *diag);

#endif
