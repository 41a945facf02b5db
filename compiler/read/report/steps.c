/* The report's `steps`, and the lists that refer to them. */
#include "model/report.h"
#include "model/timeline.h"
#include "read/report/reader.h"

static const Shape STEP = {
    "a step",
    5,
    {"name", "depth", "start", "end", "waits", "unit", "kind", "op", "part", "epoch", "operands"}};
static const Shape OPERAND = {"an operand", 4, {"buffer", "access", "pool", "offset"}};
static const Shape EDGE = {"an edge", 3, {"from", "to", "kind", "buffer"}};
static const Shape PLACEMENT = {
    "a placement", 6, {"buffer", "pool", "offset", "size", "first", "last"}};

static bool is_null(const Node *object, const char *key) {
    const Node *member = tree_member(object, key);
    return !member || member->kind == NODE_NULL;
}

/* read_report_name, for a member that may be null. */
static uint32_t read_optional_name(ReportReader *reader, const Node *object, const char *key,
                                   const NameTable *names, const char *what) {
    return is_null(object, key) ? NO_ID : read_report_name(reader, object, key, names, what);
}

/* The object's `pool` and `offset`. */
static Address read_address(ReportReader *reader, const Node *object) {
    Address address = {read_optional_name(reader, object, "pool", &reader->pools, "pool"), 0};
    address.offset = read_report_number(reader, object, "offset", TOTAL_LIMIT);
    return address;
}

static void read_operand(ReportReader *reader, const Node *row) {
    uint32_t access = 0;
    if (field_object(reader->diag, row, &OPERAND)) {
        Operand operand = {.buffer =
                               read_report_name(reader, row, "buffer", &reader->buffers, "buffer")};
        field_choice(reader->diag, tree_member(row, "access"), ACCESS_NAMES + ACCESS_READ,
                     ACCESS_UPDATE, &access);
        operand.access = (Access)(ACCESS_READ + access);
        operand.address = read_address(reader, row);
        VEC_PUSH(reader->plan->region, &reader->plan->operands, operand);
    }
}

static void read_operands(ReportReader *reader, const Node *rows, Step *step) {
    Plan *plan = reader->plan;
    bool is_known_call = step->kind == STEP_CALL && step->op != NO_ID;
    if (!rows && is_known_call && reader->first_parts[step->op] != NO_ID) {
        const Step *lead = &plan->steps.items[reader->first_parts[step->op]];
        step->first_operand = lead->first_operand;
        step->operand_count = lead->operand_count;
        return;
    }
    step->first_operand = plan->operands.count;
    for (uint32_t i = 0, count = field_list(reader->diag, rows); rows && i < count; i++) {
        read_operand(reader, &rows->items[i]);
    }
    const Op *op = !rows && is_known_call ? &reader->graph->ops.items[step->op] : NULL;
    for (uint32_t i = 0; op && i < op->touches.count; i++) {
        Touch touch = op->touches.items[i];
        VEC_PUSH(plan->region, &plan->operands,
                 (Operand){touch.buffer, touch.access, home_address(plan, touch.buffer)});
    }
    step->operand_count = plan->operands.count - step->first_operand;
}

static void read_schedule(ReportReader *reader, const Node *row, Step *step) {
    const Timeline *timeline = reader->graph->timeline;
    step->lane = read_optional_name(reader, row, "unit", &reader->lanes, "worker or unit");
    step->depth = (uint32_t)read_report_number(reader, row, "depth", UINT32_MAX - 1);
    step->epoch = (uint32_t)read_report_number(reader, row, "epoch",
                                               timeline ? timeline->epoch_count - 1 : UINT32_MAX);
    step->start = read_report_number(reader, row, "start", TOTAL_LIMIT);
    Cycles end = step->start;
    field_integer(reader->diag, tree_member(row, "end"), step->start, TOTAL_LIMIT, &end);
    step->cycles = end - step->start;
    if (is_null(row, "unit") != (step->kind == STEP_JOIN)) {
        diag_error(reader->diag, node_position(row), "every step but a join needs a 'unit'");
    }
}

/* Enough for the step to be named after its buffer. */
static bool names_its_buffer(const ReportReader *reader, const Step *step) {
    if (step->kind == STEP_RELOAD) {
        return step->op == NO_ID || reader->graph->ops.items[step->op].writes.count == 1;
    }
    return step->kind == STEP_CALL || step->kind == STEP_JOIN || step->operand_count > 0;
}

static Step read_step(ReportReader *reader, const Node *row) {
    uint32_t kind = STEP_CALL;
    field_choice(reader->diag, tree_member(row, "kind"), STEP_KIND_NAMES, COUNT_OF(STEP_KIND_NAMES),
                 &kind);
    Step step = {.kind = (StepKind)kind, .op = NO_ID};
    if (kind == STEP_CALL || kind == STEP_RELOAD || tree_member(row, "op")) {
        const char *key = tree_member(row, "op") ? "op" : "name";
        step.op = read_report_name(reader, row, key, &reader->ops, "op");
    }
    step.part = (uint32_t)read_report_number(reader, row, "part", PART_LIMIT - 1);
    read_schedule(reader, row, &step);
    read_operands(reader, tree_member(row, "operands"), &step);
    if (!names_its_buffer(reader, &step)) {
        diag_error(reader->diag, node_position(row), "this step must move exactly one buffer");
    }
    return step;
}

static void name_step(ReportReader *reader, const Node *row, StepId id) {
    const char *name = NULL;
    if (field_text(reader->diag, tree_member(row, "name"), &name) &&
        names_add(reader->scratch, &reader->steps, name, id) != NO_ID) {
        diag_error(reader->diag, node_position(row), "two steps are named '%s'", name);
    }
}

static void read_waits(ReportReader *reader, const Node *waits, StepId id, EdgeVec *edges) {
    for (uint32_t i = 0, count = field_list(reader->diag, waits); i < count; i++) {
        StepId from = NO_ID;
        if (!field_reference(reader->diag, &waits->items[i], &reader->steps, "step", &from)) {
            continue;
        }
        if (from >= id) {
            diag_error(reader->diag, node_position(&waits->items[i]),
                       "a step must be listed after '%s' to wait for it", waits->items[i].text);
        } else {
            VEC_PUSH(reader->scratch, edges, (Edge){from, id, EDGE_AFTER, NO_ID});
        }
    }
}

void read_report_steps(ReportReader *reader, const Node *steps) {
    Plan *plan = reader->plan;
    uint32_t count = field_list(reader->diag, steps);
    reader->first_parts = region_no_ids(reader->scratch, reader->graph->ops.count);
    for (StepId id = 0; id < count; id++) {
        Step step = {.kind = STEP_JOIN, .op = NO_ID, .lane = NO_ID};
        if (field_object(reader->diag, &steps->items[id], &STEP)) {
            name_step(reader, &steps->items[id], id);
            step = read_step(reader, &steps->items[id]);
        }
        if (step.kind == STEP_CALL && step.op != NO_ID && reader->first_parts[step.op] == NO_ID) {
            reader->first_parts[step.op] = id;
        }
        VEC_PUSH(plan->region, &plan->steps, step);
    }
    EdgeVec edges = {0};
    for (StepId id = 0; id < count; id++) {
        read_waits(reader, tree_member(&steps->items[id], "waits"), id, &edges);
    }
    plan->dag = dag_new(plan->region, count, edges.items, edges.count);
}

/* An op's name stands for its first part. */
static StepId read_edge_end(ReportReader *reader, const Node *row, const char *key) {
    const Node *member = tree_member(row, key);
    OpId op = member && member->kind == NODE_TEXT ? names_find(&reader->ops, member->text) : NO_ID;
    return op != NO_ID && reader->first_parts[op] != NO_ID
               ? reader->first_parts[op]
               : read_report_name(reader, row, key, &reader->steps, "step");
}

static void read_edge(ReportReader *reader, const Node *row, EdgeVec *edges) {
    uint32_t kind = EDGE_AFTER;
    Edge edge = {.from = read_edge_end(reader, row, "from")};
    edge.to = read_edge_end(reader, row, "to");
    field_choice(reader->diag, tree_member(row, "kind"), EDGE_KIND_NAMES, COUNT_OF(EDGE_KIND_NAMES),
                 &kind);
    edge.kind = (EdgeKind)kind;
    edge.buffer = read_optional_name(reader, row, "buffer", &reader->buffers, "buffer");
    if (edge.from < edge.to && edge.to != NO_ID) {
        VEC_PUSH(reader->scratch, edges, edge);
    } else if (edge.from != NO_ID && edge.to != NO_ID) {
        diag_error(reader->diag, node_position(row),
                   "this edge runs against the order of the steps");
    }
}

void read_report_edges(ReportReader *reader, const Node *rows) {
    Plan *plan = reader->plan;
    EdgeVec edges = {0};
    for (uint32_t i = 0, count = field_list(reader->diag, rows); i < count; i++) {
        if (field_object(reader->diag, &rows->items[i], &EDGE)) {
            read_edge(reader, &rows->items[i], &edges);
        }
    }
    plan->links = dag_new(plan->region, plan->steps.count, edges.items, edges.count);
    if (plan->links.edge_count < edges.count) {
        diag_error(reader->diag, node_position(rows), "two edges join the same pair of ops");
    }
}

void read_report_placements(ReportReader *reader, const Node *rows) {
    for (uint32_t i = 0, count = field_list(reader->diag, rows); i < count; i++) {
        const Node *row = &rows->items[i];
        if (!field_object(reader->diag, row, &PLACEMENT)) {
            continue;
        }
        Placement placement = {
            .buffer = read_report_name(reader, row, "buffer", &reader->buffers, "buffer")};
        placement.address.pool = read_report_name(reader, row, "pool", &reader->pools, "pool");
        placement.address.offset = read_report_number(reader, row, "offset", TOTAL_LIMIT);
        placement.size = read_report_number(reader, row, "size", TOTAL_LIMIT);
        placement.first = read_optional_name(reader, row, "first", &reader->steps, "step");
        placement.last = read_optional_name(reader, row, "last", &reader->steps, "step");
        VEC_PUSH(reader->plan->region, &reader->plan->placements, placement);
    }
}
