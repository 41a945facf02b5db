#include "plan/edges/use.h"

#include "base/sort.h"

Use use_at(const Graph *graph, uint32_t actor, Touch touch, uint32_t storage, Bytes offset) {
    Use use = {.actor = actor, .buffer = touch.buffer, .access = touch.access};
    use.space = graph->buffers.items[touch.buffer].root;
    if (graph_is_token(graph, touch.buffer)) {
        use.end = 1;
        return use;
    }
    if (storage != NO_ID) {
        use.space = graph->buffers.count + storage;
    }
    use.begin = offset;
    use.end = offset + graph_footprint(graph, touch.buffer);
    return use;
}

/* End 2u is where use u begins, and 2u + 1 where it ends. */
static Bytes address_of(const UseVec *uses, uint32_t end) {
    return end % 2 ? uses->items[end / 2].end : uses->items[end / 2].begin;
}

/* Cuts one space, given its ends. Sorting each space alone keeps the work in cache. */
static void cut_space(const UseVec *uses, Keyed *ends, uint32_t count, Segments *segments,
                      Bytes *cuts, Span *covered, Span *spaces) {
    sort_keyed(ends, count);
    uint32_t first = segments->cut_count;
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || ends[i].key != ends[i - 1].key) {
            cuts[segments->cut_count++] = address_of(uses, ends[i].id);
        }
        Span *span = &covered[ends[i].id / 2];
        *(ends[i].id % 2 ? &span->end : &span->first) = segments->cut_count - 1;
    }
    for (uint32_t i = 0; i < count; i++) {
        spaces[ends[i].id / 2] = (Span){first, segments->cut_count - 1};
    }
}

Segments segments_find(Region *region, const UseVec *uses) {
    Region *scratch = region_new();
    uint32_t count = uses->count;
    Keyed *by_space = NEW_ARRAY(scratch, Keyed, count);
    for (uint32_t use = 0; use < count; use++) {
        by_space[use] = (Keyed){uses->items[use].space, use};
    }
    sort_keyed(by_space, count);

    Bytes *cuts = NEW_ARRAY(region, Bytes, 2 * (size_t)count);
    Span *covered = NEW_ARRAY(region, Span, count), *spaces = NEW_ARRAY(region, Span, count);
    Segments segments = {.cuts = cuts, .covered = covered, .space = spaces};
    Keyed *ends = NEW_ARRAY(scratch, Keyed, 2 * (size_t)count);
    for (uint32_t i = 0, end_count = 0; i < count; i++) {
        for (uint32_t end = 2 * by_space[i].id; end < 2 * by_space[i].id + 2; end++) {
            ends[end_count++] = (Keyed){address_of(uses, end), end};
        }
        if (i + 1 == count || by_space[i + 1].key != by_space[i].key) {
            cut_space(uses, ends, end_count, &segments, cuts, covered, spaces);
            end_count = 0;
        }
    }
    region_free(scratch);
    return segments;
}

const uint32_t *uses_by_address(Region *region, const UseVec *uses, const Segments *segments) {
    Keyed *sorted = NEW_ARRAY(region, Keyed, uses->count);
    uint32_t *order = NEW_ARRAY(region, uint32_t, uses->count);
    for (uint32_t first = 0, end; first < uses->count; first = end) {
        end = uses_end_of_actor(uses, first);
        for (uint32_t use = first; use < end; use++) {
            sorted[use] = (Keyed){segments->covered[use].first, use};
        }
        sort_keyed(sorted + first, end - first);
    }
    for (uint32_t i = 0; i < uses->count; i++) {
        order[i] = sorted[i].id;
    }
    return order;
}
