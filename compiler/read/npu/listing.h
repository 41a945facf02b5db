/* A contest kernel's nodes and edges as its files list them, on their way to a Graph. */
#ifndef SCHEDC_READ_NPU_LISTING_H
#define SCHEDC_READ_NPU_LISTING_H

#include "base/diag.h"
#include "model/graph.h"

enum { LISTING_SIZE_LIMIT = INT32_MAX }; /* of a buffer: kernels take sizes as int32_t */

typedef enum { LISTED_OP, LISTED_ALLOC, LISTED_FREE } ListedKind;

typedef struct {
    uint64_t id;
    Position position;
    ListedKind kind;
    const char *op;
    const char *place; /* an op's pipe, or a buffer's cache */
    uint64_t amount;   /* an op's cycles, or a buffer's size */

    /* An ALLOC or FREE has one. listing_link turns BufIds into indices of `Listing.buffers`. */
    VEC(uint64_t) buffers;

    /* Set by listing_link. */
    IdVec before, after; /* the nodes at the other ends of its edges */
    bool is_implied;     /* an ALLOC or FREE that its buffer's users alone decide */
} ListedNode;

typedef struct {
    uint64_t from, to;
    Position position;
} ListedEdge;

typedef struct {
    uint64_t id;
    uint32_t alloc_node, free_node;
    IdVec users;
} ListedBuffer;

typedef struct {
    Region *scratch;
    Diag *diag;
    const char *case_name;
    Position position;
    VEC(ListedNode) nodes;
    VEC(ListedEdge) edges;

    /* Set by listing_link, which also puts `nodes` in order of id. */
    VEC(ListedBuffer) buffers;
    IdVec order; /* legal, and by rising id as far as the edges allow */
} Listing;

ListedKind listing_kind(const char *op);

/* Resolves ids and orders the nodes. False after errors. */
bool listing_link(Listing *listing);

/* Links the listing and builds its graph in `region`. NULL after errors. */
Graph *listing_to_graph(Region *region, Listing *listing);

#endif
