/* Derives the rest of a Plan from what a planner chose. */
#ifndef SCHEDC_PLAN_FINISH_H
#define SCHEDC_PLAN_FINISH_H

#include "model/plan.h"

/* Adds the edges that addresses, units and `after` need, inserts joins (which renumbers the steps
 * and the placements' steps), drops implied edges, and sets depths, times and the makespan.
 *
 * Each step starts as early as its release, its predecessors and its lane allow. An edge between
 * two different workers costs `handover_cycles`, whether or not it passes through joins. An async
 * call holds a unit's lane until it ends, and a worker's lane not at all. */
void plan_finish(Plan *plan);

/* Sets `links`. Only the plan that is kept needs them. */
void plan_link_ops(Plan *plan);

#endif
