#include "cli/load.h"

#include <string.h>
#include <strings.h>

#include "expand/complete.h"
#include "read/description.h"
#include "read/npu.h"

static Graph *read_graph(Region *region, const Node *root, Diag *diag) {
    if (is_npu_json(root)) {
        return read_npu_json(region, root, diag);
    }
    return read_description(region, root, diag);
}

static Graph *complete(Graph *graph, Diag *diag) {
    return graph && graph_complete(graph, diag) ? graph : NULL;
}

Graph *load_source(Region *region, const Source *source, Diag *diag) {
    Region *tree = region_new();
    const Node *root = tree_read(tree, source, diag);
    Graph *graph = root ? read_graph(region, root, diag) : NULL;
    region_free(tree);
    return complete(graph, diag);
}

Graph *load_graph(Region *region, const char *path, Diag *diag) {
    const char *extension = strrchr(path, '.');
    if (extension && strcasecmp(extension, ".csv") == 0) {
        return complete(read_npu_csv(region, path, diag), diag);
    }
    const Source *source = source_load(region, diag, path);
    return source ? load_source(region, source, diag) : NULL;
}
