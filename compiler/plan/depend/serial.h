/* The serial program as a list of uses. Its actors are the start of the run, the ops, and the end.
 */
#ifndef SCHEDC_PLAN_DEPEND_SERIAL_H
#define SCHEDC_PLAN_DEPEND_SERIAL_H

#include "plan/edges/use.h"

enum { ACTOR_START = 0 };

static inline uint32_t actor_end(const Graph *graph) {
    return graph->ops.count + 1;
}

/* NO_ID for the start and the end. */
static inline OpId actor_op(const Graph *graph, uint32_t actor) {
    return actor == ACTOR_START || actor == actor_end(graph) ? NO_ID : actor - 1;
}

typedef bool RootTest(const Buffer *root);

/* The uses of the roots that `is_wanted` accepts, each in its root's space. The start writes those
 * that `is_initial` accepts, and the end reads outputs and state. */
UseVec serial_uses(Region *region, const Graph *graph, RootTest *is_wanted, RootTest *is_initial);

bool root_is_initial(const Buffer *root);

#endif
