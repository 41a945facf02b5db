/* Pictures of a plan. */
#ifndef SCHEDC_EMIT_VIEW_VIEW_H
#define SCHEDC_EMIT_VIEW_VIEW_H

#include <stdio.h>

#include "model/plan.h"

/* One page that needs no network: timeline, memory map and graph. */
void emit_html(FILE *stream, const Plan *plan);

/* The planned run, in the Chrome trace format. */
void emit_trace(FILE *stream, const Plan *plan);

/* The graph, for Graphviz. */
void emit_dot(FILE *stream, const Plan *plan);

#endif
