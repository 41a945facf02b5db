/* The back ends of tree_read. Each takes valid UTF-8 with no NUL, and starts at byte `start`, after
 * any byte-order mark. Each stops at the first mistake, and then returns false. */
#ifndef SCHEDC_READ_TREE_FORMATS_H
#define SCHEDC_READ_TREE_FORMATS_H

#include "read/tree.h"

enum { RECENT_LABEL_BITS = 10 };

typedef struct {
    Region *region;
    const Bulk *bulk;
    const Source *source;
    Diag *diag;
    uint32_t start;
    const Label *keyless;        /* for the root and the items of lists */
    const Label **recent_labels; /* 2^RECENT_LABEL_BITS of them, by hash */
} TreeInput;

typedef VEC(Node) NodeVec;

bool tree_read_json(const TreeInput *input, Node *root);
bool tree_read_yaml(const TreeInput *input, Node *root);

/* A label that lasts as long as the tree, with a copy of the key. */
const Label *tree_label(const TreeInput *input, const char *key, uint32_t key_distance);

/* The limit on values keeps `count` within its bits. */
static inline void node_set_items(Node *node, const Node *items, uint32_t count) {
    node->items = items;
    node->count = count & ((1U << NODE_COUNT_BITS) - 1);
}

void report_too_deep(const TreeInput *input, uint32_t offset);
void report_too_many_values(const TreeInput *input);

#endif
