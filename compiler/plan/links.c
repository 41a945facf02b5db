/* The edges that users see: op to op, with no joins or parts. */
#include "plan/edges/dissolve.h"
#include "plan/edges/reduce.h"
#include "plan/finish.h"

/* Dissolved edges can repeat and imply each other, so more than LINK_LIMIT are worth a look. */
enum { DISSOLVE_LIMIT = 20 * LINK_LIMIT };

/* The edges with each node as `steps` numbers it, less those that lose an end or no longer point
 * forwards. */
static Dag edges_by_step(Region *region, const Dag *dag, const StepId *steps, uint32_t step_count) {
    Region *scratch = region_new();
    Edge *edges = NEW_ARRAY(scratch, Edge, dag->edge_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < dag->edge_count; i++) {
        Edge edge = dag->edges[i];
        edge.from = steps[edge.from];
        edge.to = steps[edge.to];
        if (edge.from < edge.to && edge.to != NO_ID) {
            edges[count++] = edge;
        }
    }
    Dag renumbered = dag_new(region, step_count, edges, count);
    region_free(scratch);
    return renumbered;
}

/* The plan's edges, with each op's parts merged into its first. */
static Web merge_parts(Region *region, const Plan *plan) {
    StepId *first_part = NEW_ARRAY(region, StepId, plan->graph->ops.count);
    StepId *merged = NEW_ARRAY(region, StepId, plan->steps.count);
    uint32_t *items = NEW_ARRAY(region, uint32_t, plan->steps.count);
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        if (step->kind == STEP_CALL && step->part == 0) {
            first_part[step->op] = id;
        }
        merged[id] = step->kind == STEP_CALL ? first_part[step->op] : id;
        items[id] = step->kind == STEP_JOIN ? NO_ID : id;
    }
    return (Web){edges_by_step(region, &plan->dag, merged, plan->steps.count), items};
}

static bool has_joins_or_parts(const Plan *plan) {
    for (StepId id = 0; id < plan->steps.count; id++) {
        if (plan->steps.items[id].kind == STEP_JOIN || plan->steps.items[id].part > 0) {
            return true;
        }
    }
    return false;
}

void plan_link_ops(Plan *plan) {
    plan->links = plan->dag;
    plan->links_complete = true;
    if (!has_joins_or_parts(plan)) {
        return;
    }
    Region *scratch = region_new();
    Web web = merge_parts(scratch, plan);
    web = dissolve_joins(scratch, &web, 0);
    plan->links_complete = false;
    if (dissolved_edge_count(&web) <= (uint64_t)DISSOLVE_LIMIT + web.dag.edge_count) {
        Web whole = dissolve_joins(scratch, &web, UNLIMITED);
        whole.dag = reduce_edges(scratch, &whole.dag);
        plan->links_complete =
            whole.dag.edge_count <= LINK_LIMIT || whole.dag.step_count == web.dag.step_count;
        web = plan->links_complete ? whole : web;
    }
    plan->links = edges_by_step(plan->region, &web.dag, web.items, plan->steps.count);
    region_free(scratch);
}
