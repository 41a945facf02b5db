/* Reads a description's `nest`. */
#ifndef SCHEDC_READ_NEST_H
#define SCHEDC_READ_NEST_H

#include "model/graph.h"
#include "read/tree.h"

/* Sets `graph->nest` to a statement and a request, for expand_nest. False after errors. */
bool read_nest(Graph *graph, const Node *nest, Diag *diag);

#endif
