#include "read/description.h"

#include <inttypes.h>
#include <string.h>

#include "base/identifier.h"
#include "base/text.h"
#include "read/description/reader.h"

enum { FORMAT_VERSION = 1 };

static const Shape DESCRIPTION = {"a description",
                                  0,
                                  {"ops", "buffers", "name", "workers", "includes", "pools",
                                   "units", "handover_cycles", "timeline", "nest", "version",
                                   "$schema", "x-*"}};

/* A newer format has keys of its own, so nothing else in it is worth a message. */
static bool is_newer_version(Diag *diag, const Node *node) {
    uint64_t version = FORMAT_VERSION;
    if (field_integer(diag, node, 1, UINT64_MAX, &version) && version > FORMAT_VERSION) {
        diag_error(diag, node_position(node),
                   "this description has format version %" PRIu64
                   ", and this schedc reads version %d; use a newer schedc",
                   version, FORMAT_VERSION);
    }
    return version > FORMAT_VERSION;
}

static const char *read_graph_name(Region *region, const Node *root, Diag *diag) {
    const char *path = node_position(root).source->path;
    const char *name = strcmp(path, "-") == 0 ? "graph" : path_stem(region, path);
    field_name(diag, tree_member(root, "name"), region, &name);
    return has_identifier_form(name) ? name : identifier_from(region, name);
}

/* True when the text stays inside `#include "..."`, or is a whole `<...>`. */
static bool is_header_name(const char *text) {
    size_t length = strlen(text);
    size_t margin = length > 2 && text[0] == '<' && text[length - 1] == '>';
    return can_include(text) && strcspn(text + margin, "<>\x7f") == length - 2 * margin;
}

static void read_includes(Graph *graph, const Node *list, Diag *diag) {
    uint32_t count = list ? field_list(diag, list) : 0;
    graph->has_includes = count > 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *header = NULL;
        if (field_name(diag, &list->items[i], graph->region, &header) && !is_header_name(header)) {
            report_wrong_value(diag, &list->items[i],
                               "a header such as dsp/kernels.h or <math.h>, with no quotes, "
                               "backslashes or line breaks");
        }
        VEC_PUSH(graph->region, &graph->includes, header);
    }
}

static void read_settings(Graph *graph, const Node *root, Diag *diag) {
    const char *schema = NULL;
    field_text(diag, tree_member(root, "$schema"), &schema);
    field_integer32(diag, tree_member(root, "workers"), 1, WORKER_LIMIT, &graph->workers);
    field_integer(diag, tree_member(root, "handover_cycles"), 0, TOTAL_LIMIT,
                  &graph->handover_cycles);
    read_includes(graph, tree_member(root, "includes"), diag);
}

static void read_lists(Graph *graph, const Node *root, Diag *diag) {
    Reader reader = {.graph = graph,
                     .diag = diag,
                     .scratch = region_new(),
                     .pools.what = "pool",
                     .units.what = "unit",
                     .buffers.what = "buffer",
                     .ops.what = "op"};
    read_units(&reader, root);
    read_pools(&reader, root);
    read_buffers(&reader, root);
    read_ops(&reader, root);
    if (!reader.ops.list && !tree_member(root, "timeline") && !tree_member(root, "nest") &&
        diag->error_count == 0) {
        diag_error(diag, graph->position, "a description needs 'ops', a 'timeline' or a 'nest'");
    }
    if (diag->error_count > 0) {
        report_unwritten_buffers(&reader);
    }
    region_free(reader.scratch);
}

/* A report has `ops` and `buffers` too, and would give a message for each of their keys. */
static bool is_report(Diag *diag, const Node *root) {
    bool found = tree_member(root, "makespan") && tree_member(root, "steps");
    if (found) {
        diag_error(diag, node_position(root),
                   "this is a report from `schedc --report`, where a description was expected");
    }
    return found;
}

Graph *read_description(Region *region, const Node *root, Diag *diag) {
    uint32_t errors_before = diag->error_count;
    if (is_newer_version(diag, tree_member(root, "version")) || is_report(diag, root) ||
        !field_object(diag, root, &DESCRIPTION)) {
        return NULL;
    }
    Graph *graph = graph_new(region, read_graph_name(region, root, diag));
    graph->position = node_position(root);
    read_settings(graph, root, diag);
    read_lists(graph, root, diag);
    return diag->error_count == errors_before ? graph : NULL;
}
