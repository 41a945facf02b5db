#include "emit/view/scene.h"

#include "base/arith.h"
#include "emit/labels.h"
#include "model/timeline.h"

Scene scene_new(const Plan *plan) {
    Region *region = region_new();
    Scene scene = {region, plan, step_labels(region, plan), lane_labels(region, plan),
                   .edges = plan->links_complete ? &plan->links : &plan->dag};
    scene.epoch_count = plan->timeline ? max_u32(plan->graph->timeline->epoch_count, 1) : 1;
    Cycles *starts = NEW_ARRAY(region, Cycles, scene.epoch_count);
    for (uint32_t epoch = 1; epoch < scene.epoch_count; epoch++) {
        starts[epoch] = starts[epoch - 1] + sync_trigger(plan->timeline->syncs[epoch - 1]);
    }
    scene.epoch_starts = starts;
    StepId *first_calls = NEW_ARRAY(region, StepId, plan->graph->ops.count);
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        if (step->kind == STEP_CALL && step->part == 0) {
            first_calls[step->op] = id;
        }
        scene.end = max_u64(scene.end, scene_step(&scene, id).to);
    }
    scene.first_calls = first_calls;
    return scene;
}

Period scene_step(const Scene *scene, StepId step) {
    const Step *entry = &scene->plan->steps.items[step];
    Cycles start = scene->epoch_starts[entry->epoch] + entry->start;
    return (Period){start, start + entry->cycles};
}

Period scene_placement(const Scene *scene, const Placement *placement) {
    Cycles from = placement->first == NO_ID ? 0 : scene_step(scene, placement->first).from;
    Cycles to = placement->last == NO_ID ? scene->end : scene_step(scene, placement->last).to;
    return (Period){from, max_u64(from, to)};
}

StepId scene_node(const Scene *scene, StepId step) {
    const Step *entry = &scene->plan->steps.items[step];
    if (!scene->plan->links_complete) {
        return step;
    }
    if (entry->kind == STEP_JOIN) {
        return NO_ID;
    }
    return entry->kind == STEP_CALL ? scene->first_calls[entry->op] : step;
}

static Period load_window(const Scene *scene, const Event *play) {
    const Timeline *timeline = scene->plan->graph->timeline;
    Period window = {scene->epoch_starts[play->epoch ? play->epoch - 1 : 0],
                     scene_step(scene, scene->first_calls[play->op]).from};
    if (play->previous_play != NO_ID) {
        OpId previous = timeline->events.items[play->previous_play].op;
        window.from = max_u64(window.from, scene_step(scene, scene->first_calls[previous]).to);
    }
    return window;
}

bool scene_window(const Scene *scene, StepId step, Period *window) {
    const Graph *graph = scene->plan->graph;
    const Step *entry = &scene->plan->steps.items[step];
    if (entry->kind != STEP_CALL) {
        return false;
    }
    if (graph->timeline) {
        bool is_load = timeline_is_load(graph->timeline, entry->op);
        if (is_load) {
            *window = load_window(scene, timeline_event(graph->timeline, entry->op));
        }
        return is_load;
    }
    const Op *op = &graph->ops.items[entry->op];
    *window = (Period){op->release, op->deadline};
    return op->release > 0 || op->deadline != UNLIMITED;
}
