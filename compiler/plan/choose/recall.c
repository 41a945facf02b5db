#include "plan/choose/recall.h"

#include "base/names.h"
#include "model/flow.h"

/* Ids in the old graph, by id in the new. Pools are the other way round. */
typedef struct {
    const Flow *flow;
    const Plan *previous;
    OpId *old_ops;
    BufferId *old_buffers;
    PoolId *new_pools;
    Recall recall;
} Matcher;

/* When as many names have gone as have come, the ops were most likely renamed. */
static void match_renamed_ops(Region *scratch, Matcher *matcher) {
    const Graph *old = matcher->previous->graph;
    uint32_t count = matcher->flow->graph->ops.count;
    bool *is_taken = NEW_ARRAY(scratch, bool, old->ops.count);
    uint32_t new_names = 0;
    for (OpId op = 0; op < count; op++) {
        if (matcher->old_ops[op] == NO_ID) {
            new_names++;
        } else {
            is_taken[matcher->old_ops[op]] = true;
        }
    }
    OpId spare = 0;
    for (OpId op = 0; new_names > 0 && count == old->ops.count && op < count; op++) {
        while (spare < count && is_taken[spare]) {
            spare++;
        }
        if (matcher->old_ops[op] == NO_ID && spare < count) {
            matcher->old_ops[op] = spare++;
        }
    }
}

static void match_names(Region *scratch, Matcher *matcher) {
    const Graph *old = matcher->previous->graph;
    const Graph *graph = matcher->flow->graph;
    NameTable ops = {0};
    NameTable buffers = {0};
    NameTable pools = {0};
    for (OpId op = 0; op < old->ops.count; op++) {
        names_add(scratch, &ops, old->ops.items[op].name, op);
    }
    for (BufferId buffer = 0; buffer < old->buffers.count; buffer++) {
        names_add(scratch, &buffers, old->buffers.items[buffer].name, buffer);
    }
    for (PoolId pool = 0; pool < graph->pools.count; pool++) {
        names_add(scratch, &pools, graph->pools.items[pool].name, pool);
    }
    for (OpId op = 0; op < graph->ops.count; op++) {
        matcher->old_ops[op] = names_find(&ops, graph->ops.items[op].name);
    }
    for (BufferId buffer = 0; buffer < graph->buffers.count; buffer++) {
        matcher->old_buffers[buffer] = names_find(&buffers, graph->buffers.items[buffer].name);
    }
    for (PoolId pool = 0; pool < old->pools.count; pool++) {
        matcher->new_pools[pool] = names_find(&pools, old->pools.items[pool].name);
    }
}

static void recall_address(Matcher *matcher, Slot slot, Address old) {
    const Flow *flow = matcher->flow;
    if (slot.group == NO_ID || old.pool == NO_ID || old.offset < slot.offset ||
        old.offset > TOTAL_LIMIT || matcher->recall.origins[slot.group].pool != NO_ID) {
        return;
    }
    Address origin = {matcher->new_pools[old.pool], old.offset - slot.offset};
    IdVec pools = group_pools(flow, slot.group);
    for (uint32_t i = 0; i < pools.count; i++) {
        Bytes align = max_u64(flow->groups.items[slot.group].align,
                              flow->graph->pools.items[pools.items[i]].align);
        if (pools.items[i] == origin.pool && origin.offset % align == 0) {
            matcher->recall.origins[slot.group] = origin;
        }
    }
}

/* A step lists its operands only when one is away from home. They keep their order. */
static void recall_operands(Matcher *matcher, OpId op, const Step *step) {
    const Flow *flow = matcher->flow;
    const Op *entry = &flow->graph->ops.items[op];
    for (uint32_t touch = 0; touch < entry->touches.count; touch++) {
        BufferId old = matcher->old_buffers[entry->touches.items[touch].buffer];
        Slot slot = flow->slots[flow->first_slot[op] + touch];
        if (old != NO_ID && step->operand_count == 0) {
            recall_address(matcher, slot, matcher->previous->homes[old]);
        } else if (touch < step->operand_count &&
                   step_operands(matcher->previous, step)[touch].buffer == old) {
            recall_address(matcher, slot, step_operands(matcher->previous, step)[touch].address);
        }
    }
}

static void recall_steps(Region *scratch, Matcher *matcher) {
    const Flow *flow = matcher->flow;
    const Plan *previous = matcher->previous;
    OpId *new_ops = region_no_ids(scratch, previous->graph->ops.count);
    for (OpId op = 0; op < flow->graph->ops.count; op++) {
        if (matcher->old_ops[op] != NO_ID) {
            new_ops[matcher->old_ops[op]] = op;
        }
    }
    for (StepId id = 0; id < previous->steps.count; id++) {
        const Step *step = &previous->steps.items[id];
        OpId op = step->kind == STEP_CALL ? new_ops[step->op] : NO_ID;
        if (op != NO_ID && step->part < flow->graph->ops.items[op].parts) {
            TaskId task = flow->first_task[op] + step->part;
            matcher->recall.steps[task] = id;
            matcher->recall.workers[task] = lane_is_unit(previous, step->lane) ? NO_ID : step->lane;
            recall_operands(matcher, op, step);
        }
    }
}

Recall recall_plan(Region *region, const Flow *flow, const Plan *previous) {
    Region *scratch = region_new();
    Matcher matcher = {.flow = flow,
                       .previous = previous,
                       .old_ops = NEW_ARRAY(scratch, OpId, flow->graph->ops.count),
                       .old_buffers = NEW_ARRAY(scratch, BufferId, flow->graph->buffers.count),
                       .new_pools = NEW_ARRAY(scratch, PoolId, previous->graph->pools.count),
                       .recall = {region_no_ids(region, flow->tasks.count),
                                  region_no_ids(region, flow->tasks.count),
                                  NEW_ARRAY(region, Address, flow->groups.count)}};
    for (GroupId group = 0; group < flow->groups.count; group++) {
        matcher.recall.origins[group].pool = NO_ID;
    }
    match_names(scratch, &matcher);
    match_renamed_ops(scratch, &matcher);
    for (BufferId buffer = 0; buffer < flow->graph->buffers.count; buffer++) {
        if (matcher.old_buffers[buffer] != NO_ID) {
            recall_address(&matcher, flow->homes[buffer],
                           previous->homes[matcher.old_buffers[buffer]]);
        }
    }
    recall_steps(scratch, &matcher);
    region_free(scratch);
    return matcher.recall;
}
