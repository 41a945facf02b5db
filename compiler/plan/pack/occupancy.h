/* Which addresses are taken in which sections, for finding the lowest place that is free.
 *
 * It never calls a taken address free. To keep each call cheap on any input, it may call a small
 * free gap taken when a great many others lie beside it. */
#ifndef SCHEDC_PLAN_PACK_OCCUPANCY_H
#define SCHEDC_PLAN_PACK_OCCUPANCY_H

#include "base/vec.h"
#include "plan/pack/instance.h"

typedef struct {
    Bytes start, end;
} ByteSpan;

/* Ascending, with a gap between each two. */
typedef VEC(ByteSpan) SpanSet;

/* A node of a binary tree over the sections. A slab is filed under the fewest nodes that make up
 * its lifetime. */
typedef struct {
    SpanSet filed;  /* the slabs filed here; unused in a leaf */
    SpanSet within; /* those, and the ones filed below */
} OccupancyNode;

/* The spans of one set that a slab of the block being placed has yet to pass. */
typedef struct {
    const ByteSpan *next, *end;
    Bytes offset, size; /* of the slab */
} SpanCursor;

typedef struct {
    Region *region;
    const Instance *instance;
    OccupancyNode *nodes;
    uint32_t leaf_count;
    uint32_t level_count; /* no slab is long enough to be filed higher */
    VEC(SpanCursor) cursors;
    uint64_t work; /* sets and spans visited so far */
} Occupancy;

Occupancy occupancy_new(Region *region, const Instance *instance);
void occupancy_clear(Occupancy *occupancy);
void occupancy_add(Occupancy *occupancy, const Block *block, Bytes origin);

/* The lowest free, aligned origin from `least` up. When finding it would take more than
 * `patience` units of work, an origin above everything that the block meets. */
Bytes occupancy_lowest_fit(Occupancy *occupancy, const Block *block, Bytes least,
                           uint64_t patience);

#endif
