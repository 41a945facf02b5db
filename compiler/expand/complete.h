/* The last step of every front end: fills in a Graph's defaults and derived fields. */
#ifndef SCHEDC_EXPAND_COMPLETE_H
#define SCHEDC_EXPAND_COMPLETE_H

#include "base/diag.h"
#include "model/graph.h"

/* Adds the default pool and gives it to buffers that need one, and sets each op's `fn`, `touches`
 * and `args`. A constant named in `args` becomes a read; any other buffer named there must already
 * be read or written. Where different names would give one `fn`, those that are not that identifier
 * themselves gain a hash of the name. False after errors: a limit in model/graph.h passed. */
bool graph_complete(Graph *graph, Diag *diag);

/* Checks those limits again, after costs have changed. */
bool graph_check_totals(const Graph *graph, Diag *diag);

#endif
