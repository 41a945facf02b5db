#include "plan/depend.h"

#include "base/arith.h"
#include "plan/depend/names.h"
#include "plan/depend/pins.h"
#include "plan/depend/values.h"
#include "plan/edges/precedence.h"

/* Pinned groups meet in their pool. Any other group is storage of its own. */
static Use use_of_slot(const Flow *flow, uint32_t actor, Touch touch, Slot slot) {
    const Graph *graph = flow->graph;
    if (slot.group == NO_ID) {
        return use_at(graph, actor, touch, NO_ID, slot.offset);
    }
    const Group *group = &flow->groups.items[slot.group];
    return group->pinned
               ? use_at(graph, actor, touch, graph->buffers.items[group->root].pools.items[0],
                        group->pin + slot.offset)
               : use_at(graph, actor, touch, graph->pools.count + slot.group, slot.offset);
}

static Sequence list_sequence(Region *region, const Flow *flow) {
    Sequence sequence = {.graph = flow->graph};
    IdVec ops = {.items = NEW(region, OpId), .capacity = 1};
    for (OpId id = 0; id < flow->graph->ops.count; id++) {
        const Op *op = &flow->graph->ops.items[id];
        for (uint32_t i = 0; i < op->touches.count; i++) {
            Slot slot = flow->slots[flow->first_slot[id] + i];
            VEC_PUSH(region, &sequence.uses,
                     use_of_slot(flow, ops.count, op->touches.items[i], slot));
        }
        for (uint32_t part = 0; part < op->parts; part++) {
            VEC_PUSH(region, &ops, id);
        }
    }
    sequence.ops = ops.items;
    sequence.call_count = ops.count;
    return sequence;
}

static void find_tasks(Region *region, Flow *flow) {
    Region *scratch = region_new();
    Sequence sequence = list_sequence(scratch, flow);
    Web web = precedence_find(region, &sequence);
    TaskId *first_task = region_no_ids(region, flow->graph->ops.count);
    for (TaskId id = 0; id < web.dag.step_count; id++) {
        Task task = {.op = NO_ID, .unit = NO_ID};
        if (web.items[id] != NO_ID) {
            task.op = sequence.ops[web.items[id]];
            if (first_task[task.op] == NO_ID) {
                first_task[task.op] = id;
            }
            task.part = id - first_task[task.op];
            task.unit = flow->graph->ops.items[task.op].unit;
            task.cycles = op_part_cycles(&flow->graph->ops.items[task.op], task.part);
        }
        VEC_PUSH(region, &flow->tasks, task);
    }
    flow->dag = web.dag;
    flow->first_task = first_task;
    region_free(scratch);
}

static void turn_users_into_tasks(Region *region, Flow *flow) {
    IdVec tasks = {0};
    for (ValueId id = 0; id < flow->values.count; id++) {
        Value *value = &flow->values.items[id];
        uint32_t first = tasks.count;
        for (uint32_t i = 0; i < value->user_count; i++) {
            OpId op = flow->users.items[value->first_user + i];
            for (uint32_t part = 0; part < flow->graph->ops.items[op].parts; part++) {
                VEC_PUSH(region, &tasks, flow->first_task[op] + part);
            }
        }
        value->first_user = first;
        value->user_count = tasks.count - first;
    }
    flow->users = tasks;
}

static void index_values_by_task(Region *region, Flow *flow) {
    uint32_t *first = NEW_ARRAY(region, uint32_t, (size_t)flow->tasks.count + 1);
    for (uint32_t i = 0; i < flow->users.count; i++) {
        first[flow->users.items[i]]++;
    }
    sum_counts(first, (size_t)flow->tasks.count + 1);
    ValueId *values = NEW_ARRAY(region, ValueId, flow->users.count);
    for (ValueId id = flow->values.count; id-- > 0;) {
        const Value *value = &flow->values.items[id];
        for (uint32_t i = 0; i < value->user_count; i++) {
            values[--first[flow->users.items[value->first_user + i]]] = id;
        }
    }
    flow->task_values = values;
    flow->first_task_value = first;
}

const Flow *depend(Region *region, const Graph *graph, bool replan, Diag *diag) {
    uint32_t earlier_errors = diag->error_count;
    const BufferId *leaders = tie_names(region, graph, replan, diag);
    if (diag->error_count == earlier_errors) {
        check_pins(graph, diag); /* an unwritten read would be reported again, as a destroyed one */
    }
    if (diag->error_count > earlier_errors) {
        return NULL;
    }
    Flow *flow = NEW(region, Flow);
    flow->graph = graph;
    find_values(region, flow, leaders, replan);
    find_tasks(region, flow);
    turn_users_into_tasks(region, flow);
    index_values_by_task(region, flow);
    return flow;
}
