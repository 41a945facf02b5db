/* Follows bytes from name to name, as the serial program moves them. */
#ifndef SCHEDC_PLAN_DEPEND_NAMES_H
#define SCHEDC_PLAN_DEPEND_NAMES_H

#include "base/diag.h"
#include "model/graph.h"

/* Gives each buffer a leader. Buffers with the same leader must keep their distance: the names of
 * one root, and the scratch ranges of one op. With `replan`, a temp's names need do so only where
 * bytes flow between them, or one op touches both and they overlap.
 *
 * Reports temp bytes that are read before they are written, and outputs that nothing writes. */
const BufferId *tie_names(Region *region, const Graph *graph, bool replan, Diag *diag);

#endif
