/* Finds which uses must wait for which, by byte range. This is the only hazard analysis: it runs on
 * declared storage to find data edges, and on final addresses to find those of reuse. */
#ifndef SCHEDC_PLAN_EDGES_CONFLICT_H
#define SCHEDC_PLAN_EDGES_CONFLICT_H

#include "model/dag.h"
#include "plan/edges/use.h"

/* A use, or from the count of uses on, a join that stands for several. */
typedef uint32_t Party;

typedef struct {
    Party from, to;
    EdgeKind kind;
} Conflict;

typedef struct {
    VEC(Conflict) list; /* all those into a join come before any out of it */
    IdVec join_actors;  /* by join, rising: the actor that first waits for it */
} Conflicts;

/* `uses` is by rising actor. Two actors are connected exactly when a chain of conflicts links them,
 * and the RAW conflicts into a read lead back to exactly the writes whose bytes it sees. Time and
 * size are O(n log n) however the ranges overlap. */
Conflicts conflicts_find(Region *region, const UseVec *uses, const Segments *segments);

#endif
