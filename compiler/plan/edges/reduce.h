/* Drops the edges that other edges imply. */
#ifndef SCHEDC_PLAN_EDGES_REDUCE_H
#define SCHEDC_PLAN_EDGES_REDUCE_H

#include "model/dag.h"

enum { EXACT_REDUCTION_LIMIT = 16384 };

/* Drops all of them when at most EXACT_REDUCTION_LIMIT steps have edges. Beyond that it takes
 * linear time, and drops those between nearby steps and those along a spanning tree. */
Dag reduce_edges(Region *region, const Dag *dag);

#endif
