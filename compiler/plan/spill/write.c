#include "plan/spill/write.h"

#include "model/spill.h"
#include "plan/build.h"

typedef struct {
    const Problem *problem;
    const Itinerary *itinerary;
    Plan *plan;
    Address *origins;        /* by group, for the step that is being written */
    uint32_t *first_operand; /* by op */
    bool *is_seen;           /* by buffer */
} Writer;

static const Tile *tile_of_stay(const Writer *writer, const TileStay *stay) {
    return &writer->problem->tiles.items[stay->tile];
}

static void move_origin(Writer *writer, uint32_t stay_id) {
    const TileStay *stay = &writer->itinerary->stays.items[stay_id];
    const Tile *tile = tile_of_stay(writer, stay);
    writer->origins[tile->group] = (Address){stay->address.pool, stay->address.offset - tile->low};
}

static void add_call(Writer *writer, const Action *action) {
    const Flow *flow = writer->problem->flow;
    OpId op = writer->problem->nodes.items[action->subject].op;
    for (uint32_t i = 0; action->part == 0 && i < flow->graph->ops.items[op].touches.count; i++) {
        uint32_t stay = writer->itinerary->slot_stays[flow->first_slot[op] + i];
        if (stay != NO_ID) {
            move_origin(writer, stay);
        }
    }
    plan_add_call(writer->plan, flow, flow->first_task[op] + action->part, action->lane,
                  writer->origins, writer->first_operand);
}

static void add_reload(Writer *writer, StepId id, const Action *action) {
    const Flow *flow = writer->problem->flow;
    OpId op = writer->problem->tiles.items[action->subject].loader;
    move_origin(writer, writer->itinerary->near_stays[id]);
    writer->first_operand[op] = NO_ID;
    plan_add_call(writer->plan, flow, flow->first_task[op], action->lane, writer->origins,
                  writer->first_operand);
    writer->plan->steps.items[id].kind = STEP_RELOAD;
    writer->plan->steps.items[id].cycles = action->end - action->start;
}

static void add_operand(Writer *writer, uint32_t stay_id, Access access) {
    const TileStay *stay = &writer->itinerary->stays.items[stay_id];
    Operand operand = {tile_of_stay(writer, stay)->cover, access, stay->address};
    VEC_PUSH(writer->plan->region, &writer->plan->operands, operand);
}

static void add_spill(Writer *writer, StepId id, const Action *action) {
    Plan *plan = writer->plan;
    uint32_t near = writer->itinerary->near_stays[id], far = writer->itinerary->far_stays[id];
    Step step = {.kind = action->kind == ACTION_SPILL_IN    ? STEP_SPILL_IN
                         : action->kind == ACTION_SPILL_OUT ? STEP_SPILL_OUT
                                                            : STEP_DROP,
                 .op = NO_ID,
                 .first_operand = plan->operands.count,
                 .lane = action->lane,
                 .cycles = action->end - action->start};
    if (step.kind == STEP_SPILL_IN) {
        add_operand(writer, far, ACCESS_READ);
        add_operand(writer, near, ACCESS_WRITE);
    } else {
        add_operand(writer, near, ACCESS_UPDATE);
    }
    if (step.kind == STEP_SPILL_OUT) {
        add_operand(writer, far, ACCESS_WRITE);
    }
    step.operand_count = plan->operands.count - step.first_operand;
    VEC_PUSH(plan->region, &plan->steps, step);
}

static void add_steps(Writer *writer) {
    for (StepId id = 0; id < writer->itinerary->steps.count; id++) {
        const Action *action = &writer->itinerary->steps.items[id];
        if (action->kind == ACTION_CALL) {
            add_call(writer, action);
        } else if (action->kind == ACTION_RELOAD) {
            add_reload(writer, id, action);
        } else {
            add_spill(writer, id, action);
        }
        if (action->kind != ACTION_CALL && action->kind != ACTION_DROP) {
            writer->plan->traffic += writer->problem->tiles.items[action->subject].size;
        }
    }
}

/* A temp is at home where the steps first find it, which for a rewritten one is not always in its
 * group's first tile. */
static void set_homes(Writer *writer) {
    const Flow *flow = writer->problem->flow;
    Plan *plan = writer->plan;
    for (GroupId group = 0; group < flow->groups.count; group++) {
        move_origin(writer, group);
    }
    for (BufferId buffer = 0; buffer < flow->graph->buffers.count; buffer++) {
        plan->homes[buffer] = slot_address(flow->homes[buffer], writer->origins);
    }
    for (uint32_t i = 0; i < plan->operands.count; i++) {
        const Operand *operand = &plan->operands.items[i];
        if (!writer->is_seen[operand->buffer] &&
            flow->graph->buffers.items[operand->buffer].role == ROLE_TEMP) {
            plan->homes[operand->buffer] = operand->address;
        }
        writer->is_seen[operand->buffer] = true;
    }
}

static void add_placements(Writer *writer) {
    Plan *plan = writer->plan;
    for (uint32_t id = 0; id < writer->itinerary->stays.count; id++) {
        const TileStay *stay = &writer->itinerary->stays.items[id];
        const Tile *tile = tile_of_stay(writer, stay);
        PoolUse *use = &plan->pools[stay->address.pool];
        use->size = max_u64(use->size, stay->address.offset + tile->size);
        use->align = max_u64(use->align, tile->align);
        if (tile->size == 0 || (stay->first == NO_ID && !stay->to_end)) {
            continue;
        }
        BufferId root = writer->problem->flow->groups.items[tile->group].root;
        Placement placement = {.buffer = tile->cover == NO_ID ? root : tile->cover,
                               .address = stay->address,
                               .size = tile->size,
                               .first = stay->from_start ? NO_ID : stay->first,
                               .last = stay->to_end ? NO_ID : stay->last};
        VEC_PUSH(plan->region, &plan->placements, placement);
    }
}

static void set_bounds(Plan *plan, const SpillBounds *bounds) {
    plan->makespan_lower_bound = bounds->cycles;
    plan->traffic_lower_bound = bounds->traffic;
    for (PoolId pool = 0; pool < plan->graph->pools.count; pool++) {
        plan->pools[pool].lower_bound = bounds->operands[pool];
        plan->pools[pool].proved_least = plan->pools[pool].size == bounds->operands[pool];
    }
}

Plan *write_spill_plan(const Problem *problem, const Itinerary *itinerary,
                       const SpillBounds *bounds) {
    Region *scratch = region_new();
    Writer writer = {.problem = problem,
                     .itinerary = itinerary,
                     .plan = plan_new(problem->graph, problem->options),
                     .origins = NEW_ARRAY(scratch, Address, problem->flow->groups.count),
                     .first_operand = region_no_ids(scratch, problem->graph->ops.count),
                     .is_seen = NEW_ARRAY(scratch, bool, problem->graph->buffers.count)};
    add_steps(&writer);
    set_homes(&writer);
    add_placements(&writer);
    set_bounds(writer.plan, bounds);
    plan_measure_peaks(writer.plan, writer.plan->pools);
    region_free(scratch);
    return writer.plan;
}
