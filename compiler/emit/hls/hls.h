/* A loop nest's modules as one C++ file for high-level synthesis, with its own simulator and test
 * bench. */
#ifndef SCHEDC_EMIT_HLS_HLS_H
#define SCHEDC_EMIT_HLS_HLS_H

#include "base/outputs.h"
#include "model/plan.h"

/* False after an error: the graph has no nest. */
bool emit_hls(Outputs *outputs, const Plan *plan, const char *path, Diag *diag);

#endif
