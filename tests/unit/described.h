/* A description composed as text, and read as the compiler reads a file. */
#ifndef SCHEDC_TESTS_DESCRIBED_H
#define SCHEDC_TESTS_DESCRIBED_H

#include <stdlib.h>

#include "expand/complete.h"
#include "expand/timeline.h"
#include "read/description.h"
#include "read/timeline.h"

/* Takes text from open_memstream, and frees it. NULL after errors. */
static inline Graph *read_described(Region *region, char *text, size_t size, Diag *diag) {
    Source *source = NEW(region, Source);
    *source = (Source){"case.json", region_string(region, text, size), size};
    free(text);
    const Node *root = tree_read(region, source, diag);
    Graph *graph = root ? read_description(region, root, diag) : NULL;
    const Node *timeline = tree_member(root, "timeline");
    if (!graph ||
        (timeline && !(read_timeline(graph, timeline, diag) && expand_timeline(graph, diag)))) {
        return NULL;
    }
    return graph_complete(graph, diag) ? graph : NULL;
}

#endif
