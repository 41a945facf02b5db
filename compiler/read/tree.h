/* JSON or YAML text in, one tree of values with positions out.
 *
 * Aliases and merge keys are already resolved, and no text holds a NUL. Repeated keys are kept, for
 * field_object (read/fields.h) to report. */
#ifndef SCHEDC_READ_TREE_H
#define SCHEDC_READ_TREE_H

#include "base/diag.h"

enum {
    TREE_DEPTH_LIMIT = 64,
    TREE_VALUE_LIMIT = 1 << 26, /* with YAML aliases expanded */
    NODE_COUNT_BITS = 29,
};

typedef enum { NODE_NULL, NODE_BOOL, NODE_NUMBER, NODE_TEXT, NODE_LIST, NODE_OBJECT } NodeKind;

/* What nodes in like places share. A large report has millions of nodes, so they are kept small. */
typedef struct {
    const Source *source;
    const char *key;       /* NULL unless the node is a member of an object */
    uint32_t key_distance; /* the bytes from the start of the key to the start of the value */
} Label;

typedef struct Node Node;

struct Node {
    NodeKind kind : 3;
    uint32_t count : NODE_COUNT_BITS; /* of `items`; 0 for a scalar */
    uint32_t offset;
    const Label *label;
    union {
        const char *text;  /* any scalar. A number is spelled as in the file, and so is exact */
        const Node *items; /* a list's items or an object's members, in order */
    };
};

/* The name of the file chooses the format (.json, .yaml or .yml in any case). With any other name,
 * text that opens with `{` or `[` is JSON. The tree lives in `region`, and points to `source`.
 * NULL after an error. */
const Node *tree_read(Region *region, const Source *source, Diag *diag);

/* Members of the root whose contents can be freed before the rest of the tree. */
typedef struct {
    Region *region;
    const char *keys[8];
} Bulk;

/* tree_read, which for JSON puts what those members hold in their own region. */
const Node *tree_read_apart(Region *region, const Bulk *bulk, const Source *source, Diag *diag);

/* The first member with exactly this key. NULL when there is none, or `object` is no object or is
 * NULL. Linear in the object. */
const Node *tree_member(const Node *object, const char *key);

static inline bool node_is_scalar(const Node *node) {
    return node->kind != NODE_LIST && node->kind != NODE_OBJECT;
}

/* NULL unless the node is a member of an object. */
static inline const char *node_key(const Node *node) {
    return node->label->key;
}

static inline Position node_position(const Node *node) {
    return (Position){node->label->source, node->offset};
}

static inline Position node_key_position(const Node *member) {
    return (Position){member->label->source, member->offset - member->label->key_distance};
}

#endif
