/* Turns a timeline into ordinary ops on units. */
#ifndef SCHEDC_EXPAND_TIMELINE_H
#define SCHEDC_EXPAND_TIMELINE_H

#include "base/diag.h"
#include "model/graph.h"

/* Adds a unit for each board, an op for each event, and before each PLAY the op `<event>.load`.
 * `after` puts a LOAD between its channel's PLAYs. False after errors: no master for the syncs,
 * events that overlap, conflicting claims, or a limit passed. */
bool expand_timeline(Graph *graph, Diag *diag);

#endif
