#include "plan/spill/cache.h"

#include <string.h>

enum { TIDY_INTERVAL = 8, SPARE_SEGMENTS = 64, CRUMBS_PER_CACHE = 32 };

Cache cache_new(Region *region, const PoolRole *role) {
    size_t most = 2 * (size_t)role->tile_count + SPARE_SEGMENTS + TIDY_INTERVAL + 4;
    Cache cache = {.segments = NEW_ARRAY(region, Segment, role->is_cache ? most : 2)};
    cache_clear(&cache, role->capacity);
    return cache;
}

void cache_clear(Cache *cache, Bytes capacity) {
    cache->segments[0] = (Segment){0, 0, NO_ID};
    cache->segments[1] = (Segment){capacity, 0, 0};
    *cache = (Cache){cache->segments, 1, 0, TIDY_INTERVAL};
}

void cache_copy(Cache *to, const Cache *from) {
    memcpy(to->segments, from->segments, ((size_t)from->count + 1) * sizeof(Segment));
    *to = (Cache){to->segments, from->count, from->resident_count, from->tidy_at};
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
    cache->tidy_at = kept + TIDY_INTERVAL;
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
    cache->segments[cache_find(cache, offset)] = (Segment){offset, time, NO_ID};
    cache->resident_count--;
}
