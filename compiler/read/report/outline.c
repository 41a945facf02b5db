/* A graph made from a report alone, for comparing the plans of different graphs by name. */
#include <string.h>

#include "base/arith.h"
#include "read/report/reader.h"

typedef struct {
    Graph *graph;
    Region *scratch;
    Diag unheard;
    NameTable buffers, ops;
} Outline;

static uint32_t row_count(Outline *outline, const Node *list) {
    return field_list(&outline->unheard, list);
}

static const char *text_of(const Node *row, const char *key) {
    const Node *member = tree_member(row, key);
    return member && member->kind != NODE_NULL && node_is_scalar(member) ? member->text : NULL;
}

static uint64_t number_of(Outline *outline, const Node *row, const char *key) {
    uint64_t number = 0;
    field_integer(&outline->unheard, tree_member(row, key), 0, TOTAL_LIMIT, &number);
    return number;
}

static const char *keep(const Outline *outline, const char *text) {
    return region_string(outline->graph->region, text ? text : "", text ? strlen(text) : 0);
}

static void add_buffers(Outline *outline, const Node *rows, const char *key, Role role) {
    Graph *graph = outline->graph;
    for (uint32_t i = 0, count = row_count(outline, rows); i < count; i++) {
        const char *name = text_of(&rows->items[i], key);
        if (name &&
            names_add(outline->scratch, &outline->buffers, name, graph->buffers.count) == NO_ID) {
            graph_add_buffer(graph, keep(outline, name),
                             number_of(outline, &rows->items[i], "size"), role, NO_POSITION);
        }
    }
}

/* A reload is named after the buffer that its op writes. */
static void add_reloaded(Outline *outline, Op *op, const Node *operands) {
    for (uint32_t i = 0; i < row_count(outline, operands) && op->writes.count == 0; i++) {
        const char *access = text_of(&operands->items[i], "access");
        const char *buffer = text_of(&operands->items[i], "buffer");
        if (access && buffer && strcmp(access, "read") != 0) {
            VEC_PUSH(outline->graph->region, &op->writes, names_find(&outline->buffers, buffer));
        }
    }
}

static void add_step(Outline *outline, const Node *row) {
    Graph *graph = outline->graph;
    const char *kind = text_of(row, "kind");
    const char *name = text_of(row, text_of(row, "op") ? "op" : "name");
    bool is_call = !kind || strcmp(kind, STEP_KIND_NAMES[STEP_CALL]) == 0;
    add_buffers(outline, tree_member(row, "operands"), "buffer", ROLE_INPUT);
    if (!name || (!is_call && strcmp(kind, STEP_KIND_NAMES[STEP_RELOAD]) != 0)) {
        return;
    }
    OpId id = names_add(outline->scratch, &outline->ops, name, graph->ops.count);
    if (id == NO_ID) {
        id = graph_add_op(graph, keep(outline, name), NO_POSITION);
        graph->ops.items[id].cycles = 0;
    }
    Op *op = &graph->ops.items[id];
    if (is_call) {
        uint64_t start = number_of(outline, row, "start");
        op->parts =
            max_u32(op->parts, (uint32_t)min_u64(number_of(outline, row, "part") + 1, PART_LIMIT));
        op->cycles =
            saturating_add(op->cycles, max_u64(number_of(outline, row, "end"), start) - start);
    } else {
        add_reloaded(outline, op, tree_member(row, "operands"));
    }
}

static void add_machine(Outline *outline, const Node *root, uint32_t workers) {
    const Node *pools = tree_member(root, "pools");
    for (uint32_t i = 0; i < row_count(outline, pools); i++) {
        PoolId id = graph_add_pool(outline->graph, keep(outline, text_of(&pools->items[i], "name")),
                                   NO_POSITION);
        if (text_of(&pools->items[i], "capacity")) {
            outline->graph->pools.items[id].capacity =
                number_of(outline, &pools->items[i], "capacity");
        }
    }
    const Node *lanes = tree_member(root, "units");
    for (uint32_t i = workers; i < row_count(outline, lanes); i++) {
        graph_add_unit(outline->graph, keep(outline, text_of(&lanes->items[i], "name")),
                       NO_POSITION);
    }
    outline->graph->workers = workers;
}

Graph *outline_graph(Region *region, const Node *root, uint32_t workers) {
    Outline outline = {.graph = graph_new(region, ""), .scratch = region_new()};
    outline.graph->name = keep(&outline, text_of(root, "name"));
    add_machine(&outline, root, workers);
    add_buffers(&outline, tree_member(root, "buffers"), "name", ROLE_TEMP);
    add_buffers(&outline, tree_member(root, "placements"), "buffer", ROLE_TEMP);
    add_buffers(&outline, tree_member(root, "edges"), "buffer", ROLE_INPUT);
    const Node *steps = tree_member(root, "steps");
    for (uint32_t i = 0; i < row_count(&outline, steps); i++) {
        add_step(&outline, &steps->items[i]);
    }
    region_free(outline.scratch);
    return outline.graph;
}
