/* Replaces joins by direct edges. */
#ifndef SCHEDC_PLAN_EDGES_DISSOLVE_H
#define SCHEDC_PLAN_EDGES_DISSOLVE_H

#include "model/dag.h"

/* A Dag whose nodes are the caller's items, in their order, with joins among them. */
typedef struct {
    Dag dag;
    const uint32_t *items; /* by node; NO_ID for a join */
} Web;

/* Dissolves each join that saves at most `slack` edges, and renumbers the nodes. */
Web dissolve_joins(Region *region, const Web *web, uint64_t slack);

/* The edges that dissolving every join would make, counting repeats. */
uint64_t dissolved_edge_count(const Web *web);

#endif
