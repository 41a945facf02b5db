/* Costs measured in a traced run, in place of a description's estimates. */
#ifndef SCHEDC_READ_PROFILE_H
#define SCHEDC_READ_PROFILE_H

#include "base/diag.h"
#include "model/graph.h"

/* Reads a Chrome trace and sets the `cycles` of a complete graph's ops to the medians of their
 * calls. Ops that it lacks keep their proportion to the others. The graph has no timeline. False
 * after an error. */
bool read_profile(Graph *graph, const char *path, Diag *diag);

#endif
