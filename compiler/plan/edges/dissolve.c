#include "plan/edges/dissolve.h"

#include "base/arith.h"

typedef struct {
    const Web *web;
    Region *scratch;
    uint32_t *kept_as; /* by node: its new number, or NO_ID once dissolved */
    uint64_t *weights; /* by node: the edges that each of its own will become */
    uint32_t kept_count;
    uint64_t edge_count;
    EdgeVec edges, pending;
} Dissolver;

static Dissolver choose_joins(const Web *web, uint64_t slack) {
    const Dag *dag = &web->dag;
    Dissolver dissolver = {.web = web, .scratch = region_new()};
    dissolver.kept_as = NEW_ARRAY(dissolver.scratch, uint32_t, dag->step_count);
    dissolver.weights = NEW_ARRAY(dissolver.scratch, uint64_t, dag->step_count);
    for (StepId node = 0; node < dag->step_count; node++) {
        uint64_t in = 0, out = dag_successor_count(dag, node);
        for (uint32_t i = dag->first_edge[node]; i < dag->first_edge[node + 1]; i++) {
            in = saturating_add(in, dissolver.weights[dag->edges[i].from]);
        }
        bool goes = web->items[node] == NO_ID &&
                    saturating_mul(in, out) <= saturating_add(saturating_add(in, out), slack);
        dissolver.kept_as[node] = goes ? NO_ID : dissolver.kept_count++;
        dissolver.weights[node] = goes ? in : 1;
        dissolver.edge_count = saturating_add(dissolver.edge_count, goes ? 0 : in);
    }
    return dissolver;
}

static Edge chain(Edge first, Edge second) {
    return (Edge){.from = first.from,
                  .to = second.to,
                  .kind = first.kind > second.kind ? first.kind : second.kind,
                  .buffer = first.buffer != NO_ID ? first.buffer : second.buffer};
}

/* Walks back from an edge through dissolved joins, with a stack because they can nest deeply. */
static void expand_edge(Dissolver *dissolver, Edge edge) {
    const Dag *dag = &dissolver->web->dag;
    VEC_PUSH(dissolver->scratch, &dissolver->pending, edge);
    while (dissolver->pending.count) {
        edge = dissolver->pending.items[--dissolver->pending.count];
        if (dissolver->kept_as[edge.from] != NO_ID) {
            edge.from = dissolver->kept_as[edge.from];
            edge.to = dissolver->kept_as[edge.to];
            VEC_PUSH(dissolver->scratch, &dissolver->edges, edge);
            continue;
        }
        for (uint32_t i = dag->first_edge[edge.from + 1]; i-- > dag->first_edge[edge.from];) {
            VEC_PUSH(dissolver->scratch, &dissolver->pending, chain(dag->edges[i], edge));
        }
    }
}

Web dissolve_joins(Region *region, const Web *web, uint64_t slack) {
    const Dag *dag = &web->dag;
    Dissolver dissolver = choose_joins(web, slack);
    Web result = *web;
    if (dissolver.kept_count < dag->step_count) {
        uint32_t *items = NEW_ARRAY(region, uint32_t, dissolver.kept_count);
        for (StepId node = 0; node < dag->step_count; node++) {
            if (dissolver.kept_as[node] != NO_ID) {
                items[dissolver.kept_as[node]] = web->items[node];
            }
        }
        for (uint32_t i = 0; i < dag->edge_count; i++) {
            if (dissolver.kept_as[dag->edges[i].to] != NO_ID) {
                expand_edge(&dissolver, dag->edges[i]);
            }
        }
        result.items = items;
        result.dag =
            dag_new(region, dissolver.kept_count, dissolver.edges.items, dissolver.edges.count);
    }
    region_free(dissolver.scratch);
    return result;
}

uint64_t dissolved_edge_count(const Web *web) {
    Dissolver dissolver = choose_joins(web, UNLIMITED);
    region_free(dissolver.scratch);
    return dissolver.edge_count;
}
