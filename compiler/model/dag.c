#include "model/dag.h"

#include "base/arith.h"
#include "base/sort.h"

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

static bool rises(const Edge *edges, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        if (edges[i - 1].from > edges[i].from) {
            return false;
        }
    }
    return true;
}

/* Copies edges to `sorted`, by rising `to` and then `from`. Equal ones keep their order. Edges
 * mostly come by rising `to` already, so sorting each step's own keeps the work in cache. */
static void sort_edges(Region *scratch, const Dag *dag, Edge *sorted) {
    uint32_t *ends = find_starts(scratch, dag, BY_TO);
    for (uint32_t i = 0; i < dag->edge_count; i++) {
        sorted[ends[dag->edges[i].to]++] = dag->edges[i];
    }
    VEC(Keyed) order = {0};
    EdgeVec own = {0};
    for (uint32_t step = 0, first = 0; step < dag->step_count; first = ends[step++]) {
        if (rises(sorted + first, ends[step] - first)) {
            continue;
        }
        order.count = own.count = 0;
        for (uint32_t i = first; i < ends[step]; i++) {
            VEC_PUSH(scratch, &order, (Keyed){sorted[i].from, i - first});
            VEC_PUSH(scratch, &own, sorted[i]);
        }
        sort_keyed(order.items, order.count);
        for (uint32_t i = 0; i < order.count; i++) {
            sorted[first + i] = own.items[order.items[i].id];
        }
    }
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
    Edge *sorted = NEW_ARRAY(region, Edge, edge_count);
    sort_edges(scratch, &dag, sorted);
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
