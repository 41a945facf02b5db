#include "plan/spill/spots.h"

#include <float.h>
#include <math.h>

static const float FAULT_PRICE = 1e12F, LONGER_STAY_FACTOR = 64, THRIFT_HORIZON = 8;

/* A run of free segments. */
typedef struct {
    uint32_t first, end;
    Bytes low, high;
} Hole;

typedef struct {
    const Window *window;
    const Policy *policy;
    const Wish *wish;
    const Cache *cache;
    bool is_uniform;
    float per_cycle, per_byte;
    float target; /* where it would rather be, from 0 to 1 */
    Spot best;
    float best_score;
    uint32_t scanned; /* segments */
    uint32_t weighed; /* spots, by their layout */
} Chooser;

static inline float as_float(uint64_t number) {
    return (float)(int64_t)number;
}

static inline Chooser chooser_new(const Window *window, const Wish *wish) {
    const Policy *policy = &window->draft->policy;
    const Tile *tile = wish->tile;
    const PoolRole *role = &window->problem->pools[tile->pool];
    bool goes_high = as_float(tile->size) < policy->small_share * as_float(role->capacity);
    return (Chooser){.window = window,
                     .policy = policy,
                     .wish = wish,
                     .cache = &window->machine.caches[tile->pool],
                     .is_uniform = role->is_uniform,
                     .per_cycle = 1 / as_float(wish->scale),
                     .per_byte = 1 / as_float(role->capacity - tile->size + 1),
                     .target = wish->place ? (float)(wish->place - 1) / 254 : (float)goes_high,
                     .best = {0, NO_ID},
                     .best_score = FLT_MAX};
}

static inline void offer(Chooser *chooser, Spot spot, float score) {
    if (score < chooser->best_score) {
        chooser->best = spot;
        chooser->best_score = score;
    }
}

static inline bool wants_more(const Chooser *chooser) {
    return chooser->best.segment == NO_ID || chooser->scanned < CROWD;
}

static inline float time_score(const Chooser *chooser, Cycles vacated) {
    const Policy *policy = chooser->policy;
    float wait = (float)(int64_t)(vacated - chooser->wish->ready) * chooser->per_cycle;
    float stall = (float)(int64_t)(vacated - chooser->wish->needed) * chooser->per_cycle;
    if (wait <= 0) {
        return policy->thrift * (wait < -THRIFT_HORIZON ? 1 : -wait / THRIFT_HORIZON);
    }
    return policy->haste * wait + (stall > 0 ? policy->stall * stall : 0);
}

/* From 0, beside a wall or a tile that leaves with it, to 1, beside one that leaves long before. */
static float neighbour_score(const Chooser *chooser, uint32_t segment) {
    if (segment >= chooser->cache->count) {
        return 0;
    }
    uint32_t now = chooser->wish->now;
    uint32_t until = chooser->window->tiles[chooser->cache->segments[segment].owner].until;
    float theirs = (float)(max_u32(until, now) - now) + 1;
    float own = (float)(chooser->wish->until - now) + 1;
    return theirs < own ? 1 - theirs / own : (1 - own / theirs) / 4;
}

static float layout_score(const Chooser *chooser, const Hole *hole, Bytes offset) {
    const Policy *policy = chooser->policy;
    Bytes size = chooser->wish->tile->size;
    float score = policy->side * fabsf(as_float(offset) * chooser->per_byte - chooser->target) +
                  policy->fit * (1 - as_float(size) / as_float(hole->high - hole->low));
    if (policy->grid > 0 && chooser->target == 0 && offset % size != 0) {
        score += policy->grid;
    }
    if (policy->lifetime > 0) {
        float below = offset == hole->low ? neighbour_score(chooser, hole->first - 1) : 1.25F;
        float above = offset + size == hole->high ? neighbour_score(chooser, hole->end) : 1.25F;
        score += policy->lifetime * (below < above ? below : above);
    }
    return score;
}

static inline void consider(Chooser *chooser, const Hole *hole, Spot spot) {
    if (chooser->wish->place) {
        offer(chooser, spot, fabsf(as_float(spot.offset) * chooser->per_byte - chooser->target));
        return;
    }
    const Segment *segments = chooser->cache->segments;
    Cycles vacated = segments[spot.segment].vacated;
    Bytes end = spot.offset + chooser->wish->tile->size;
    for (uint32_t i = spot.segment + 1; segments[i].offset < end; i++) {
        vacated = max_u64(vacated, segments[i].vacated);
    }
    float score = time_score(chooser, vacated);
    if (!chooser->is_uniform && score < chooser->best_score) {
        score += layout_score(chooser, hole, spot.offset);
        chooser->weighed++;
    }
    offer(chooser, spot, score);
}

/* The start of each segment, and the top of the hole unless that would break a uniform grid. */
static inline void consider_hole(Chooser *chooser, const Hole *hole) {
    const Segment *segments = chooser->cache->segments;
    const Tile *tile = chooser->wish->tile;
    Bytes top = align_down(hole->high - tile->size, tile->align), offset = UNLIMITED;
    uint32_t i = hole->first;
    for (; segments[i].offset <= top; i++) {
        Bytes aligned = (segments[i].offset + tile->align - 1) & ~(tile->align - 1);
        if (aligned < segments[i + 1].offset && aligned <= top) {
            offset = aligned;
            consider(chooser, hole, (Spot){offset, i});
        }
    }
    if (i > hole->first && offset != top && !chooser->is_uniform) {
        consider(chooser, hole, (Spot){top, i - 1});
    }
}

static Spot pinned_spot(const Cache *cache, const Tile *tile) {
    return (Spot){tile->pin, cache_find(cache, tile->pin)};
}

static bool is_free(const Cache *cache, Spot spot, Bytes size) {
    for (uint32_t i = spot.segment; cache->segments[i].offset < spot.offset + size; i++) {
        if (cache->segments[i].owner != NO_ID) {
            return false;
        }
    }
    return true;
}

/* Considers the holes that start in the segments from `first` to `end`, and returns the size of the
 * widest. */
static inline Bytes consider_holes(Chooser *chooser, uint32_t first, uint32_t end) {
    const Segment *segments = chooser->cache->segments;
    Bytes widest = 0;
    for (uint32_t i = first; i < end; i++) {
        if (segments[i].owner == NO_ID) {
            Hole hole = {.first = i, .low = segments[i].offset};
            while (segments[i].owner == NO_ID) {
                i++;
            }
            hole.end = i;
            hole.high = segments[i].offset;
            widest = max_u64(widest, hole.high - hole.low);
            if (hole.high - hole.low >= chooser->wish->tile->size) {
                consider_hole(chooser, &hole);
            }
        }
    }
    chooser->scanned += end - first;
    return widest;
}

/* Looks in the zones that may have a wide enough hole, and brings their index up to date. */
static void sample_holes(Chooser *chooser, Cache *cache) {
    uint32_t zone = sample_start(chooser->wish->now, cache->zone_count);
    for (uint32_t left = cache->zone_count; left > 0 && wants_more(chooser); left--) {
        if (cache->widest[zone] >= chooser->wish->tile->size) {
            uint32_t first = cache_find(cache, (Bytes)zone << cache->zone_bits);
            uint32_t last = cache_find(cache, (((Bytes)zone + 1) << cache->zone_bits) - 1);
            while (first > 0 && cache->segments[first - 1].owner == NO_ID) {
                first--;
            }
            cache->widest[zone] = consider_holes(chooser, first, last + 1);
        }
        zone = zone + 1 < cache->zone_count ? zone + 1 : 0;
    }
    chooser->scanned += cache->zone_count / 2;
}

Spot choose_free_spot(Window *window, const Wish *wish) {
    Chooser chooser = chooser_new(window, wish);
    Cache *cache = &window->machine.caches[wish->tile->pool];
    if (wish->tile->pin != UNLIMITED) {
        Spot spot = pinned_spot(cache, wish->tile);
        return is_free(cache, spot, wish->tile->size) ? spot : chooser.best;
    }
    if (cache_index_holes(cache)) {
        window->most_segments = max_u32(window->most_segments, cache->count);
        sample_holes(&chooser, cache);
    } else {
        consider_holes(&chooser, 0, cache->count);
    }
    window->steps += (chooser.scanned + 6 * chooser.weighed) / 16;
    return chooser.best;
}

/* FLT_MAX when an operand is in the way. */
static float clearing_price(const Chooser *chooser, Spot spot) {
    const Window *window = chooser->window;
    const Segment *segments = chooser->cache->segments;
    float total = 0;
    for (uint32_t i = spot.segment; segments[i].offset < spot.offset + chooser->wish->tile->size;
         i++) {
        if (segments[i].owner == NO_ID) {
            continue;
        }
        const Tile *tile = &window->problem->tiles.items[segments[i].owner];
        const TileState *state = &window->tiles[segments[i].owner];
        if (state->upcoming == chooser->wish->now) {
            return FLT_MAX;
        }
        float price = leaving_price(chooser->policy, tile, state->content) /
                      sqrtf((float)(state->upcoming - chooser->wish->now));
        if (state->last_use != NO_ID && window->draft->hints[state->last_use].stay == STAY_LONGER) {
            price *= LONGER_STAY_FACTOR;
        }
        total += tile->can_leave ? price : FAULT_PRICE;
    }
    return total;
}

static float clearing_score(const Chooser *chooser, Spot spot) {
    float price = clearing_price(chooser, spot);
    float position = as_float(spot.offset) * chooser->per_byte;
    if (price >= FAULT_PRICE) {
        bool can_repack = !chooser->wish->is_tight &&
                          chooser->window->problem->pools[chooser->wish->tile->pool].can_spill;
        return can_repack ? FLT_MAX : price;
    }
    if (chooser->wish->is_tight) {
        return position;
    }
    return price * (1 + (chooser->wish->place ? 8 : 0.01F) * fabsf(position - chooser->target));
}

Spot choose_spot_to_clear(Window *window, const Wish *wish) {
    Chooser chooser = chooser_new(window, wish);
    const Cache *cache = chooser.cache;
    const Tile *tile = wish->tile;
    if (tile->pin != UNLIMITED) {
        Spot spot = pinned_spot(cache, tile);
        offer(&chooser, spot, clearing_price(&chooser, spot));
        return chooser.best;
    }
    uint32_t at = wish->is_tight ? 0 : crowd_start(wish->now, cache->count);
    for (; chooser.scanned < cache->count && wants_more(&chooser); chooser.scanned++) {
        Spot spot = {align_up(cache->segments[at].offset, tile->align), at};
        if (spot.offset < cache->segments[at + 1].offset &&
            spot.offset + tile->size <= cache->segments[cache->count].offset) {
            offer(&chooser, spot, clearing_score(&chooser, spot));
        }
        at = at + 1 < cache->count ? at + 1 : 0;
    }
    window->steps += chooser.scanned / 4;
    return chooser.best;
}
