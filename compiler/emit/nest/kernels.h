/* The kernels that a loop nest's ops call, as static functions for the file of tables. */
#ifndef SCHEDC_EMIT_NEST_KERNELS_H
#define SCHEDC_EMIT_NEST_KERNELS_H

#include <stdio.h>

#include "model/graph.h"

/* The graph has a nest. The text needs <stddef.h> and <stdint.h> before it. */
void emit_nest_kernels(FILE *stream, const Graph *graph);

#endif
