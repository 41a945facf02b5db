/* `{"Nodes": [...], "Edges": [[from, to], ...]}` into a listing. */
#include "base/text.h"
#include "read/fields.h"
#include "read/npu.h"
#include "read/npu/listing.h"

static const Shape KERNEL = {"an NPU kernel", 2, {"Nodes", "Edges"}};
static const Shape OP = {
    "an op node", 5, {"Id", "Op", "Pipe", "Cycles", "Bufs", "BufId", "Size", "Type"}};
static const Shape LIFETIME = {
    "an ALLOC or FREE node", 5, {"Id", "Op", "BufId", "Size", "Type", "Pipe", "Cycles", "Bufs"}};

bool is_npu_json(const Node *root) {
    return tree_member(root, "Nodes") || tree_member(root, "Edges");
}

static void read_buffer_id(Listing *listing, const Node *item, ListedNode *node) {
    uint64_t id = 0;
    field_integer(listing->diag, item, 0, INT64_MAX, &id);
    VEC_PUSH(listing->scratch, &node->buffers, id);
}

static void read_node(Listing *listing, const Node *item) {
    Diag *diag = listing->diag;
    ListedNode node = {.position = node_position(item), .op = ""};
    field_name(diag, tree_member(item, "Op"), listing->scratch, &node.op);
    node.kind = listing_kind(node.op);
    bool is_op = node.op[0] ? node.kind == LISTED_OP : !tree_member(item, "BufId");
    if (!field_object(diag, item, is_op ? &OP : &LIFETIME)) {
        return;
    }
    field_integer(diag, tree_member(item, "Id"), 0, INT64_MAX, &node.id);
    field_name(diag, tree_member(item, is_op ? "Pipe" : "Type"), listing->scratch, &node.place);
    if (is_op) {
        const Node *buffers = tree_member(item, "Bufs");
        field_integer(diag, tree_member(item, "Cycles"), 0, TOTAL_LIMIT, &node.amount);
        for (uint32_t i = 0, count = field_list(diag, buffers); i < count; i++) {
            read_buffer_id(listing, &buffers->items[i], &node);
        }
    } else {
        field_integer(diag, tree_member(item, "Size"), 0, LISTING_SIZE_LIMIT, &node.amount);
        read_buffer_id(listing, tree_member(item, "BufId"), &node);
    }
    VEC_PUSH(listing->scratch, &listing->nodes, node);
}

static void read_edge(Listing *listing, const Node *item) {
    ListedEdge edge = {.position = node_position(item)};
    if (item->kind != NODE_LIST || item->count != 2) {
        diag_error(listing->diag, edge.position, "an edge must be a pair of node ids: [from, to]");
        return;
    }
    field_integer(listing->diag, &item->items[0], 0, INT64_MAX, &edge.from);
    field_integer(listing->diag, &item->items[1], 0, INT64_MAX, &edge.to);
    VEC_PUSH(listing->scratch, &listing->edges, edge);
}

Graph *read_npu_json(Region *region, const Node *root, Diag *diag) {
    uint32_t earlier_errors = diag->error_count;
    Listing listing = {
        .scratch = region_new(), .diag = diag, .position = {node_position(root).source, NO_ID}};
    listing.case_name = path_stem(listing.scratch, node_position(root).source->path);
    field_object(diag, root, &KERNEL);
    const Node *nodes = tree_member(root, "Nodes"), *edges = tree_member(root, "Edges");
    for (uint32_t i = 0, count = field_list(diag, nodes); i < count; i++) {
        read_node(&listing, &nodes->items[i]);
    }
    for (uint32_t i = 0, count = field_list(diag, edges); i < count; i++) {
        read_edge(&listing, &edges->items[i]);
    }
    Graph *graph = diag->error_count == earlier_errors ? listing_to_graph(region, &listing) : NULL;
    region_free(listing.scratch);
    return graph;
}
