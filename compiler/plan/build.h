/* Writes a schedule and a layout down as a Plan. */
#ifndef SCHEDC_PLAN_BUILD_H
#define SCHEDC_PLAN_BUILD_H

#include "model/flow.h"

/* `origins` is by group. The plan still needs its `pools`, its bounds and plan_finish. */
Plan *plan_build(const Flow *flow, const Options *options, const Schedule *schedule,
                 const Address *origins);

/* Appends a task's step, with its operands where `origins` now puts them; a later part shares those
 * of its op's first. `first_operand` is by op and starts as NO_ID. */
StepId plan_add_call(Plan *plan, const Flow *flow, TaskId task, LaneId lane, const Address *origins,
                     uint32_t *first_operand);

#endif
