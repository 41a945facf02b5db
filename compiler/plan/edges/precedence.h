/* Turns calls in a serial order, and the bytes that they use, into the fewest edges that let them
 * run in parallel with the same result. */
#ifndef SCHEDC_PLAN_EDGES_PRECEDENCE_H
#define SCHEDC_PLAN_EDGES_PRECEDENCE_H

#include "plan/edges/dissolve.h"
#include "plan/edges/use.h"

typedef struct {
    const Graph *graph;
    uint32_t call_count;
    const OpId *ops; /* by call; NO_ID for a copy. Calls of one op are its parts */
    UseVec uses;     /* an actor is an op's first call, and stands for all its parts */
    EdgeVec extra;   /* between single calls */
} Sequence;

/* The web's items are calls. It has the edges that uses, `after` and `extra` need, less the implied
 * ones, with a join wherever that saves many. An edge that would point backwards is left out, for
 * the verifier to report. */
Web precedence_find(Region *region, const Sequence *sequence);

#endif
