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
};

typedef enum { NODE_NULL, NODE_BOOL, NODE_NUMBER, NODE_TEXT, NODE_LIST, NODE_OBJECT } NodeKind;

typedef struct Node Node;

struct Node {
    NodeKind kind;
    uint32_t count;  /* of `items`; 0 for a scalar */
    const char *key; /* NULL unless it is a member of an object */
    union {
        const char *text;  /* any scalar. A number is spelled as in the file, and so is exact */
        const Node *items; /* a list's items or an object's members, in order */
    };
    const Source *source;
    uint32_t offset, key_offset;
};

/* The name of the file chooses the format (.json, .yaml or .yml in any case). With any other name,
 * text that opens with `{` or `[` is JSON. The tree lives in `region`, and points to `source`.
 * NULL after an error. */
const Node *tree_read(Region *region, const Source *source, Diag *diag);

/* The first member with exactly this key. NULL when there is none, or `object` is no object or is
 * NULL. Linear in the object. */
const Node *tree_member(const Node *object, const char *key);

static inline Position node_position(const Node *node) {
    return (Position){node->source, node->offset};
}

static inline Position node_key_position(const Node *member) {
    return (Position){member->source, member->key_offset};
}

#endif
