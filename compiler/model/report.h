/* Questions about a finished Plan, on which its report, its verifier and its readers must agree. */
#ifndef SCHEDC_MODEL_REPORT_H
#define SCHEDC_MODEL_REPORT_H

#include "model/plan.h"

enum { REPORT_VERSION = 1 };

extern const char *const ACCESS_NAMES[ACCESS_UPDATE + 1];

/* Where an operand is when its step gives no address: the buffer's home, or the caller's memory. */
static inline Address home_address(const Plan *plan, BufferId buffer) {
    return plan->homes[buffer].pool != NO_ID
               ? plan->homes[buffer]
               : (Address){NO_ID, plan->graph->buffers.items[buffer].root_offset};
}

/* How many times a buffer leaves its pool. */
uint32_t plan_spill_count(const Plan *plan);

/* An async call leaves a worker free at once, but keeps a unit until it ends. */
static inline bool step_holds_lane(const Plan *plan, const Step *step) {
    return step->lane != NO_ID && (step->op == NO_ID || !plan->graph->ops.items[step->op].async ||
                                   lane_is_unit(plan, step->lane));
}

/* NULL when there is none. */
static inline const Edge *find_edge(const Dag *dag, StepId from, StepId to) {
    uint32_t first = dag->first_edge[to];
    uint32_t count = dag_predecessor_count(dag, to);
    for (; count > 1; count -= count / 2) {
        first += dag->edges[first + count / 2].from <= from ? count / 2 : 0;
    }
    return count == 1 && dag->edges[first].from == from ? &dag->edges[first] : NULL;
}

static inline bool same_address(Address left, Address right) {
    return left.pool == right.pool && left.offset == right.offset;
}

#endif
