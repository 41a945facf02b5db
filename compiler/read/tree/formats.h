/* The back ends of tree_read. Each takes valid UTF-8 with no NUL, and starts at byte `start`, after
 * any byte-order mark. Each stops at the first mistake, and then returns false. */
#ifndef SCHEDC_READ_TREE_FORMATS_H
#define SCHEDC_READ_TREE_FORMATS_H

#include "read/tree.h"

enum { RECENT_TEXT_BITS = 12 };

typedef struct {
    Region *region;
    const Source *source;
    Diag *diag;
    uint32_t start;
    const char **recent_texts; /* 2^RECENT_TEXT_BITS of them, by hash */
} TreeInput;

typedef VEC(Node) NodeVec;

bool tree_read_json(const TreeInput *input, Node *root);
bool tree_read_yaml(const TreeInput *input, Node *root);

/* A copy that lasts as long as the tree. Keys and many values recur, and then share one. */
const char *tree_keep_text(const TreeInput *input, const char *text, size_t length);

void report_too_deep(const TreeInput *input, uint32_t offset);
void report_too_many_values(const TreeInput *input);

#endif
