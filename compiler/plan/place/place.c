#include "plan/place/place.h"

#include "base/arith.h"
#include "plan/place/pools.h"

/* Times that bundles are moved on from a pool whose live bytes fitted but whose packing did not. */
enum { DEMOTION_ROUNDS = 8 };

/* With more pieces than this, it takes only every third round. */
enum { LARGE_PIECE_COUNT = 10000 };

PackResult pack_pool(Region *region, const PlaceRequest *request, const Bundles *bundles,
                     PoolId pool, Address *origins) {
    VEC(PackItem) items = {0};
    VEC(PackPiece) pieces = {0};
    for (BundleId id = 0; id < bundles->bundles.count; id++) {
        PackItem item = bundles->bundles.items[id].item;
        if (origins[id].pool != pool || item.piece_count == 0) {
            continue;
        }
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
    PackResult result = pack(region, &problem);
    uint32_t next = 0;
    for (BundleId id = 0; id < bundles->bundles.count; id++) {
        if (origins[id].pool == pool && bundles->bundles.items[id].item.piece_count > 0) {
            origins[id].offset = result.origins[next++];
        }
    }
    return result;
}

Peak find_peak(const Bundles *bundles, const Address *origins, PoolId pool) {
    Region *scratch = region_new();
    Bytes *change = NEW_ARRAY(scratch, Bytes, (size_t)bundles->length + 1);
    for (BundleId id = 0; id < bundles->bundles.count; id++) {
        const PackItem *item = &bundles->bundles.items[id].item;
        for (uint32_t i = 0; origins[id].pool == pool && i < item->piece_count; i++) {
            const PackPiece *piece = &bundles->pieces.items[item->first_piece + i];
            change[piece->lower] += piece->size;
            change[piece->upper] -= piece->size;
        }
    }
    Bytes live = 0;
    Peak peak = {0};
    for (uint32_t place = 0; place < bundles->length; place++) {
        live += change[place];
        peak = live > peak.bytes ? (Peak){live, place} : peak;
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
    for (PoolId pool = 0; pool < flow->graph->pools.count; pool++) {
        PoolLayout *use = &layout.pools[pool];
        use->align = max_u64(use->align, flow->graph->pools.items[pool].align);
        use->peak = use->size ? min_u64(find_peak(bundles, origins, pool).bytes, use->size) : 0;
        layout.size += use->size;
        layout.excess += use->size - min_u64(use->size, request->capacities[pool]);
    }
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
    PackResult *results = NEW_ARRAY(scratch, PackResult, graph->pools.count);
    for (PoolId pool = 0; pool < graph->pools.count; pool++) {
        results[pool] = pack_pool(scratch, request, bundles, pool, origins);
    }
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
    bool is_large = bundles.pieces.count > LARGE_PIECE_COUNT;
    PlaceRequest retry = *request;
    retry.budget /= 4;
    for (uint32_t round = is_large;
         round < rounds && best.excess > 0 && (!is_large || has_room_somewhere(request, &last));
         round += is_large ? 3 : 1) {
        shrink_room(request, &last, round, room);
        last = place_within(region, &retry, &bundles, room);
        steps += last.steps;
        best = last.excess < best.excess ? last : best;
    }
    best.steps = steps;
    region_free(scratch);
    return best;
}
