/* Typed values out of a tree, for every reader.
 *
 * Each function returns true when it gave a value. It returns false, leaving the result alone, for
 * a NULL node (an absent key, which is no error) and after reporting a wrong value. So a reader
 * sets its defaults, reads on past mistakes, and compares `diag->error_count` at the end:
 *
 *     static const Shape POOL = {"a pool", 1, {"name", "capacity"}};
 *     if (field_object(diag, node, &POOL)) {
 *         field_integer(diag, tree_member(node, "capacity"), 0, TOTAL_LIMIT, &pool->capacity);
 *     }
 *
 * Text belongs to the tree; copy what must outlive it. */
#ifndef SCHEDC_READ_FIELDS_H
#define SCHEDC_READ_FIELDS_H

#include "base/names.h"
#include "read/tree.h"

enum { SHAPE_KEY_LIMIT = 32 };

/* The keys that one kind of object may have. */
typedef struct {
    const char *what;                  /* for messages: "an op" */
    uint32_t required_count;           /* the first keys, which must be there */
    const char *keys[SHAPE_KEY_LIMIT]; /* "x-*" allows any key that starts with "x-" */
} Shape;

/* Reports unknown, repeated and missing keys. True for any object, so that its other members are
 * still read; a required member can therefore be NULL. */
bool field_object(Diag *diag, const Node *node, const Shape *shape);

/* An object whose keys are the user's own names. Reports repeated keys. */
bool field_map(Diag *diag, const Node *node);

/* The number of items in a list: 0 when it is absent, or after an error. */
uint32_t field_list(Diag *diag, const Node *node);

/* A whole number, or text such as "0x4000" or "64KiB", from `least` to `most`. */
bool field_integer(Diag *diag, const Node *node, uint64_t least, uint64_t most, uint64_t *number);
bool field_integer32(Diag *diag, const Node *node, uint32_t least, uint32_t most, uint32_t *number);
bool field_signed(Diag *diag, const Node *node, int64_t least, int64_t most, int64_t *number);

/* Any finite number. */
bool field_real(Diag *diag, const Node *node, double *number);

bool field_bool(Diag *diag, const Node *node, bool *value);

/* A number or a boolean counts as its spelling, since YAML needs no quotes around `17`. */
bool field_text(Diag *diag, const Node *node, const char **text);

/* Text that is not empty, copied into `region`. */
bool field_name(Diag *diag, const Node *node, Region *region, const char **name);

/* A C identifier that is no reserved word, copied into `region`. */
bool field_identifier(Diag *diag, const Node *node, Region *region, const char **identifier);

/* The index of one of `count` words. */
bool field_choice(Diag *diag, const Node *node, const char *const *words, uint32_t count,
                  uint32_t *choice);

/* The id that `names` has for the text; `what` is their kind, such as "buffer". */
bool field_reference(Diag *diag, const Node *node, const NameTable *names, const char *what,
                     uint32_t *id);

/* Reports "no WHAT is named 'NAME'", with the nearest of `names` when one is near. */
void report_unknown_name(Diag *diag, Position position, const NameTable *names, const char *what,
                         const char *name);

/* Reports "'KEY' must be EXPECTED, not ...", for a value that may take several forms. */
void report_wrong_value(Diag *diag, const Node *node, const char *expected);

#endif
