#include "emit/report.h"

#include "base/arith.h"
#include "emit/json.h"
#include "emit/labels.h"
#include "emit/nest/report.h"
#include "emit/timeline_report.h"
#include "model/peak.h"
#include "model/report.h"
#include "model/spill.h"
#include "model/timeline.h"

typedef struct {
    Json *json;
    Region *scratch;
    const Plan *plan;
    const Graph *graph;
    const char **steps, **lanes; /* their labels */
    const char **ops, **buffers; /* op_label and buffers' names, close together for the cache */
    bool is_whole;               /* false for the summary */
} Report;

static void put_buffer_name(const Report *report, const char *key, BufferId buffer) {
    json_text(report->json, key, buffer == NO_ID ? NULL : report->buffers[buffer]);
}

static void put_address(const Report *report, Address address) {
    json_text(report->json, "pool",
              address.pool == NO_ID ? NULL : report->graph->pools.items[address.pool].name);
    json_uint(report->json, "offset", address.offset);
}

static void put_figures(const Report *report) {
    const Plan *plan = report->plan;
    Json *json = report->json;
    json_uint(json, "version", REPORT_VERSION);
    if (report->is_whole) {
        json_text(json, "name", report->graph->name);
    }
    json_uint(json, "makespan", plan->makespan);
    json_uint(json, "makespan_lower_bound", plan->makespan_lower_bound);
    json_uint(json, "traffic", plan->traffic);
    json_uint(json, "traffic_lower_bound", plan->traffic_lower_bound);
    json_uint(json, "spills", plan_spill_count(plan));
    if (graph_can_spill(report->graph) || plan->options.order_only) {
        json_uint(json, "peak", plan_measure_peaks(plan, NULL));
    }
    json_uint(json, "max_depth", plan->max_depth);
    json_bool(json, "edges_complete", plan->links_complete);
}

static void put_options(Json *json, const Options *options) {
    json_object(json, "options", JSON_INLINE);
    json_uint(json, "workers", options->workers);
    json_text(json, "mode", MODE_NAMES[options->mode]);
    json_text(json, "objective", OBJECTIVE_NAMES[options->objective]);
    json_text(json, "effort", EFFORT_NAMES[options->effort]);
    json_bool(json, "replan", options->replan);
    json_bool(json, "keep_order", options->keep_order);
    json_bool(json, "order_only", options->order_only);
    if (options->max_traffic != UNLIMITED) {
        json_uint(json, "max_traffic", options->max_traffic);
    }
    json_end(json);
}

static void put_pools(const Report *report) {
    Json *json = report->json;
    const Stay *stays = plan_stays(report->scratch, report->plan);
    const Peak *peaks = plan_peaks(report->scratch, report->plan, stays);
    json_array(json, "pools", JSON_ROWS);
    for (PoolId id = 0; id < report->graph->pools.count; id++) {
        const Pool *pool = &report->graph->pools.items[id];
        const PoolUse *use = &report->plan->pools[id];
        json_object(json, NULL, JSON_INLINE);
        json_text(json, "name", pool->name);
        json_uint(json, "size", use->size);
        json_uint(json, "lower_bound", use->lower_bound);
        json_uint(json, "peak", peaks[id].bytes);
        json_bool(json, "proved_least", use->proved_least);
        json_uint(json, "align", use->align);
        if (pool->capacity != UNLIMITED && report->is_whole) {
            json_uint(json, "capacity", pool->capacity);
        }
        json_end(json);
    }
    json_end(json);
}

static void put_units(const Report *report) {
    const Plan *plan = report->plan;
    Json *json = report->json;
    Cycles *busy = NEW_ARRAY(report->scratch, Cycles, plan_lane_count(plan));
    uint32_t *steps = NEW_ARRAY(report->scratch, uint32_t, plan_lane_count(plan));
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        if (step->lane != NO_ID) {
            busy[step->lane] += step_holds_lane(plan, step) ? step->cycles : 0;
            steps[step->lane]++;
        }
    }
    json_array(json, "units", JSON_ROWS);
    for (LaneId lane = 0; lane < plan_lane_count(plan); lane++) {
        json_object(json, NULL, JSON_INLINE);
        json_text(json, "name", report->lanes[lane]);
        json_uint(json, "steps", steps[lane]);
        json_uint(json, "busy", busy[lane]);
        json_end(json);
    }
    json_end(json);
}

typedef struct {
    Cycles start, end;
} Span;

/* For each op, from the earliest start of its parts to their latest end. */
static const Span *find_op_spans(const Report *report) {
    const Plan *plan = report->plan;
    Span *spans = NEW_ARRAY(report->scratch, Span, report->graph->ops.count);
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        if (step->kind == STEP_CALL) {
            Span *span = &spans[step->op];
            span->start = step->part == 0 ? step->start : min_u64(span->start, step->start);
            span->end = max_u64(span->end, step_end(step));
        }
    }
    return spans;
}

/* What `ops` and `steps` both say. */
static void put_schedule(const Report *report, const Step *step, Span span) {
    Json *json = report->json;
    if (step->kind != STEP_CALL) {
        json_text(json, "kind", STEP_KIND_NAMES[step->kind]);
    }
    json_uint(json, "depth", step->depth);
    if (step->lane != NO_ID) {
        json_text(json, "unit", report->lanes[step->lane]);
    }
    if (report->graph->timeline) {
        json_uint(json, "epoch", step->epoch);
    }
    json_uint(json, "start", span.start);
    json_uint(json, "end", span.end);
}

static void put_ops(const Report *report) {
    Json *json = report->json;
    const Span *spans = find_op_spans(report);
    json_array(json, "ops", JSON_ROWS);
    for (StepId id = 0; id < report->plan->steps.count; id++) {
        const Step *step = &report->plan->steps.items[id];
        if (step->kind == STEP_JOIN || step->part > 0) {
            continue;
        }
        bool is_call = step->kind == STEP_CALL;
        json_object(json, NULL, JSON_INLINE);
        json_text(json, "name", report->ops[id]);
        put_schedule(report, step, is_call ? spans[step->op] : (Span){step->start, step_end(step)});
        if (is_call && report->graph->ops.items[step->op].parts > 1) {
            json_uint(json, "parts", report->graph->ops.items[step->op].parts);
        }
        if (is_call && report->plan->timeline &&
            timeline_is_load(report->graph->timeline, step->op)) {
            json_uint(json, "slack", report->plan->timeline->slack[step->op]);
        }
        json_end(json);
    }
    json_end(json);
}

static void put_edges(const Report *report) {
    Json *json = report->json;
    json_array(json, "edges", JSON_ROWS);
    for (uint32_t i = 0; i < report->plan->links.edge_count; i++) {
        const Edge *edge = &report->plan->links.edges[i];
        json_object(json, NULL, JSON_INLINE);
        json_text(json, "from", report->ops[edge->from]);
        json_text(json, "to", report->ops[edge->to]);
        json_text(json, "kind", EDGE_KIND_NAMES[edge->kind]);
        put_buffer_name(report, "buffer", edge->buffer);
        json_end(json);
    }
    json_end(json);
}

/* A temp that no step touches can have a home by which it passes the end of its pool. */
static bool lives_in_pool(const Plan *plan, BufferId id) {
    Address home = plan->homes[id];
    return home.pool != NO_ID &&
           home.offset + plan->graph->buffers.items[id].size <= plan->pools[home.pool].size;
}

static void put_buffers(const Report *report) {
    Json *json = report->json;
    json_array(json, "buffers", JSON_ROWS);
    for (BufferId id = 0; id < report->graph->buffers.count; id++) {
        if (lives_in_pool(report->plan, id)) {
            json_object(json, NULL, JSON_INLINE);
            put_buffer_name(report, "name", id);
            put_address(report, report->plan->homes[id]);
            json_uint(json, "size", report->graph->buffers.items[id].size);
            json_end(json);
        }
    }
    json_end(json);
}

/* A call whose operands are all at home lists none, so a moved buffer changes few lines. */
static bool needs_operands(const Plan *plan, const Step *step) {
    const Operand *operands = step_operands(plan, step);
    for (uint32_t i = 0; i < step->operand_count; i++) {
        if (step->kind != STEP_CALL ||
            !same_address(operands[i].address, home_address(plan, operands[i].buffer))) {
            return true;
        }
    }
    return false;
}

static void put_operands(const Report *report, const Step *step) {
    Json *json = report->json;
    const Operand *operands = step_operands(report->plan, step);
    json_array(json, "operands", JSON_INLINE);
    for (uint32_t i = 0; i < step->operand_count; i++) {
        json_object(json, NULL, JSON_INLINE);
        put_buffer_name(report, "buffer", operands[i].buffer);
        json_text(json, "access", ACCESS_NAMES[operands[i].access]);
        put_address(report, operands[i].address);
        json_end(json);
    }
    json_end(json);
}

static void put_step(const Report *report, StepId id) {
    Json *json = report->json;
    const Dag *dag = &report->plan->dag;
    const Step *step = &report->plan->steps.items[id];
    json_object(json, NULL, JSON_INLINE);
    json_text(json, "name", report->steps[id]);
    if (step->kind == STEP_RELOAD || report->steps[id] != report->ops[id]) {
        json_text(json, "op", report->graph->ops.items[step->op].name);
        json_uint(json, "part", step->part);
    }
    put_schedule(report, step, (Span){step->start, step_end(step)});
    json_array(json, "waits", JSON_INLINE);
    for (uint32_t i = dag->first_edge[id]; i < dag->first_edge[id + 1]; i++) {
        json_text(json, NULL, report->steps[dag->edges[i].from]);
    }
    json_end(json);
    if (step->part == 0 && needs_operands(report->plan, step)) {
        put_operands(report, step);
    }
    json_end(json);
}

static void put_steps(const Report *report) {
    json_array(report->json, "steps", JSON_ROWS);
    for (StepId id = 0; id < report->plan->steps.count; id++) {
        put_step(report, id);
    }
    json_end(report->json);
}

static void put_placements(const Report *report) {
    Json *json = report->json;
    json_array(json, "placements", JSON_ROWS);
    for (uint32_t i = 0; i < report->plan->placements.count; i++) {
        const Placement *placement = &report->plan->placements.items[i];
        json_object(json, NULL, JSON_INLINE);
        put_buffer_name(report, "buffer", placement->buffer);
        put_address(report, placement->address);
        json_uint(json, "size", placement->size);
        json_text(json, "first",
                  placement->first == NO_ID ? NULL : report->steps[placement->first]);
        json_text(json, "last", placement->last == NO_ID ? NULL : report->steps[placement->last]);
        json_end(json);
    }
    json_end(json);
}

static void gather_names(Report *report) {
    const Plan *plan = report->plan;
    report->ops = NEW_ARRAY(report->scratch, const char *, plan->steps.count);
    report->buffers = NEW_ARRAY(report->scratch, const char *, report->graph->buffers.count);
    for (StepId id = 0; id < plan->steps.count; id++) {
        report->ops[id] = op_label(plan, report->steps, id);
    }
    for (BufferId id = 0; id < report->graph->buffers.count; id++) {
        report->buffers[id] = report->graph->buffers.items[id].name;
    }
}

static void put_report(FILE *stream, const Plan *plan, bool is_whole) {
    Region *scratch = region_new();
    Json json = {.stream = stream};
    Report report = {.json = &json,
                     .scratch = scratch,
                     .plan = plan,
                     .graph = plan->graph,
                     .steps = step_labels(scratch, plan),
                     .lanes = lane_labels(scratch, plan),
                     .is_whole = is_whole};
    gather_names(&report);
    json_object(&json, NULL, JSON_ROWS);
    put_figures(&report);
    put_options(&json, &plan->options);
    put_pools(&report);
    put_units(&report);
    if (plan->timeline) {
        emit_timeline_report(&json, plan);
    }
    emit_nest_report(&json, plan);
    put_ops(&report);
    if (is_whole) {
        put_edges(&report);
        put_buffers(&report);
        put_steps(&report);
        put_placements(&report);
    }
    json_end(&json);
    region_free(scratch);
}

void emit_report(FILE *stream, const Plan *plan) {
    put_report(stream, plan, true);
}

void emit_report_summary(FILE *stream, const Plan *plan) {
    put_report(stream, plan, false);
}
