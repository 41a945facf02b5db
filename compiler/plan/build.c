#include "plan/build.h"

#include "base/arith.h"

StepId plan_add_call(Plan *plan, const Flow *flow, TaskId task, LaneId lane, const Address *origins,
                     uint32_t *first_operand) {
    const Task *call = &flow->tasks.items[task];
    const Op *op = &flow->graph->ops.items[call->op];
    if (first_operand[call->op] == NO_ID) {
        first_operand[call->op] = plan->operands.count;
        for (uint32_t i = 0; i < op->touches.count; i++) {
            Touch touch = op->touches.items[i];
            Address address = slot_address(flow->slots[flow->first_slot[call->op] + i], origins);
            VEC_PUSH(plan->region, &plan->operands, (Operand){touch.buffer, touch.access, address});
        }
    }
    VEC_PUSH(plan->region, &plan->steps,
             (Step){.kind = STEP_CALL,
                    .op = call->op,
                    .part = call->part,
                    .first_operand = first_operand[call->op],
                    .operand_count = op->touches.count,
                    .lane = lane,
                    .cycles = call->cycles});
    return plan->steps.count - 1;
}

static void add_placement(Plan *plan, const Flow *flow, const Value *value, const Address *origins,
                          const StepId *step_of) {
    StepId first = NO_ID;
    StepId last = 0;
    for (uint32_t i = 0; i < value->user_count; i++) {
        StepId step = step_of[flow->users.items[value->first_user + i]];
        first = min_u32(first, step);
        last = max_u32(last, step);
    }
    VEC_PUSH(plan->region, &plan->placements,
             (Placement){.buffer = value->buffer,
                         .address = slot_address((Slot){value->group, value->offset}, origins),
                         .size = value->size,
                         .first = value->from_start ? NO_ID : first,
                         .last = value->to_end || plan->steps.count == 0 ? NO_ID : last});
}

Plan *plan_build(const Flow *flow, const Options *options, const Schedule *schedule,
                 const Address *origins) {
    Plan *plan = plan_new(flow->graph, options);
    Region *scratch = region_new();
    uint32_t *first_operand = region_no_ids(scratch, flow->graph->ops.count);
    StepId *step_of = NEW_ARRAY(scratch, StepId, flow->tasks.count);
    for (uint32_t place = 0; place < flow->tasks.count; place++) {
        TaskId task = schedule->order[place];
        if (flow->tasks.items[task].op != NO_ID) {
            step_of[task] =
                plan_add_call(plan, flow, task, schedule->lane[task], origins, first_operand);
            Step *step = &plan->steps.items[step_of[task]];
            step->start = schedule->start[task];
            step->epoch = schedule->epoch ? schedule->epoch[task] : 0;
        }
    }
    for (ValueId value = 0; value < flow->values.count; value++) {
        add_placement(plan, flow, &flow->values.items[value], origins, step_of);
    }
    for (BufferId buffer = 0; buffer < flow->graph->buffers.count; buffer++) {
        plan->homes[buffer] = slot_address(flow->homes[buffer], origins);
    }
    plan->makespan = schedule->makespan;
    region_free(scratch);
    return plan;
}
