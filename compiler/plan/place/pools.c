#include "plan/place/pools.h"

#include "base/arith.h"
#include "base/heights.h"
#include "base/sort.h"

enum { BACKTRACK_LIMIT = 20000 };

typedef struct {
    const Graph *graph;
    const Bundles *bundles;
    const Bytes *room;
    Heights *loads; /* by pool; only those with limited room have one */
    PoolId *chosen;
} Chooser;

static void add_load(Chooser *chooser, BundleId bundle, PoolId pool, int64_t sign) {
    const PackItem *item = &chooser->bundles->bundles.items[bundle].item;
    Bytes align = item->piece_count == 1 ? chooser->graph->pools.items[pool].align : 1;
    for (uint32_t i = 0; chooser->room[pool] != UNLIMITED && i < item->piece_count; i++) {
        const PackPiece *piece = &chooser->bundles->pieces.items[item->first_piece + i];
        heights_raise(&chooser->loads[pool], (uint32_t)piece->lower, (uint32_t)piece->upper,
                      sign * (int64_t)align_up(piece->size, align));
    }
    chooser->chosen[bundle] = pool;
}

/* By how much the pool would overflow while the bundle is live in it. */
static Bytes find_excess(Chooser *chooser, BundleId bundle, PoolId pool) {
    if (chooser->room[pool] == UNLIMITED) {
        return 0;
    }
    const PackItem *item = &chooser->bundles->bundles.items[bundle].item;
    Bytes highest = 0;
    add_load(chooser, bundle, pool, 1);
    for (uint32_t i = 0; i < item->piece_count; i++) {
        const PackPiece *piece = &chooser->bundles->pieces.items[item->first_piece + i];
        int64_t height =
            heights_highest(&chooser->loads[pool], (uint32_t)piece->lower, (uint32_t)piece->upper);
        highest = max_u64(highest, (Bytes)height);
    }
    add_load(chooser, bundle, pool, -1);
    Bytes room = align_up(chooser->room[pool], chooser->graph->pools.items[pool].align);
    return highest - min_u64(highest, room);
}

/* Depth first, in order of preference. On failure the loads are left as they were found. */
static bool fit_all(Region *scratch, Chooser *chooser, const Keyed *open, uint32_t count) {
    uint32_t *tried = NEW_ARRAY(scratch, uint32_t, count);
    uint32_t depth = 0;
    uint32_t backtracks = 0;
    while (depth < count) {
        BundleId bundle = open[depth].id;
        IdVec pools = chooser->bundles->bundles.items[bundle].pools;
        if (tried[depth] < pools.count && backtracks < BACKTRACK_LIMIT) {
            PoolId pool = pools.items[tried[depth]++];
            if (find_excess(chooser, bundle, pool) == 0) {
                add_load(chooser, bundle, pool, 1);
                depth++;
            }
        } else if (depth == 0) {
            return false;
        } else {
            tried[depth--] = 0;
            backtracks++;
            add_load(chooser, open[depth].id, chooser->chosen[open[depth].id], -1);
        }
    }
    return true;
}

static void take_least_excess(Chooser *chooser, BundleId bundle) {
    IdVec pools = chooser->bundles->bundles.items[bundle].pools;
    PoolId best = pools.items[0];
    Bytes least = UNLIMITED;
    for (uint32_t i = 0; i < pools.count && least > 0; i++) {
        Bytes excess = find_excess(chooser, bundle, pools.items[i]);
        best = excess < least ? pools.items[i] : best;
        least = min_u64(least, excess);
    }
    add_load(chooser, bundle, best, 1);
}

PoolId *choose_pools(Region *region, const Graph *graph, const Bundles *bundles,
                     const Bytes *room) {
    Region *scratch = region_new();
    Chooser chooser = {graph, bundles, room, NEW_ARRAY(scratch, Heights, graph->pools.count),
                       NEW_ARRAY(region, PoolId, bundles->bundles.count)};
    VEC(Keyed) open = {0};
    for (BundleId id = 0; id < bundles->bundles.count; id++) {
        const Bundle *bundle = &bundles->bundles.items[id];
        chooser.chosen[id] = bundle->pools.items[0];
        if (bundle->pools.count > 1) {
            VEC_PUSH(scratch, &open, (Keyed){~bundle_largest_piece(bundles, id), id});
        }
    }
    for (PoolId pool = 0; open.count > 0 && pool < graph->pools.count; pool++) {
        if (room[pool] != UNLIMITED) {
            chooser.loads[pool] = heights_new(scratch, NULL, bundles->length);
        }
    }
    for (BundleId id = 0; open.count > 0 && id < bundles->bundles.count; id++) {
        if (bundles->bundles.items[id].pools.count == 1) {
            add_load(&chooser, id, chooser.chosen[id], 1);
        }
    }
    sort_keyed(open.items, open.count);
    if (!fit_all(scratch, &chooser, open.items, open.count)) {
        for (uint32_t i = 0; i < open.count; i++) {
            take_least_excess(&chooser, open.items[i].id);
        }
    }
    region_free(scratch);
    return chooser.chosen;
}
