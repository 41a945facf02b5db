/* The last step of every front end: fills in a Graph's defaults and derived fields. */
#ifndef SCHEDC_EXPAND_COMPLETE_H
#define SCHEDC_EXPAND_COMPLETE_H

#include "base/diag.h"
#include "model/graph.h"

/* Adds the default pool and gives it to buffers that need one, and sets each op's `fn`, `touches`
 * and `args`. A constant named in `args` becomes a read; any other buffer named there must already
 * be read or written. False after errors: a limit in model/graph.h passed, or two ops whose
 * different names give one `fn`. */
bool graph_complete(Graph *graph, Diag *diag);

#endif
