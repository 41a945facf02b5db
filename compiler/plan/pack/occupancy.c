#include "plan/pack/occupancy.h"

#include <string.h>

enum { SPAN_LIMIT = 2048 }; /* bounds the cost of inserting into a set */

Occupancy occupancy_new(Region *region, const Instance *instance) {
    Occupancy occupancy = {.region = region, .instance = instance};
    occupancy.leaf_count = (uint32_t)power_of_two_from(instance->section_count);
    for (uint32_t id = 0; id < instance->slab_count; id++) {
        while ((instance->slabs[id].end - instance->slabs[id].first) >> occupancy.level_count) {
            occupancy.level_count++;
        }
    }
    occupancy.nodes = NEW_ARRAY(region, OccupancyNode, 2 * (size_t)occupancy.leaf_count);
    return occupancy;
}

void occupancy_clear(Occupancy *occupancy) {
    for (size_t node = 1; node < 2 * (size_t)occupancy->leaf_count; node++) {
        occupancy->nodes[node].filed.count = 0;
        occupancy->nodes[node].within.count = 0;
    }
}

/* The first of `count` spans that ends at `address` or later. */
static const ByteSpan *first_reaching(const ByteSpan *spans, size_t count, Bytes address) {
    while (count > 1) {
        size_t half = count / 2;
        spans += spans[half - 1].end < address ? half : 0;
        count -= half;
    }
    return spans + (count == 1 && spans->end < address);
}

static void insert_apart(Region *region, SpanSet *set, uint32_t at, ByteSpan span) {
    if (set->count < SPAN_LIMIT) {
        VEC_PUSH(region, set, span);
        memmove(&set->items[at + 1], &set->items[at], (set->count - 1 - at) * sizeof(ByteSpan));
        set->items[at] = span;
    } else if (at == set->count ||
               (at > 0 && span.start - set->items[at - 1].end < set->items[at].start - span.end)) {
        set->items[at - 1].end = span.end;
    } else {
        set->items[at].start = span.start;
    }
}

static void insert(Occupancy *occupancy, SpanSet *set, ByteSpan span) {
    occupancy->work += 4;
    if (set->count == 0 || set->items[set->count - 1].end < span.start) {
        insert_apart(occupancy->region, set, set->count, span);
        return;
    }
    ByteSpan *spans = set->items;
    uint32_t at = (uint32_t)(first_reaching(spans, set->count, span.start) - spans);
    uint32_t after = at;
    while (after < set->count && spans[after].start <= span.end) {
        after++;
    }
    if (after == at) {
        insert_apart(occupancy->region, set, at, span);
        return;
    }
    spans[at].start = min_u64(spans[at].start, span.start);
    spans[at].end = max_u64(spans[after - 1].end, span.end);
    if (after > at + 1) {
        memmove(&spans[at + 1], &spans[after], (set->count - after) * sizeof(ByteSpan));
        set->count -= after - at - 1;
    }
}

/* The nodes that a slab's lifetime is made of, and those above them, which it covers in part. */
typedef struct {
    uint32_t whole[64], partial[64];
    uint32_t whole_count, partial_count;
} Cover;

static void find_cover(const Occupancy *occupancy, const Slab *slab, Cover *cover) {
    uint32_t first = occupancy->leaf_count + slab->first;
    uint32_t end = occupancy->leaf_count + slab->end;
    cover->whole_count = cover->partial_count = 0;
    for (uint32_t left = first, right = end; left < right; left /= 2, right /= 2) {
        cover->whole[cover->whole_count] = left;
        cover->whole_count += left & 1;
        left += left & 1;
        cover->whole[cover->whole_count] = right - 1;
        cover->whole_count += right & 1;
    }
    for (uint32_t level = 1; level < occupancy->level_count; level++) {
        uint32_t mask = (UINT32_C(1) << level) - 1;
        bool cuts_left = (first & mask) != 0;
        cover->partial[cover->partial_count] = first >> level;
        cover->partial_count += cuts_left;
        cover->partial[cover->partial_count] = end >> level;
        cover->partial_count += (end & mask) != 0 && !(cuts_left && end >> level == first >> level);
    }
}

static void add_slab(Occupancy *occupancy, const Slab *slab, Bytes origin) {
    Bytes start = saturating_add(origin, slab->offset);
    /* Nothing can start in the padding, and without it neighbours would not merge. */
    ByteSpan span = {start,
                     round_up(saturating_add(start, slab->size), occupancy->instance->grain)};
    Cover cover;
    find_cover(occupancy, slab, &cover);
    for (uint32_t i = 0; i < cover.whole_count; i++) {
        insert(occupancy, &occupancy->nodes[cover.whole[i]].within, span);
        if (cover.whole[i] < occupancy->leaf_count) {
            insert(occupancy, &occupancy->nodes[cover.whole[i]].filed, span);
        }
    }
    for (uint32_t i = 0; i < cover.partial_count; i++) {
        insert(occupancy, &occupancy->nodes[cover.partial[i]].within, span);
    }
}

void occupancy_add(Occupancy *occupancy, const Block *block, Bytes origin) {
    for (uint32_t i = 0; i < block->slab_count; i++) {
        add_slab(occupancy, &slabs_of(occupancy->instance, block)[i], origin);
    }
}

static void open_cursor(Occupancy *occupancy, const SpanSet *set, const Slab *slab) {
    if (set->count > 0) {
        SpanCursor cursor = {set->items, set->items + set->count, slab->offset, slab->size};
        VEC_PUSH(occupancy->region, &occupancy->cursors, cursor);
    }
}

static void open_cursors(Occupancy *occupancy, const Block *block) {
    occupancy->cursors.count = 0;
    for (uint32_t part = 0; part < block->slab_count; part++) {
        const Slab *slab = &slabs_of(occupancy->instance, block)[part];
        Cover cover;
        find_cover(occupancy, slab, &cover);
        for (uint32_t i = cover.partial_count; i-- > 0;) {
            open_cursor(occupancy, &occupancy->nodes[cover.partial[i]].filed, slab);
        }
        for (uint32_t i = cover.whole_count; i-- > 0;) {
            open_cursor(occupancy, &occupancy->nodes[cover.whole[i]].within, slab);
        }
    }
}

static Bytes above_cursors(const Occupancy *occupancy, const Block *block, Bytes origin) {
    for (uint32_t i = 0; i < occupancy->cursors.count; i++) {
        const SpanCursor *cursor = &occupancy->cursors.items[i];
        origin = max_u64(origin, max_u64(cursor->end[-1].end, cursor->offset) - cursor->offset);
    }
    return round_up(origin, block->align);
}

/* Raises `origin` until the cursor's slab fits between two of its spans. */
static Bytes pass_spans(SpanCursor *cursor, Bytes origin, Bytes align, uint64_t *work) {
    const ByteSpan *span = cursor->next;
    Bytes start = saturating_add(origin, cursor->offset);
    for (; span < cursor->end && span->start < saturating_add(start, cursor->size); span++) {
        if (span->end > start) {
            origin = round_up(span->end - cursor->offset, align);
            start = saturating_add(origin, cursor->offset);
        }
    }
    *work += 1 + (uint64_t)(span - cursor->next);
    cursor->next = span;
    return origin;
}

Bytes occupancy_lowest_fit(Occupancy *occupancy, const Block *block, Bytes least,
                           uint64_t patience) {
    open_cursors(occupancy, block);
    uint32_t count = occupancy->cursors.count;
    Bytes origin = round_up(least, block->align);
    uint64_t work = 0;
    for (uint32_t turn = 0, agreed = 0; agreed < count; turn = turn + 1 < count ? turn + 1 : 0) {
        if (work > patience) {
            origin = above_cursors(occupancy, block, origin);
            break;
        }
        Bytes raised = pass_spans(&occupancy->cursors.items[turn], origin, block->align, &work);
        agreed = raised == origin ? agreed + 1 : 1;
        origin = raised;
    }
    occupancy->work += work;
    return origin;
}
