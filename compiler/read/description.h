/* A description's tree in, its Graph out, ready for graph_complete. */
#ifndef SCHEDC_READ_DESCRIPTION_H
#define SCHEDC_READ_DESCRIPTION_H

#include "model/graph.h"
#include "read/tree.h"

/* The Graph lives in `region` and keeps nothing of the tree but its Source. Pools, units, buffers
 * and ops have the ids of their places in their lists; the default pool is there when none is
 * declared, and scratch buffers follow the declared ones. The keys `timeline` and `nest` are
 * allowed, and left unread. NULL after errors. */
Graph *read_description(Region *region, const Node *root, Diag *diag);

#endif
