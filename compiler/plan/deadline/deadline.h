/* The deadline pass: a Flow in, a Schedule that meets every release and deadline out.
 * It has three outcomes: scheduled, proved impossible, and budget spent.
 *
 * A timeline goes to plan/timeline. Ordinary ops start in tasks.c, which tries list scheduling,
 * then plan/sequence on each lane alone, then branch and bound (branch.c) on a Sketch. */
#ifndef SCHEDC_PLAN_DEADLINE_DEADLINE_H
#define SCHEDC_PLAN_DEADLINE_DEADLINE_H

#include "base/diag.h"
#include "model/flow.h"

/* True for a timeline, and for a graph in which an op has a deadline. */
bool has_deadlines(const Graph *graph);

/* NULL after an error that says which of the other two outcomes it was. Memory is not considered.
 * A timeline's schedule has epochs, and its times are final. */
const Schedule *schedule_deadlines(Region *region, const Flow *flow, const Options *options,
                                   Diag *diag);

/* By step of a finished plan: the end that its deadline is held against. In `levels` mode that
 * counts the barriers, each of which costs a handover unless the plan keeps to one worker. */
const Cycles *plan_step_ends(Region *region, const Plan *plan);

/* The first op that ends after its deadline in a finished plan, or NO_ID. Reused addresses, spills
 * and the barriers between levels can each delay an op that the schedule had on time. */
OpId first_late_op(const Plan *plan);

/* The error for when every plan that was tried has a late op. `plan` is one of them. */
void report_late_plan(const Plan *plan, Diag *diag);

#endif
