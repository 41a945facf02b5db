#include "expand/nest/nest.h"

#include "expand/complete.h"
#include "expand/nest/steps.h"

/* The same round as a graph of its own, for the report to compare one slot with two. */
static bool add_trial(const Graph *graph, Nest *nest, uint32_t slots, Diag *diag) {
    Graph *trial = graph_new(graph->region, graph->name);
    lower_modules(trial, nest, slots);
    nest->trials[slots - 1].graph = trial;
    return graph_complete(trial, diag);
}

bool expand_nest(Graph *graph, Diag *diag) {
    Nest *nest = region_copy(graph->region, graph->nest, 1, sizeof *nest);
    if (!find_dependences(graph->region, nest, diag)) {
        return false;
    }
    find_groups(graph->region, nest);
    if (!choose_design(graph, nest, diag)) {
        return false;
    }
    list_modules(graph->region, nest);
    plan_rounds(nest);
    lower_modules(graph, nest, nest->request.slots);
    /* The kernels are defined with the tables, and need no prototypes. */
    graph->has_includes = true;
    graph->nest = nest;
    return add_trial(graph, nest, 1, diag) && add_trial(graph, nest, 2, diag);
}
