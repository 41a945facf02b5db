#include "plan/place/place.h"

#include "base/arith.h"
#include "base/sort.h"
#include "plan/place/pools.h"

/* Times that bundles are moved on from a pool whose live bytes fitted but whose packing did not. */
enum { DEMOTION_ROUNDS = 8 };

/* With more pieces than this, or when hurried, it takes only every third round. */
enum { LARGE_PIECE_COUNT = 10000 };

Lists bundles_by_pool(Region *region, const Flow *flow, const Bundles *bundles,
                      const Address *origins) {
    ListsBuilder pools = {0};
    for (BundleId id = 0; id < bundles->bundles.count; id++) {
        if (bundles->bundles.items[id].item.piece_count > 0) {
            VEC_PUSH(region, &pools.items, origins[id].pool);
        }
        lists_end_one(region, &pools);
    }
    return lists_inverted(region, lists_built(region, &pools), bundles->bundles.count,
                          flow->graph->pools.count);
}

static PackResult pack_pool(Region *region, const PlaceRequest *request, const Bundles *bundles,
                            Lists by_pool, PoolId pool) {
    VEC(PackItem) items = {0};
    VEC(PackPiece) pieces = {0};
    FOR_EACH_IN(id, by_pool, pool) {
        PackItem item = bundles->bundles.items[*id].item;
        for (uint32_t i = 0; i < item.piece_count; i++) {
            VEC_PUSH(region, &pieces, bundles->pieces.items[item.first_piece + i]);
        }
        item.first_piece = pieces.count - item.piece_count;
        item.align = max_u64(item.align, request->flow->graph->pools.items[pool].align);
        VEC_PUSH(region, &items, item);
    }
    if (items.count == 0) {
        return (PackResult){.outcome = PACK_FITTED};
    }
    Bytes capacity = request->packs_freely ? UNLIMITED : request->capacities[pool];
    PackProblem problem = {.items = items.items,
                           .pieces = pieces.items,
                           .item_count = items.count,
                           .piece_count = pieces.count,
                           .capacity = capacity,
                           .budget = request->budget,
                           .activity = "placing buffers"};
    return pack(region, &problem);
}

const PackResult *pack_pools(Region *region, const PlaceRequest *request, const Bundles *bundles,
                             Address *origins) {
    uint32_t pool_count = request->flow->graph->pools.count;
    Lists by_pool = bundles_by_pool(region, request->flow, bundles, origins);
    PackResult *results = NEW_ARRAY(region, PackResult, pool_count);
    for (PoolId pool = 0; pool < pool_count; pool++) {
        results[pool] = pack_pool(region, request, bundles, by_pool, pool);
        uint32_t next = 0;
        FOR_EACH_IN(id, by_pool, pool) {
            origins[*id].offset = results[pool].origins[next++];
        }
    }
    return results;
}

Peak find_peak(const Bundles *bundles, Lists by_pool, PoolId pool) {
    Region *scratch = region_new();
    VEC(Keyed) events = {0}; /* at each place, ends and then starts */
    FOR_EACH_IN(id, by_pool, pool) {
        const PackItem *item = &bundles->bundles.items[*id].item;
        for (uint32_t at = item->first_piece; at < item->first_piece + item->piece_count; at++) {
            VEC_PUSH(scratch, &events, (Keyed){2 * bundles->pieces.items[at].lower + 1, at});
            VEC_PUSH(scratch, &events, (Keyed){2 * bundles->pieces.items[at].upper, at});
        }
    }
    sort_keyed(events.items, events.count);
    Bytes live = 0;
    Peak peak = {0};
    for (uint32_t i = 0; i < events.count; i++) {
        Keyed event = events.items[i];
        Bytes size = bundles->pieces.items[event.id].size;
        live = event.key % 2 ? live + size : live - size;
        peak = live > peak.bytes ? (Peak){live, (uint32_t)(event.key / 2)} : peak;
    }
    region_free(scratch);
    return peak;
}

static void add_group(Layout *layout, const Flow *flow, GroupId id) {
    const Group *group = &flow->groups.items[id];
    Address origin = layout->origins[id];
    PoolLayout *use = &layout->pools[origin.pool];
    IdVec pools = group_pools(flow, id);
    Bytes extent = group_extent(flow, id);
    use->size = max_u64(use->size, origin.offset + extent);
    use->align = max_u64(use->align, group->align);
    for (uint32_t rank = 0; rank < pools.count && pools.items[rank] != origin.pool; rank++) {
        layout->demoted = saturating_add(layout->demoted, extent);
    }
}

Layout layout_of_bundles(Region *region, const PlaceRequest *request, const Bundles *bundles,
                         const Address *origins) {
    const Flow *flow = request->flow;
    Layout layout = {.origins = NEW_ARRAY(region, Address, flow->groups.count),
                     .pools = NEW_ARRAY(region, PoolLayout, flow->graph->pools.count)};
    for (GroupId group = 0; group < flow->groups.count; group++) {
        layout.origins[group] = origins[bundles->bundle_of[group]];
        layout.origins[group].offset += bundles->shift[group];
        add_group(&layout, flow, group);
    }
    Region *scratch = region_new();
    Lists by_pool = bundles_by_pool(scratch, flow, bundles, origins);
    for (PoolId pool = 0; pool < flow->graph->pools.count; pool++) {
        PoolLayout *use = &layout.pools[pool];
        use->align = max_u64(use->align, flow->graph->pools.items[pool].align);
        use->peak = min_u64(find_peak(bundles, by_pool, pool).bytes, use->size);
        layout.size += use->size;
        layout.excess += use->size - min_u64(use->size, request->capacities[pool]);
    }
    region_free(scratch);
    return layout;
}

Address *bundle_origins(Region *region, const Flow *flow, const Bundles *bundles,
                        const Layout *layout) {
    Address *origins = NEW_ARRAY(region, Address, bundles->bundles.count);
    for (GroupId group = 0; group < flow->groups.count; group++) {
        origins[bundles->bundle_of[group]] = layout->origins[group];
        origins[bundles->bundle_of[group]].offset -= bundles->shift[group];
    }
    return origins;
}

static Layout place_within(Region *region, const PlaceRequest *request, const Bundles *bundles,
                           const Bytes *room) {
    const Graph *graph = request->flow->graph;
    Region *scratch = region_new();
    const PoolId *pools = choose_pools(scratch, graph, bundles, room);
    Address *origins = NEW_ARRAY(scratch, Address, bundles->bundles.count);
    for (BundleId id = 0; id < bundles->bundles.count; id++) {
        origins[id] = (Address){pools[id], bundles->bundles.items[id].item.pin};
    }
    const PackResult *results = pack_pools(scratch, request, bundles, origins);
    Layout layout = layout_of_bundles(region, request, bundles, origins);
    for (PoolId pool = 0; pool < graph->pools.count; pool++) {
        layout.pools[pool].lower_bound = results[pool].lower_bound;
        layout.steps += results[pool].steps;
    }
    region_free(scratch);
    return layout;
}

static bool has_a_choice(const Bundles *bundles) {
    for (BundleId id = 0; id < bundles->bundles.count; id++) {
        if (bundles->bundles.items[id].pools.count > 1) {
            return true;
        }
    }
    return false;
}

/* Each round asks for more of a margin, and the last leaves no room at all. */
static void shrink_room(const PlaceRequest *request, const Layout *layout, uint32_t round,
                        Bytes *room) {
    for (PoolId pool = 0; pool < request->flow->graph->pools.count; pool++) {
        const PoolLayout *use = &layout->pools[pool];
        if (use->size > request->capacities[pool]) {
            Bytes held = min_u64(room[pool], align_up(use->peak, use->align));
            Bytes margin = max_u64(align_up(use->size - request->capacities[pool], use->align),
                                   held >> (DEMOTION_ROUNDS - 1 - round));
            room[pool] = held - min_u64(held, margin);
        }
    }
}

/* Moving bundles on cannot help when every pool that they could go to is full as well. */
static bool has_room_somewhere(const PlaceRequest *request, const Layout *layout) {
    for (PoolId pool = 0; pool < request->flow->graph->pools.count; pool++) {
        if (layout->pools[pool].size < request->capacities[pool]) {
            return true;
        }
    }
    return false;
}

Layout place(Region *region, const PlaceRequest *request) {
    Region *scratch = region_new();
    Bundles bundles =
        bundle_groups(scratch, request->flow, request->lifetimes, request->overwrites);
    Bytes *room = COPY_ARRAY(scratch, request->capacities, request->flow->graph->pools.count);
    Layout best = place_within(region, request, &bundles, room);
    Layout last = best;
    uint64_t steps = best.steps;
    uint32_t rounds = has_a_choice(&bundles) ? DEMOTION_ROUNDS : 0;
    PlaceRequest retry = *request;
    retry.budget /= 4;
    for (uint32_t round = 0; round < rounds && best.excess > 0; round++) {
        bool hurries = request->is_hurried || bundles.pieces.count > LARGE_PIECE_COUNT;
        if (hurries && (round % 3 != 1 || !has_room_somewhere(request, &last))) {
            continue;
        }
        shrink_room(request, &last, round, room);
        last = place_within(region, &retry, &bundles, room);
        steps += last.steps;
        best = last.excess < best.excess ? last : best;
    }
    best.steps = steps;
    region_free(scratch);
    return best;
}
