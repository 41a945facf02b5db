#include "cli/load.h"

#include <strings.h>

#include "base/text.h"
#include "expand/complete.h"
#include "expand/nest/nest.h"
#include "expand/timeline.h"
#include "plan/slots.h"
#include "read/description.h"
#include "read/nest.h"
#include "read/npu.h"
#include "read/timeline.h"

static bool expand(Graph *graph, const Node *root, Diag *diag) {
    const Node *timeline = tree_member(root, "timeline"), *nest = tree_member(root, "nest");
    if (timeline && nest) {
        diag_error(diag, node_position(nest),
                   "a description has a 'nest' or a 'timeline', not both");
        return false;
    }
    if (timeline) {
        return read_timeline(graph, timeline, diag) && expand_timeline(graph, diag);
    }
    return !nest ||
           (read_nest(graph, nest, diag) && expand_nest(graph, diag) && measure_slots(graph, diag));
}

static Graph *read_graph(Region *region, const Node *root, uint32_t workers, Diag *diag) {
    if (is_npu_json(root)) {
        return read_npu_json(region, root, diag);
    }
    Graph *graph = read_description(region, root, diag);
    if (graph && workers) {
        graph->workers = workers;
    }
    return graph && expand(graph, root, diag) ? graph : NULL;
}

static Graph *read_file(Region *region, const char *path, uint32_t workers, Diag *diag) {
    if (strcasecmp(path_extension(path), ".csv") == 0) {
        return read_npu_csv(region, path, diag);
    }
    const Source *source = source_load(region, diag, path);
    Region *tree = region_new();
    const Node *root = source ? tree_read(tree, source, diag) : NULL;
    Graph *graph = root ? read_graph(region, root, workers, diag) : NULL;
    region_free(tree);
    return graph;
}

Graph *load_graph(Region *region, const char *path, uint32_t workers, Diag *diag) {
    Graph *graph = read_file(region, path, workers, diag);
    return graph && graph_complete(graph, diag) ? graph : NULL;
}
