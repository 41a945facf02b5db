/* Turns a loop nest into a systolic array, and that into ordinary ops and buffers. */
#ifndef SCHEDC_EXPAND_NEST_NEST_H
#define SCHEDC_EXPAND_NEST_NEST_H

#include "base/diag.h"
#include "model/graph.h"

/* Replaces `graph->nest`, as it was read, with the whole of it. False after errors: the statement
 * allows no array, or not the one asked for. */
bool expand_nest(Graph *graph, Diag *diag);

#endif
