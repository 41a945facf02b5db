/* A cache's addresses: who holds each run of bytes, or when it was vacated. */
#ifndef SCHEDC_PLAN_SPILL_CACHE_H
#define SCHEDC_PLAN_SPILL_CACHE_H

#include "plan/spill/problem.h"

/* It ends where the next one starts. */
typedef struct {
    Bytes offset;
    Cycles vacated;
    TileId owner; /* NO_ID: free */
} Segment;

typedef struct {
    Segment *segments; /* one more follows the last, at the capacity */
    uint32_t count, resident_count, tidy_at;
} Cache;

Cache cache_new(Region *region, const PoolRole *role);
void cache_clear(Cache *cache, Bytes capacity);
void cache_copy(Cache *to, const Cache *from);

/* The segment that holds the byte. */
uint32_t cache_find(const Cache *cache, Bytes offset);

/* Gives free bytes, which start in segment `first`, to a tile. Returns when they were vacated. */
Cycles cache_take(Cache *cache, uint32_t first, Bytes offset, Bytes size, TileId owner);

void cache_release(Cache *cache, Bytes offset, Cycles time);

#endif
