/* A plan's memory as one line of addresses, and the bytes that two steps share on it. */
#ifndef SCHEDC_VERIFY_LAYOUT_H
#define SCHEDC_VERIFY_LAYOUT_H

#include "base/sort.h"
#include "model/plan.h"
#include "verify/canvas.h"

/* First comes each root buffer's declared storage, which also stands for the caller's memory, and
 * then each pool. */
typedef struct {
    const Plan *plan;
    const Bytes *declared; /* by buffer: where it starts in the declared storage */
    const Bytes *pools;    /* where each starts */
} Layout;

/* The pools' sizes add up to twice TOTAL_LIMIT at most. */
Layout layout_new(Region *region, const Plan *plan);

/* The buffer's bytes, when it is at `address`. */
Extent layout_bytes(const Layout *layout, BufferId buffer, Address address);

static inline Extent layout_declared(const Layout *layout, BufferId buffer) {
    return layout_bytes(layout, buffer, (Address){NO_ID, 0});
}

/* The bytes that order the operand's users: with padding, and one for a token. */
Extent layout_footprint(const Layout *layout, const Operand *operand);

/* Some of a step's operands, to be searched by address. */
typedef struct {
    VEC(Keyed) starts;   /* rising, each with its index in `Plan.operands` */
    VEC(Keyed) furthest; /* the greatest end so far, and whose it is */
} OperandIndex;

/* Refills the index with the operands whose access includes `access`. */
void index_operands(Region *region, const Layout *layout, const Step *step, Access access,
                    OperandIndex *index);

/* An operand whose footprint shares a byte with the extent, or NULL. */
const Operand *index_find(const Layout *layout, const OperandIndex *index, Extent extent);

/* Why one step must wait for another. The operands are NULL when they share no bytes that either
 * writes. */
typedef struct {
    EdgeKind kind;
    const Operand *earlier, *later;
    Extent shared;
} Conflict;

Conflict find_conflict(const Layout *layout, const Step *earlier, const Step *later);

/* What the earlier and the later step do to the shared bytes, for EDGE_RAW, EDGE_WAR or EDGE_WAW.
 */
static inline Access earlier_access(EdgeKind kind) {
    return kind == EDGE_WAR ? ACCESS_READ : ACCESS_WRITE;
}

static inline Access later_access(EdgeKind kind) {
    return kind == EDGE_RAW ? ACCESS_READ : ACCESS_WRITE;
}

#endif
