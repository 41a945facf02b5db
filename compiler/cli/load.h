/* Any input file to a complete Graph. */
#ifndef SCHEDC_CLI_LOAD_H
#define SCHEDC_CLI_LOAD_H

#include "base/diag.h"
#include "model/graph.h"

/* `workers`, unless it is 0, replaces the description's, which a loop nest is designed for.
 * NULL after errors. */
Graph *load_graph(Region *region, const char *path, uint32_t workers, Diag *diag);

#endif
