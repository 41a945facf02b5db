/* A cache's addresses: who holds each run of bytes, or when it was vacated. */
#ifndef SCHEDC_PLAN_SPILL_CACHE_H
#define SCHEDC_PLAN_SPILL_CACHE_H

#include "base/random.h"
#include "plan/spill/problem.h"

/* It ends where the next one starts. */
typedef struct {
    Bytes offset;
    Cycles vacated;
    TileId owner; /* NO_ID: free */
} Segment;

/* Among more segments or tiles than this, a choice looks at a sample of about so many, so that its
 * cost does not grow with the cache. */
enum { CROWD = 512 };

static inline uint32_t sample_start(uint32_t seed, uint32_t count) {
    return random_below(&(Random){seed}, count);
}

/* Where to start among `count` things, going on from the last to the first. */
static inline uint32_t crowd_start(uint32_t seed, uint32_t count) {
    return count > CROWD ? sample_start(seed, count) : 0;
}

typedef struct {
    Segment *segments; /* one more follows the last, at the capacity */
    uint32_t count, resident_count, tidy_at;

    /* A cache that has been crowded keeps an index of its holes, by zones of 2^zone_bits bytes.
     * Each hole lies partly in a zone whose `widest` is at least the hole's size. */
    bool has_index;
    uint32_t zone_count, zone_bits;
    Bytes *widest;
} Cache;

Cache cache_new(Region *region, const PoolRole *role);
void cache_clear(Cache *cache, Bytes capacity);
void cache_copy(Cache *to, const Cache *from);

/* Starts the index, if the cache has none and is crowded. True when it has one. */
bool cache_index_holes(Cache *cache);

/* The segment that holds the byte. */
uint32_t cache_find(const Cache *cache, Bytes offset);

/* Gives free bytes, which start in segment `first`, to a tile. Returns when they were vacated. */
Cycles cache_take(Cache *cache, uint32_t first, Bytes offset, Bytes size, TileId owner);

void cache_release(Cache *cache, Bytes offset, Cycles time);

#endif
