/* What the pictures share: names, the edges worth showing, and one clock across epochs. */
#ifndef SCHEDC_EMIT_VIEW_SCENE_H
#define SCHEDC_EMIT_VIEW_SCENE_H

#include "model/plan.h"

typedef struct {
    Cycles from, to;
} Period;

typedef struct {
    Region *region; /* the caller frees it */
    const Plan *plan;
    const char **steps, **lanes;
    const Dag *edges; /* op to op, unless there are too many; then through joins */
    const Cycles *epoch_starts;
    uint32_t epoch_count;
    const StepId *first_calls; /* by op */
    Cycles end;
} Scene;

Scene scene_new(const Plan *plan);

Period scene_step(const Scene *scene, StepId step);
Period scene_placement(const Scene *scene, const Placement *placement);

/* The step that carries this one's edges: an op's first part, or itself. NO_ID for a join that the
 * edges pass over. */
StepId scene_node(const Scene *scene, StepId step);

/* When a LOAD, or an op with a release or deadline, may run. False for any other step. */
bool scene_window(const Scene *scene, StepId step, Period *window);

#endif
