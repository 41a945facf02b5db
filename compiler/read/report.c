#include "read/report.h"

#include <inttypes.h>

#include "model/report.h"
#include "read/report/reader.h"

static const Shape OPTIONS = {"the options",
                              7,
                              {"workers", "mode", "objective", "effort", "replan", "keep_order",
                               "order_only", "max_traffic"}};
static const Shape POOL = {
    "a pool", 6, {"name", "size", "lower_bound", "peak", "proved_least", "align", "capacity"}};
static const Shape BUFFER = {"a buffer", 4, {"name", "pool", "offset", "size"}};

/* Each kind of input adds keys of its own to these. */
static const char *const REQUIRED_KEYS[] = {"steps",     "version",
                                            "makespan",  "makespan_lower_bound",
                                            "traffic",   "traffic_lower_bound",
                                            "max_depth", "edges_complete",
                                            "options",   "pools",
                                            "units",     "ops",
                                            "edges",     "buffers",
                                            "placements"};

uint32_t read_report_name(ReportReader *reader, const Node *object, const char *key,
                          const NameTable *names, const char *what) {
    uint32_t id = NO_ID;
    field_reference(reader->diag, tree_member(object, key), names, what, &id);
    return id;
}

uint64_t read_report_number(ReportReader *reader, const Node *object, const char *key,
                            uint64_t most) {
    uint64_t number = 0;
    field_integer(reader->diag, tree_member(object, key), 0, most, &number);
    return number;
}

static bool is_report(const Node *root, Diag *diag) {
    uint32_t errors = diag->error_count;
    uint64_t version = REPORT_VERSION;
    const Node *given = tree_member(root, "version");
    if (field_integer(diag, given, 1, UINT64_MAX, &version) && version > REPORT_VERSION) {
        diag_error(diag, node_position(given),
                   "this report has version %" PRIu64 ", and this schedc reads up to version %d",
                   version, REPORT_VERSION);
    }
    for (size_t i = 0; i < COUNT_OF(REQUIRED_KEYS) && diag->error_count == errors; i++) {
        if (!tree_member(root, REQUIRED_KEYS[i])) {
            diag_error(diag, node_position(root),
                       "this is not a report from `schedc --report`: it has no '%s'",
                       REQUIRED_KEYS[i]);
        }
    }
    return diag->error_count == errors && field_map(diag, root) && diag->error_count == errors;
}

static Options read_options(const Node *node, Diag *diag) {
    Options options = {.workers = 1, .max_traffic = UNLIMITED};
    uint32_t mode = 0, objective = 0, effort = 0;
    field_object(diag, node, &OPTIONS);
    field_integer32(diag, tree_member(node, "workers"), 1, WORKER_LIMIT, &options.workers);
    field_choice(diag, tree_member(node, "mode"), MODE_NAMES, COUNT_OF(MODE_NAMES), &mode);
    field_choice(diag, tree_member(node, "objective"), OBJECTIVE_NAMES, COUNT_OF(OBJECTIVE_NAMES),
                 &objective);
    field_choice(diag, tree_member(node, "effort"), EFFORT_NAMES, COUNT_OF(EFFORT_NAMES), &effort);
    field_bool(diag, tree_member(node, "replan"), &options.replan);
    field_bool(diag, tree_member(node, "keep_order"), &options.keep_order);
    field_bool(diag, tree_member(node, "order_only"), &options.order_only);
    field_integer(diag, tree_member(node, "max_traffic"), 0, TOTAL_LIMIT, &options.max_traffic);
    options.mode = (Mode)mode;
    options.objective = (Objective)objective;
    options.effort = (Effort)effort;
    return options;
}

uint32_t report_workers(const Node *root) {
    uint32_t workers = 0;
    field_integer32(&(Diag){0}, tree_member(tree_member(root, "options"), "workers"), 1,
                    WORKER_LIMIT, &workers);
    return workers;
}

static void index_names(ReportReader *reader) {
    const Graph *graph = reader->graph;
    Region *scratch = reader->scratch;
    for (PoolId id = 0; id < graph->pools.count; id++) {
        names_add(scratch, &reader->pools, graph->pools.items[id].name, id);
    }
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        names_add(scratch, &reader->buffers, graph->buffers.items[id].name, id);
    }
    for (OpId id = 0; id < graph->ops.count; id++) {
        names_add(scratch, &reader->ops, graph->ops.items[id].name, id);
    }
    for (LaneId id = plan_lane_count(reader->plan); id-- > 0;) {
        names_add(scratch, &reader->lanes, plan_lane_name(scratch, reader->plan, id), id);
    }
}

static void read_figures(ReportReader *reader, const Node *root) {
    Plan *plan = reader->plan;
    plan->makespan = read_report_number(reader, root, "makespan", UINT64_MAX);
    plan->makespan_lower_bound =
        read_report_number(reader, root, "makespan_lower_bound", UINT64_MAX);
    plan->traffic = read_report_number(reader, root, "traffic", UINT64_MAX);
    plan->traffic_lower_bound = read_report_number(reader, root, "traffic_lower_bound", UINT64_MAX);
    plan->max_depth = (uint32_t)read_report_number(reader, root, "max_depth", UINT32_MAX);
    field_bool(reader->diag, tree_member(root, "edges_complete"), &plan->links_complete);
}

static void read_pool(ReportReader *reader, const Node *row) {
    PoolId id = read_report_name(reader, row, "name", &reader->pools, "pool");
    PoolUse use = {.size = read_report_number(reader, row, "size", TOTAL_LIMIT)};
    use.align = read_report_number(reader, row, "align", TOTAL_LIMIT);
    use.peak = read_report_number(reader, row, "peak", TOTAL_LIMIT);
    use.lower_bound = read_report_number(reader, row, "lower_bound", TOTAL_LIMIT);
    field_bool(reader->diag, tree_member(row, "proved_least"), &use.proved_least);
    Bytes capacity = UNLIMITED;
    field_integer(reader->diag, tree_member(row, "capacity"), 0, TOTAL_LIMIT, &capacity);
    if (use.size > capacity && !reader->plan->options.order_only) {
        diag_error(reader->diag, node_position(row), "this pool's size is more than its capacity");
    }
    if (id != NO_ID) {
        reader->plan->pools[id] = use;
    }
}

static void read_buffer(ReportReader *reader, const Node *row) {
    BufferId id = read_report_name(reader, row, "name", &reader->buffers, "buffer");
    Address home = {read_report_name(reader, row, "pool", &reader->pools, "pool"), 0};
    home.offset = read_report_number(reader, row, "offset", TOTAL_LIMIT);
    Bytes size = 0;
    if (!field_integer(reader->diag, tree_member(row, "size"), 0, TOTAL_LIMIT, &size) ||
        id == NO_ID || home.pool == NO_ID) {
        return;
    }
    const Buffer *buffer = &reader->graph->buffers.items[id];
    if (reader->plan->homes[id].pool != NO_ID) {
        diag_error(reader->diag, node_position(row), "'%s' is listed twice", buffer->name);
    } else if (size != buffer->size) {
        diag_error(reader->diag, node_position(row),
                   "'%s' has %" PRIu64 " bytes here, but %" PRIu64 " in the graph", buffer->name,
                   size, buffer->size);
    } else if (home.offset + size > reader->plan->pools[home.pool].size) {
        diag_error(reader->diag, node_position(row), "'%s' passes the end of pool '%s'",
                   buffer->name, reader->graph->pools.items[home.pool].name);
    }
    reader->plan->homes[id] = home;
}

static void read_rows(ReportReader *reader, const Node *rows, const Shape *shape,
                      void (*read_row)(ReportReader *, const Node *)) {
    for (uint32_t i = 0, count = field_list(reader->diag, rows); i < count; i++) {
        if (field_object(reader->diag, &rows->items[i], shape)) {
            read_row(reader, &rows->items[i]);
        }
    }
}

static Plan *empty_plan(Region *region, const Graph *graph, Options options) {
    Plan *plan = NEW(region, Plan);
    *plan = (Plan){.region = region, .graph = graph, .options = options};
    plan->pools = NEW_ARRAY(region, PoolUse, graph->pools.count);
    plan->homes = NEW_ARRAY(region, Address, graph->buffers.count);
    for (BufferId buffer = 0; buffer < graph->buffers.count; buffer++) {
        plan->homes[buffer].pool = NO_ID;
    }
    return plan;
}

/* Each list refers to those before it, so one with mistakes is the last to be read. */
static void read_lists(ReportReader *reader, const Node *root, uint32_t errors) {
    read_rows(reader, tree_member(root, "pools"), &POOL, read_pool);
    if (reader->diag->error_count == errors) {
        read_rows(reader, tree_member(root, "buffers"), &BUFFER, read_buffer);
        read_report_steps(reader, tree_member(root, "steps"));
    }
    if (reader->diag->error_count == errors) {
        read_report_edges(reader, tree_member(root, "edges"));
        read_report_placements(reader, tree_member(root, "placements"));
    }
}

const Node *read_report_tree(Region *region, Region *lists, const Source *source, Diag *diag) {
    Bulk bulk = {lists, {"edges", "buffers", "steps", "placements"}};
    return tree_read_apart(region, &bulk, source, diag);
}

Plan *read_report(Region *region, const Node *root, const Graph *graph, Diag *diag) {
    uint32_t errors = diag->error_count;
    if (!is_report(root, diag)) {
        return NULL;
    }
    Options options = read_options(tree_member(root, "options"), diag);
    graph = graph ? graph : outline_graph(region, root, options.workers);
    ReportReader reader = {.scratch = region_new(),
                           .diag = diag,
                           .plan = empty_plan(region, graph, options),
                           .graph = graph};
    index_names(&reader);
    read_figures(&reader, root);
    read_lists(&reader, root, errors);
    region_free(reader.scratch);
    return diag->error_count == errors ? reader.plan : NULL;
}

const Plan *read_lone_report(Region *region, const Source *source, Diag *diag) {
    Region *scratch = region_new();
    const Node *root = tree_read(scratch, source, diag);
    const Plan *plan = root ? read_report(region, root, NULL, diag) : NULL;
    region_free(scratch);
    return plan;
}

const Plan *read_previous(Region *region, const char *path, Diag *diag) {
    Region *scratch = region_new();
    Diag own = {.stream = diag->stream, .error_count = diag->error_count};
    const Source *source = source_load(scratch, &own, path);
    const Plan *plan = source ? read_lone_report(region, source, &own) : NULL;
    diag->error_count = own.error_count;
    region_free(scratch);
    return plan;
}
