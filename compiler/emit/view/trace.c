/* The format counts microseconds. A cycle is shown as one, unless a timeline gives its clock. */
#include "base/sort.h"
#include "emit/json.h"
#include "emit/view/scene.h"
#include "emit/view/view.h"
#include "model/timeline.h"

typedef struct {
    Json json;
    Scene scene;
    uint64_t clock_hz;
} Tracer;

static void put_time(Tracer *tracer, const char *key, Cycles cycles) {
    if (tracer->clock_hz) {
        json_real(&tracer->json, key, (double)cycles * 1e6 / (double)tracer->clock_hz);
    } else {
        json_uint(&tracer->json, key, cycles);
    }
}

static void begin_event(Tracer *tracer, const char *name, const char *phase, LaneId lane) {
    json_object(&tracer->json, NULL, JSON_INLINE);
    json_text(&tracer->json, "name", name);
    json_text(&tracer->json, "ph", phase);
    json_uint(&tracer->json, "pid", 1);
    json_uint(&tracer->json, "tid", lane + 1);
}

static void put_name(Tracer *tracer, const char *what, LaneId lane, const char *name) {
    begin_event(tracer, what, "M", lane);
    json_object(&tracer->json, "args", JSON_INLINE);
    json_text(&tracer->json, "name", name);
    json_end(&tracer->json);
    json_end(&tracer->json);
}

/* One end of an arrow or of an async slice. Their ids pair the ends. */
static void put_end(Tracer *tracer, const char *name, const char *phase, StepId step, Cycles time,
                    uint32_t id) {
    begin_event(tracer, name, phase, tracer->scene.plan->steps.items[step].lane);
    json_text(&tracer->json, "cat", phase[0] == 's' || phase[0] == 'f' ? "edge" : "async");
    json_uint(&tracer->json, "id", id);
    put_time(tracer, "ts", time);
    if (phase[0] == 'f') {
        json_text(&tracer->json, "bp", "e");
    }
    json_end(&tracer->json);
}

static void put_step(Tracer *tracer, StepId id) {
    const Plan *plan = tracer->scene.plan;
    const Step *step = &plan->steps.items[id];
    const Op *op = step->kind == STEP_CALL ? &plan->graph->ops.items[step->op] : NULL;
    const char *name = op ? op->name : tracer->scene.steps[id];
    Period period = scene_step(&tracer->scene, id);
    if (op && op->async && !lane_is_unit(plan, step->lane)) {
        /* It leaves its worker free, and slices of one thread may not overlap. */
        put_end(tracer, name, "b", id, period.from, id);
        put_end(tracer, name, "e", id, period.to, id);
        period.to = period.from;
    }
    begin_event(tracer, name, "X", step->lane);
    json_text(&tracer->json, "cat", STEP_KIND_NAMES[step->kind]);
    put_time(tracer, "ts", period.from);
    put_time(tracer, "dur", period.to - period.from);
    json_object(&tracer->json, "args", JSON_INLINE);
    json_uint(&tracer->json, "cycles", step->cycles);
    json_uint(&tracer->json, "depth", step->depth);
    if (op && op->parts > 1) {
        json_uint(&tracer->json, "part", step->part);
    }
    json_end(&tracer->json);
    json_end(&tracer->json);
}

static void put_arrows(Tracer *tracer) {
    const Scene *scene = &tracer->scene;
    for (uint32_t i = 0; i < scene->edges->edge_count; i++) {
        const Edge *edge = &scene->edges->edges[i];
        LaneId from = scene->plan->steps.items[edge->from].lane;
        LaneId to = scene->plan->steps.items[edge->to].lane;
        if (from != to && from != NO_ID && to != NO_ID) {
            const char *name = EDGE_KIND_NAMES[edge->kind];
            put_end(tracer, name, "s", edge->from, scene_step(scene, edge->from).from, i);
            put_end(tracer, name, "f", edge->to, scene_step(scene, edge->to).from, i);
        }
    }
}

/* A counter of each pool's live bytes. Change 2p starts placement p, and 2p + 1 ends it. */
static void put_counters(Tracer *tracer) {
    const Plan *plan = tracer->scene.plan;
    size_t count = 2 * (size_t)plan->placements.count;
    Keyed *changes = NEW_ARRAY(tracer->scene.region, Keyed, count);
    Bytes *live = NEW_ARRAY(tracer->scene.region, Bytes, plan->graph->pools.count);
    uint32_t *last_change = NEW_ARRAY(tracer->scene.region, uint32_t, plan->graph->pools.count);
    for (uint32_t i = 0; i < count; i++) {
        Period period = scene_placement(&tracer->scene, &plan->placements.items[i / 2]);
        changes[i] = (Keyed){i % 2 ? period.to : period.from, i};
    }
    sort_keyed(changes, count);
    for (uint32_t first = 0, end = 0; first < count;) {
        for (; end < count && changes[end].key == changes[first].key; end++) {
            const Placement *placement = &plan->placements.items[changes[end].id / 2];
            live[placement->address.pool] +=
                changes[end].id % 2 ? -placement->size : placement->size;
            last_change[placement->address.pool] = end;
        }
        for (; first < end; first++) {
            PoolId pool = plan->placements.items[changes[first].id / 2].address.pool;
            if (last_change[pool] == first) {
                begin_event(tracer, plan->graph->pools.items[pool].name, "C", 0);
                put_time(tracer, "ts", changes[first].key);
                json_object(&tracer->json, "args", JSON_INLINE);
                json_uint(&tracer->json, "live bytes", live[pool]);
                json_end(&tracer->json);
                json_end(&tracer->json);
            }
        }
    }
}

void emit_trace(FILE *stream, const Plan *plan) {
    Tracer tracer = {.json = {.stream = stream}, .scene = scene_new(plan)};
    tracer.clock_hz = plan->graph->timeline ? plan->graph->timeline->clock_hz : 0;
    json_object(&tracer.json, NULL, JSON_ROWS);
    json_text(&tracer.json, "displayTimeUnit", "ns");
    json_array(&tracer.json, "traceEvents", JSON_ROWS);
    put_name(&tracer, "process_name", 0, plan->graph->name);
    for (LaneId lane = 0; lane < plan_lane_count(plan); lane++) {
        put_name(&tracer, "thread_name", lane, tracer.scene.lanes[lane]);
    }
    for (StepId id = 0; id < plan->steps.count; id++) {
        if (plan->steps.items[id].kind != STEP_JOIN) {
            put_step(&tracer, id);
        }
    }
    put_arrows(&tracer);
    put_counters(&tracer);
    json_end(&tracer.json);
    json_end(&tracer.json);
    region_free(tracer.scene.region);
}
