/* The page is fixed text around one JSON document, whose shape page/model.js declares. The user's
 * names are only ever in that document. */
#include "emit/json.h"
#include "emit/view/scene.h"
#include "emit/view/view.h"
#include "model/nest.h"

static const unsigned char PAGE_START[] = {
#include "emit/view/page_start.inc"
};

static const unsigned char PAGE_END[] = {
#include "emit/view/page_end.inc"
};

/* NO_ID and UNLIMITED become -1. */
static void put_id(Json *json, uint32_t id) {
    json_int(json, NULL, id == NO_ID ? -1 : (int64_t)id);
}

static void put_limit(Json *json, const char *key, uint64_t limit) {
    json_int(json, key, limit > INT64_MAX ? -1 : (int64_t)limit);
}

static void put_words(Json *json, const char *key, const char *const *words, size_t count) {
    json_array(json, key, JSON_INLINE);
    for (size_t i = 0; i < count; i++) {
        json_text(json, NULL, words[i]);
    }
    json_end(json);
}

static void put_figures(Json *json, const Scene *scene) {
    const Plan *plan = scene->plan;
    json_text(json, "name", plan->graph->name);
    json_text(json, "mode", MODE_NAMES[plan->options.mode]);
    json_text(json, "objective", OBJECTIVE_NAMES[plan->options.objective]);
    json_uint(json, "opCount", plan->graph->ops.count);
    json_uint(json, "workers", plan->options.workers);
    json_uint(json, "end", scene->end);
    json_uint(json, "makespan", plan->makespan);
    json_uint(json, "makespanBound", plan->makespan_lower_bound);
    json_uint(json, "traffic", plan->traffic);
    json_uint(json, "trafficBound", plan->traffic_lower_bound);
    put_words(json, "lanes", scene->lanes, plan_lane_count(plan));
    put_words(json, "stepKinds", STEP_KIND_NAMES, COUNT_OF(STEP_KIND_NAMES));
    put_words(json, "edgeKinds", EDGE_KIND_NAMES, COUNT_OF(EDGE_KIND_NAMES));
    json_array(json, "epochs", JSON_INLINE);
    for (uint32_t epoch = 0; epoch < scene->epoch_count; epoch++) {
        json_uint(json, NULL, scene->epoch_starts[epoch]);
    }
    json_end(json);
}

static void put_pools(Json *json, const Plan *plan) {
    json_array(json, "pools", JSON_ROWS);
    for (PoolId pool = 0; pool < plan->graph->pools.count; pool++) {
        json_object(json, NULL, JSON_INLINE);
        json_text(json, "name", plan->graph->pools.items[pool].name);
        json_uint(json, "size", plan->pools[pool].size);
        json_uint(json, "bound", plan->pools[pool].lower_bound);
        put_limit(json, "capacity", plan->graph->pools.items[pool].capacity);
        json_end(json);
    }
    json_end(json);
}

static void put_buffers(Json *json, const Graph *graph) {
    json_array(json, "buffers", JSON_INLINE);
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        const Buffer *buffer = &graph->buffers.items[id];
        json_array(json, NULL, JSON_INLINE);
        json_text(json, NULL, buffer->name);
        json_uint(json, NULL, buffer->size);
        json_text(json, NULL, ROLE_NAMES[buffer->role]);
        put_id(json, buffer->root);
        json_end(json);
    }
    json_end(json);
}

static void put_operands(Json *json, const Plan *plan, const Step *step) {
    json_array(json, NULL, JSON_INLINE);
    for (uint32_t i = 0; i < step->operand_count; i++) {
        const Operand *operand = &step_operands(plan, step)[i];
        json_array(json, NULL, JSON_INLINE);
        put_id(json, operand->buffer);
        json_uint(json, NULL, operand->access);
        put_id(json, operand->address.pool);
        json_uint(json, NULL, operand->address.offset);
        json_end(json);
    }
    json_end(json);
}

static void put_step(Json *json, const Scene *scene, StepId id) {
    const Step *step = &scene->plan->steps.items[id];
    json_array(json, NULL, JSON_INLINE);
    json_text(json, NULL, scene->steps[id]);
    json_text(json, NULL, step->op == NO_ID ? "" : scene->plan->graph->ops.items[step->op].fn);
    json_uint(json, NULL, step->kind);
    put_id(json, step->lane);
    json_uint(json, NULL, scene_step(scene, id).from);
    json_uint(json, NULL, step->cycles);
    json_uint(json, NULL, step->depth);
    put_id(json, scene_node(scene, id));
    put_operands(json, scene->plan, step);
    Period window;
    if (scene_window(scene, id, &window)) {
        json_array(json, NULL, JSON_INLINE);
        json_uint(json, NULL, window.from);
        put_limit(json, NULL, window.to);
        json_end(json);
    }
    json_end(json);
}

static void put_edges(Json *json, const Dag *dag) {
    json_array(json, "edges", JSON_INLINE);
    for (uint32_t i = 0; i < dag->edge_count; i++) {
        json_array(json, NULL, JSON_INLINE);
        put_id(json, dag->edges[i].from);
        put_id(json, dag->edges[i].to);
        json_uint(json, NULL, dag->edges[i].kind);
        put_id(json, dag->edges[i].buffer);
        json_end(json);
    }
    json_end(json);
}

static void put_placements(Json *json, const Scene *scene) {
    json_array(json, "placements", JSON_INLINE);
    for (uint32_t i = 0; i < scene->plan->placements.count; i++) {
        const Placement *placement = &scene->plan->placements.items[i];
        Period period = scene_placement(scene, placement);
        json_array(json, NULL, JSON_INLINE);
        put_id(json, placement->buffer);
        put_id(json, placement->address.pool);
        json_uint(json, NULL, placement->address.offset);
        json_uint(json, NULL, placement->size);
        json_uint(json, NULL, period.from);
        json_uint(json, NULL, period.to);
        json_end(json);
    }
    json_end(json);
}

static void put_array(Json *json, const Nest *nest) {
    json_array(json, "modules", JSON_ROWS);
    for (uint32_t i = 0; nest && i < nest->modules.count; i++) {
        const Module *module = &nest->modules.items[i];
        json_object(json, NULL, JSON_INLINE);
        json_text(json, "name", module->name);
        json_uint(json, "kind", module->kind);
        json_uint(json, "group", module->group);
        json_uint(json, "level", module->level);
        json_uint(json, "row", module->at[0]);
        json_uint(json, "column", module->at[1]);
        json_uint(json, "slots", module->slots);
        json_end(json);
    }
    json_end(json);
    json_array(json, "streams", JSON_INLINE);
    for (uint32_t i = 0; nest && i < nest->streams.count; i++) {
        json_array(json, NULL, JSON_INLINE);
        put_id(json, nest->streams.items[i].from);
        put_id(json, nest->streams.items[i].to);
        put_id(json, nest->streams.items[i].group);
        json_end(json);
    }
    json_end(json);
    json_array(json, "groups", JSON_INLINE);
    for (uint32_t i = 0; nest && i < nest->groups.count; i++) {
        json_text(json, NULL, nest->groups.items[i].name);
    }
    json_end(json);
}

void emit_html(FILE *stream, const Plan *plan) {
    Scene scene = scene_new(plan);
    Json json = {.stream = stream, .in_html = true};
    fwrite(PAGE_START, 1, sizeof PAGE_START, stream);
    json_object(&json, NULL, JSON_ROWS);
    put_figures(&json, &scene);
    put_pools(&json, plan);
    put_buffers(&json, plan->graph);
    json_array(&json, "steps", JSON_INLINE);
    for (StepId id = 0; id < plan->steps.count; id++) {
        put_step(&json, &scene, id);
    }
    json_end(&json);
    put_edges(&json, scene.edges);
    put_placements(&json, &scene);
    put_array(&json, plan->graph->nest);
    json_end(&json);
    fwrite(PAGE_END, 1, sizeof PAGE_END, stream);
    region_free(scene.region);
}
