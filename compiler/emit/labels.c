#include "emit/labels.h"

#include "base/names.h"

static NameTable index_ops(Region *region, const Graph *graph) {
    NameTable names = {0};
    for (OpId op = 0; op < graph->ops.count; op++) {
        names_add(region, &names, graph->ops.items[op].name, op);
    }
    return names;
}

const char **step_labels(Region *region, const Plan *plan) {
    const char **labels = plan_step_names(region, plan);
    Region *scratch = region_new();
    NameTable taken = {0};
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        if (step->kind == STEP_CALL && plan->graph->ops.items[step->op].parts == 1) {
            continue;
        }
        if (step->kind == STEP_CALL) {
            labels[id] = region_printf(region, "%s[%u]", labels[id], step->part);
        }
        if (taken.count == 0) {
            taken = index_ops(scratch, plan->graph);
        }
        while (names_add(scratch, &taken, labels[id], id) != NO_ID) {
            labels[id] = region_printf(region, "%s'", labels[id]);
        }
    }
    region_free(scratch);
    return labels;
}

const char **lane_labels(Region *region, const Plan *plan) {
    const char **labels = NEW_ARRAY(region, const char *, plan_lane_count(plan));
    for (LaneId lane = 0; lane < plan_lane_count(plan); lane++) {
        labels[lane] = plan_lane_name(region, plan, lane);
    }
    return labels;
}
