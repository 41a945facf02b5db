/* What the parts of the description reader share. Each reads on past mistakes; the Graph is thrown
 * away if there was one. */
#ifndef SCHEDC_READ_DESCRIPTION_READER_H
#define SCHEDC_READ_DESCRIPTION_READER_H

#include "model/graph.h"
#include "read/fields.h"

/* The most that compilers for ELF targets can align an object to. */
#define ALIGN_LIMIT (UINT64_C(1) << 28)

/* The names of one kind of entry. */
typedef struct {
    const char *what;
    const Node *list;
    NameTable names;
    NameTable reported; /* unknown names, each of which is one mistake however often it is used */
    bool is_partial;    /* a declaration was unreadable, so an unknown name may be no mistake */
} Scope;

/* How the op that is being read touches a buffer. */
typedef struct {
    OpId reader, writer; /* one more than the id of the last op that listed it */
    OpId as_number;      /* and of the last that wrote its name as a number, without quotes */
} Listed;

typedef struct {
    Graph *graph;
    Diag *diag;
    Region *scratch;
    Scope pools, units, buffers, ops;
    BufferId *last_chooser; /* by pool: the last buffer that listed it */
    Listed *listed;         /* by buffer */
    bool operands_are_sure; /* no mistake so far can have hidden an operand of the current op */
    bool may_lack_writes;   /* a mistake can have hidden a write, or the buffer that it reaches */
    bool *is_excused;       /* by declared buffer: it is not to be reported as unwritten */
} Reader;

/* True when the object has this key, or one that is nearly it. */
bool has_key_like(const Node *object, const char *key);

/* Starts a scope from the list under `key`, and returns its length. */
uint32_t scope_open(Reader *reader, Scope *scope, const Node *root, const char *key);

/* Checks entry `id` against its shape and declares its name. Returns the name, which is "" when
 * it is unreadable, and sets where it stands. */
const char *scope_declare(Reader *reader, Scope *scope, uint32_t id, const Shape *shape,
                          Position *position);

/* These give NO_ID for an absent node and after a mistake. */
uint32_t scope_find_name(Reader *reader, Scope *scope, const char *name, Position position);
uint32_t scope_find(Reader *reader, Scope *scope, const Node *node);

void check_unit_name(Reader *reader, const char *name, Position position);
bool read_alignment(Reader *reader, const Node *node, Bytes *align);

/* In this order: each refers to those before it. */
void read_units(Reader *reader, const Node *root);
void read_pools(Reader *reader, const Node *root);
void read_buffers(Reader *reader, const Node *root);
void read_ops(Reader *reader, const Node *root);

/* Reads the `args` of an op whose other keys have been read. */
void read_args(Reader *reader, OpId id, const Node *entry);

/* For a description that was read with mistakes. */
void report_unwritten_buffers(Reader *reader);

#endif
