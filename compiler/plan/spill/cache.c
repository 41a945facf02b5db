#include "plan/spill/cache.h"

#include <string.h>

enum { TIDY_INTERVAL = 8, SPARE_SEGMENTS = 64, CRUMBS_PER_CACHE = 32 };

/* Segments that may be added before the next tidying. */
static uint32_t tidy_interval(uint32_t count) {
    return TIDY_INTERVAL * (1 + count / CROWD);
}

Cache cache_new(Region *region, const PoolRole *role) {
    uint32_t most = 2 * role->tile_count + SPARE_SEGMENTS;
    most += tidy_interval(most) + 4;
    Cache cache = {.segments = NEW_ARRAY(region, Segment, role->is_cache ? most : 2)};
    /* About the root of the tiles, so that the zones are as many as the segments in each. */
    for (uint64_t zones = role->capacity; zones > 0 && zones > role->tile_count / zones;
         zones /= 2) {
        cache.zone_bits++;
    }
    cache.zone_count = (uint32_t)(role->capacity >> cache.zone_bits) + 1;
    cache.widest = NEW_ARRAY(region, Bytes, cache.zone_count);
    cache_clear(&cache, role->capacity);
    return cache;
}

void cache_clear(Cache *cache, Bytes capacity) {
    cache->segments[0] = (Segment){0, 0, NO_ID};
    cache->segments[1] = (Segment){capacity, 0, 0};
    cache->count = 1;
    cache->resident_count = 0;
    cache->tidy_at = TIDY_INTERVAL;
    cache->has_index = false;
}

void cache_copy(Cache *to, const Cache *from) {
    memcpy(to->segments, from->segments, ((size_t)from->count + 1) * sizeof(Segment));
    to->count = from->count;
    to->resident_count = from->resident_count;
    to->tidy_at = from->tidy_at;
    to->has_index = from->has_index;
    if (from->has_index) {
        memcpy(to->widest, from->widest, from->zone_count * sizeof(Bytes));
    }
}

/* Holes of any size may now lie in the zones of these bytes. */
static void forget_zones(Cache *cache, Bytes low, Bytes high) {
    for (Bytes zone = low >> cache->zone_bits; zone <= high >> cache->zone_bits; zone++) {
        cache->widest[zone] = UNLIMITED;
    }
}

bool cache_index_holes(Cache *cache) {
    if (!cache->has_index && cache->count > CROWD) {
        cache->has_index = true;
        forget_zones(cache, 0, cache->segments[cache->count].offset);
    }
    return cache->has_index;
}

uint32_t cache_find(const Cache *cache, Bytes offset) {
    uint32_t low = 0;
    for (uint32_t count = cache->count; count > 1; count -= count / 2) {
        low += cache->segments[low + count / 2].offset <= offset ? count / 2 : 0;
    }
    return low;
}

/* Joins free neighbours that are both crumbs, or all of them when there are too many. The joined
 * bytes count as vacated with the last, so that times can only be overestimated. */
static void tidy(Cache *cache) {
    Segment *segments = cache->segments;
    bool joins_all = cache->count > 2 * cache->resident_count + SPARE_SEGMENTS;
    Bytes crumb = joins_all ? UNLIMITED : segments[cache->count].offset / CRUMBS_PER_CACHE;
    uint32_t kept = 0;
    bool follows_crumb = false;
    for (uint32_t i = 0; i < cache->count; i++) {
        Segment segment = segments[i];
        bool is_crumb = segment.owner == NO_ID && segments[i + 1].offset - segment.offset < crumb;
        if (is_crumb && follows_crumb) {
            segments[kept - 1].vacated = max_u64(segments[kept - 1].vacated, segment.vacated);
        } else {
            segments[kept++] = segment;
        }
        follows_crumb = is_crumb;
    }
    segments[kept] = segments[cache->count];
    cache->count = kept;
    cache->tidy_at = kept + tidy_interval(kept);
}

Cycles cache_take(Cache *cache, uint32_t first, Bytes offset, Bytes size, TileId owner) {
    Segment *segments = cache->segments;
    Cycles vacated = segments[first].vacated;
    uint32_t end = first + 1;
    for (; segments[end].offset < offset + size; end++) {
        vacated = max_u64(vacated, segments[end].vacated);
    }
    Segment tail = {offset + size, segments[end - 1].vacated, NO_ID};
    bool has_tail = segments[end].offset > tail.offset;
    uint32_t at = first + (segments[first].offset < offset), rest = at + 1 + has_tail;
    if (rest != end) {
        memmove(segments + rest, segments + end, (cache->count + 1 - end) * sizeof(Segment));
        cache->count = cache->count + rest - end;
    }
    segments[at] = (Segment){offset, 0, owner};
    if (has_tail) {
        segments[at + 1] = tail;
    }
    cache->resident_count++;
    if (cache->count >= cache->tidy_at) {
        tidy(cache);
    }
    return vacated;
}

void cache_release(Cache *cache, Bytes offset, Cycles time) {
    Segment *segment = &cache->segments[cache_find(cache, offset)];
    *segment = (Segment){offset, time, NO_ID};
    cache->resident_count--;
    if (cache->has_index) {
        forget_zones(cache, offset, segment[1].offset);
    }
}
