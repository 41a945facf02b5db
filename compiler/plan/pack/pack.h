/* The packer: gives an origin to items whose lifetimes are known, in as few bytes as it can. */
#ifndef SCHEDC_PLAN_PACK_PACK_H
#define SCHEDC_PLAN_PACK_PACK_H

#include "base/region.h"

/* Bytes `offset` to `offset + size` above the item's origin, live over [lower, upper). */
typedef struct {
    uint64_t lower, upper;
    Bytes offset, size;
} PackPiece;

/* Pieces that move together; the holes between them are free. An item's own pieces do not overlap.
 * Pinned items are taken as given, even if they overlap each other. */
typedef struct {
    uint32_t first_piece, piece_count;
    Bytes align; /* of the origin: at least 1, not always a power of two */
    bool pinned;
    Bytes pin;
} PackItem;

typedef struct {
    const PackItem *items;
    const PackPiece *pieces;
    uint32_t item_count, piece_count;
    Bytes capacity;       /* a higher result is of no use; or UNLIMITED */
    Bytes goal;           /* stop at this height or below; 0 asks for the least */
    uint64_t budget;      /* steps of roughly 10 ns. With 0, only the first heuristics run */
    const char *activity; /* for the progress line, which the caller clears; NULL for none */
} PackProblem;

typedef enum { PACK_FITTED, PACK_IMPOSSIBLE, PACK_BUDGET_SPENT } PackOutcome;

typedef struct {
    PackOutcome outcome;
    Bytes *origins; /* by item: the lowest packing found, even when it does not fit */
    Bytes height;
    Bytes lower_bound; /* equal to `height` when that is proved least */
    uint64_t steps;    /* spent */
} PackResult;

PackResult pack(Region *region, const PackProblem *problem);

#endif
