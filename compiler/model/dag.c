#include "model/dag.h"

#include "base/arith.h"

const char *const EDGE_KIND_NAMES[] = {"RAW", "WAR", "WAW", "unit", "after"};

typedef enum { BY_FROM, BY_TO } EdgeEnd;

static StepId end_of(const Edge *edge, EdgeEnd end) {
    return end == BY_FROM ? edge->from : edge->to;
}

/* Where each step's edges start, were they sorted by `end`. One entry more than there are steps. */
static uint32_t *find_starts(Region *region, const Dag *dag, EdgeEnd end) {
    uint32_t *starts = NEW_ARRAY(region, uint32_t, (size_t)dag->step_count + 1);
    for (uint32_t i = 0; i < dag->edge_count; i++) {
        starts[end_of(&dag->edges[i], end) + 1]++;
    }
    sum_counts(starts, (size_t)dag->step_count + 1);
    return starts;
}

static bool is_sorted(const Dag *dag) {
    for (uint32_t i = 1; i < dag->edge_count; i++) {
        const Edge *before = &dag->edges[i - 1], *edge = &dag->edges[i];
        if (before->to > edge->to || (before->to == edge->to && before->from > edge->from)) {
            return false;
        }
    }
    return true;
}

/* Stable, and into `sorted`. */
static void sort_edges(Region *scratch, Dag *dag, EdgeEnd end, Edge *sorted) {
    uint32_t *next = find_starts(scratch, dag, end);
    for (uint32_t i = 0; i < dag->edge_count; i++) {
        sorted[next[end_of(&dag->edges[i], end)]++] = dag->edges[i];
    }
    dag->edges = sorted;
}

static uint32_t drop_repeats(Edge *edges, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        Edge *last = kept ? &edges[kept - 1] : NULL;
        if (!last || last->from != edges[i].from || last->to != edges[i].to) {
            edges[kept++] = edges[i];
        } else if (edges[i].kind < last->kind) {
            *last = edges[i];
        }
    }
    return kept;
}

Dag dag_new(Region *region, uint32_t step_count, const Edge *edges, uint32_t edge_count) {
    Region *scratch = region_new();
    Dag dag = {.step_count = step_count, .edge_count = edge_count, .edges = edges};
    Edge *sorted = COPY_ARRAY(region, edges, edge_count);
    if (!is_sorted(&dag)) {
        sort_edges(scratch, &dag, BY_FROM, NEW_ARRAY(scratch, Edge, edge_count));
        sort_edges(scratch, &dag, BY_TO, sorted);
    }
    dag.edges = sorted;
    dag.edge_count = drop_repeats(sorted, edge_count);
    dag.first_edge = find_starts(region, &dag, BY_TO);
    dag.first_successor = find_starts(region, &dag, BY_FROM);

    uint32_t *next = COPY_ARRAY(scratch, dag.first_successor, step_count);
    StepId *successors = NEW_ARRAY(region, StepId, dag.edge_count);
    for (uint32_t i = 0; i < dag.edge_count; i++) {
        successors[next[dag.edges[i].from]++] = dag.edges[i].to;
    }
    dag.successors = successors;
    region_free(scratch);
    return dag;
}
