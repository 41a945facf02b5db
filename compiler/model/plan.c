#include "model/plan.h"

const char *const STEP_KIND_NAMES[] = {"call", "join", "spill_out", "spill_in", "drop", "reload"};

Plan *plan_new(const Graph *graph, const Options *options) {
    Region *region = region_new();
    Plan *plan = NEW(region, Plan);
    *plan = (Plan){.region = region, .graph = graph, .options = *options};
    plan->homes = NEW_ARRAY(region, Address, graph->buffers.count);
    for (BufferId buffer = 0; buffer < graph->buffers.count; buffer++) {
        plan->homes[buffer].pool = NO_ID;
    }
    plan->pools = NEW_ARRAY(region, PoolUse, graph->pools.count);
    for (PoolId pool = 0; pool < graph->pools.count; pool++) {
        plan->pools[pool].align = graph->pools.items[pool].align;
    }
    return plan;
}

void plan_free(Plan *plan) {
    if (plan) {
        region_free(plan->region);
    }
}

const char *plan_lane_name(Region *region, const Plan *plan, LaneId lane) {
    return lane_is_unit(plan, lane) ? plan->graph->units.items[lane - plan->options.workers].name
                                    : region_printf(region, "worker%u", lane);
}

const char **plan_step_names(Region *region, const Plan *plan) {
    const Graph *graph = plan->graph;
    const char **names = NEW_ARRAY(region, const char *, plan->steps.count);
    uint32_t *moves = NEW_ARRAY(region, uint32_t, graph->buffers.count);
    uint32_t joins = 0;
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        if (step->kind == STEP_CALL) {
            names[id] = graph->ops.items[step->op].name;
        } else if (step->kind == STEP_JOIN) {
            names[id] = region_printf(region, "join%u", joins++);
        } else {
            BufferId buffer = step_moved_buffer(plan, step);
            names[id] = region_printf(region, "%s.%s%u", graph->buffers.items[buffer].name,
                                      STEP_KIND_NAMES[step->kind], moves[buffer]++ / 2);
        }
    }
    return names;
}
