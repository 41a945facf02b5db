/* The hazards pass: finds the edges that a plan's final addresses and lanes need. */
#include "plan/finish.h"

#include "plan/edges/precedence.h"
#include "plan/timing.h"

typedef struct {
    Region *region;
    const Plan *plan;
    Sequence sequence;
    StepId *last_on_unit;
    StepId *last_vacated; /* by root buffer */
} Lister;

static void list_uses(Lister *lister, StepId id, const Step *step) {
    for (uint32_t i = 0; step->part == 0 && i < step->operand_count; i++) {
        const Operand *operand = &step_operands(lister->plan, step)[i];
        Touch touch = {operand->buffer, operand->access};
        Use use =
            use_at(lister->plan->graph, id, touch, operand->address.pool, operand->address.offset);
        VEC_PUSH(lister->region, &lister->sequence.uses, use);
    }
}

static void follow(Lister *lister, Edge edge) {
    if (edge.from != NO_ID) {
        VEC_PUSH(lister->region, &lister->sequence.extra, edge);
    }
}

static void chain_unit(Lister *lister, StepId id, const Step *step) {
    if (lane_is_unit(lister->plan, step->lane)) {
        StepId *last = &lister->last_on_unit[step->lane - lister->plan->options.workers];
        follow(lister, (Edge){*last, id, EDGE_UNIT, NO_ID});
        *last = id;
    }
}

/* A dropped buffer comes back at another address, so no shared bytes put the two steps in order. */
static void pair_moves(Lister *lister, StepId id, const Step *step) {
    const Graph *graph = lister->plan->graph;
    BufferId buffer = step_moved_buffer(lister->plan, step);
    StepId *vacated = &lister->last_vacated[graph->buffers.items[buffer].root];
    if (step->kind == STEP_SPILL_OUT || step->kind == STEP_DROP) {
        *vacated = id;
    } else {
        follow(lister, (Edge){*vacated, id, EDGE_RAW, buffer});
    }
}

static Sequence list_sequence(Region *region, const Plan *plan) {
    OpId *ops = NEW_ARRAY(region, OpId, plan->steps.count);
    Lister lister = {
        .region = region,
        .plan = plan,
        .sequence = {.graph = plan->graph, .call_count = plan->steps.count, .ops = ops},
        .last_on_unit = region_no_ids(region, plan->graph->units.count),
        .last_vacated = region_no_ids(region, plan->graph->buffers.count),
    };
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        ops[id] = step->kind == STEP_CALL ? step->op : NO_ID;
        list_uses(&lister, id, step);
        chain_unit(&lister, id, step);
        if (step->kind != STEP_CALL) {
            pair_moves(&lister, id, step);
        }
    }
    return lister.sequence;
}

static void insert_joins(Plan *plan, const Web *web, Region *scratch) {
    uint32_t count = web->dag.step_count;
    StepId *renumbered = NEW_ARRAY(scratch, StepId, plan->steps.count);
    Step *steps = NEW_ARRAY(plan->region, Step, count);
    for (StepId id = 0; id < count; id++) {
        if (web->items[id] == NO_ID) {
            steps[id] = (Step){.kind = STEP_JOIN, .op = NO_ID, .lane = NO_ID};
        } else {
            steps[id] = plan->steps.items[web->items[id]];
            renumbered[web->items[id]] = id;
        }
    }
    plan->steps.items = steps;
    plan->steps.count = plan->steps.capacity = count;
    for (uint32_t i = 0; i < plan->placements.count; i++) {
        Placement *placement = &plan->placements.items[i];
        placement->first = placement->first == NO_ID ? NO_ID : renumbered[placement->first];
        placement->last = placement->last == NO_ID ? NO_ID : renumbered[placement->last];
    }
}

void plan_finish(Plan *plan) {
    Region *scratch = region_new();
    Sequence sequence = list_sequence(scratch, plan);
    Web web = precedence_find(plan->region, &sequence);
    if (web.dag.step_count > plan->steps.count) {
        insert_joins(plan, &web, scratch);
    }
    plan->dag = web.dag;
    region_free(scratch);
    plan_set_times(plan);
}
