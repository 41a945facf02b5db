/* Any input file to a complete Graph. */
#ifndef SCHEDC_CLI_LOAD_H
#define SCHEDC_CLI_LOAD_H

#include "base/diag.h"
#include "model/graph.h"

/* NULL after errors. */
Graph *load_graph(Region *region, const char *path, Diag *diag);

/* The same for JSON or YAML that is already in memory. */
Graph *load_source(Region *region, const Source *source, Diag *diag);

#endif
