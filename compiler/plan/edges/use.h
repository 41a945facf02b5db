/* Byte ranges that are read or written, and the segments into which their ends cut each space. */
#ifndef SCHEDC_PLAN_EDGES_USE_H
#define SCHEDC_PLAN_EDGES_USE_H

#include "model/graph.h"

/* Uses in different spaces never overlap. One actor's uses happen together, reads first. */
typedef struct {
    uint32_t actor, space;
    Bytes begin, end;
    BufferId buffer;
    Access access;
} Use;

typedef VEC(Use) UseVec;

/* The touch's footprint, `offset` bytes into the given storage: a pool, or any later number. With
 * NO_ID, and for a token, the space is the root buffer's own. */
Use use_at(const Graph *graph, uint32_t actor, Touch touch, uint32_t storage, Bytes offset);

/* Segments `first` up to `end`. */
typedef struct {
    uint32_t first, end;
} Span;

/* Segment s runs from `cuts[s]` to `cuts[s + 1]`. Numbers rise with the space, then the address. */
typedef struct {
    uint32_t cut_count;
    const Bytes *cuts;
    const Span *covered; /* by use */
    const Span *space;   /* by use: all the segments of its space */
} Segments;

Segments segments_find(Region *region, const UseVec *uses);

/* The index after the last use of the actor that has use `first`. */
static inline uint32_t uses_end_of_actor(const UseVec *uses, uint32_t first) {
    uint32_t end = first;
    while (end < uses->count && uses->items[end].actor == uses->items[first].actor) {
        end++;
    }
    return end;
}

/* The uses' indices, by actor and then by address. */
const uint32_t *uses_by_address(Region *region, const UseVec *uses, const Segments *segments);

#endif
