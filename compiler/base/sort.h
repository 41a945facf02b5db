/* Ordering ids by a 64-bit key: a stable sort and a priority queue. Neither leaves the order of
 * equal keys to the C library, so results are the same everywhere. */
#ifndef SCHEDC_BASE_SORT_H
#define SCHEDC_BASE_SORT_H

#include "base/vec.h"

typedef struct {
    uint64_t key;
    uint32_t id;
} Keyed;

/* Ascending and stable, in linear time. Sort by the minor key first to order by two. */
void sort_keyed(Keyed *items, size_t count);

/* The same, and writes their ids to `ids` in that order. Returns `ids`. */
uint32_t *sort_to_ids(Keyed *items, size_t count, uint32_t *ids);

/* The least key comes out first, and of equal keys the least id. */
typedef VEC(Keyed) Heap;

void heap_push(Region *region, Heap *heap, uint64_t key, uint32_t id);
Keyed heap_pop(Heap *heap);

#endif
