/* Edges between steps that are numbered in a legal serial order, so `from` < `to`. */
#ifndef SCHEDC_MODEL_DAG_H
#define SCHEDC_MODEL_DAG_H

#include "model/graph.h"

typedef uint32_t StepId;

/* When two steps are ordered for several reasons, the first of these is named. */
typedef enum { EDGE_RAW, EDGE_WAR, EDGE_WAW, EDGE_UNIT, EDGE_AFTER } EdgeKind;

extern const char *const EDGE_KIND_NAMES[EDGE_AFTER + 1];

/* A path through joins has the greatest kind of its edges, and the first buffer that one names. */
typedef struct {
    StepId from, to;
    EdgeKind kind;
    BufferId buffer; /* the name by which `from` touches the shared bytes, or NO_ID */
} Edge;

typedef VEC(Edge) EdgeVec;

/* The edges into step s are `edges[first_edge[s]]` up to `edges[first_edge[s + 1]]`, by rising
 * `from`. Its successors are listed likewise, rising. No pair occurs twice. */
typedef struct {
    uint32_t step_count, edge_count;
    const Edge *edges;
    const uint32_t *first_edge;
    const StepId *successors;
    const uint32_t *first_successor;
} Dag;

/* Indexes edges given in any order. Of a repeated pair it keeps the one with the first kind. */
Dag dag_new(Region *region, uint32_t step_count, const Edge *edges, uint32_t edge_count);

static inline uint32_t dag_predecessor_count(const Dag *dag, StepId step) {
    return dag->first_edge[step + 1] - dag->first_edge[step];
}

static inline uint32_t dag_successor_count(const Dag *dag, StepId step) {
    return dag->first_successor[step + 1] - dag->first_successor[step];
}

#endif
