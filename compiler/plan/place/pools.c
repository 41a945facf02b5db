#include "plan/place/pools.h"

#include "base/arith.h"
#include "base/bisect.h"
#include "base/heights.h"
#include "base/sort.h"

enum { BACKTRACK_LIMIT = 20000 };

/* The live bytes of a pool with limited room, at just the places where a piece could arrive in it.
 * That is where they peak, and it keeps many pools from each costing the whole order. */
typedef struct {
    VEC(Keyed) arrivals;
    Heights bytes; /* by arrival */
} PoolLoad;

typedef struct {
    const Graph *graph;
    const Bundles *bundles;
    const Bytes *room;
    PoolLoad *loads; /* by pool */
    PoolId *chosen;
} Chooser;

static void list_arrivals(Region *scratch, Chooser *chooser, const Bundle *bundle) {
    const PackPiece *pieces = chooser->bundles->pieces.items;
    for (uint32_t rank = 0; rank < bundle->pools.count; rank++) {
        PoolId pool = bundle->pools.items[rank];
        for (uint32_t i = 0; chooser->room[pool] != UNLIMITED && i < bundle->item.piece_count;
             i++) {
            VEC_PUSH(scratch, &chooser->loads[pool].arrivals,
                     (Keyed){.key = pieces[bundle->item.first_piece + i].lower});
        }
    }
}

static void start_loads(Region *scratch, Chooser *chooser) {
    for (BundleId id = 0; id < chooser->bundles->bundles.count; id++) {
        list_arrivals(scratch, chooser, &chooser->bundles->bundles.items[id]);
    }
    for (PoolId pool = 0; pool < chooser->graph->pools.count; pool++) {
        PoolLoad *load = &chooser->loads[pool];
        sort_keyed(load->arrivals.items, load->arrivals.count);
        load->bytes = heights_new(scratch, NULL, load->arrivals.count);
    }
}

static Life arrivals_during(const PoolLoad *load, const PackPiece *piece) {
    uint32_t lower = bisect_keyed(load->arrivals.items, 0, load->arrivals.count, piece->lower);
    return (Life){lower,
                  bisect_keyed(load->arrivals.items, lower, load->arrivals.count, piece->upper)};
}

static Bytes counted_size(const Chooser *chooser, const PackItem *item, uint32_t piece,
                          PoolId pool) {
    Bytes size = chooser->bundles->pieces.items[item->first_piece + piece].size;
    return item->piece_count == 1 ? align_up(size, chooser->graph->pools.items[pool].align) : size;
}

static void add_load(Chooser *chooser, BundleId bundle, PoolId pool, int64_t sign) {
    const PackItem *item = &chooser->bundles->bundles.items[bundle].item;
    PoolLoad *load = &chooser->loads[pool];
    for (uint32_t i = 0; chooser->room[pool] != UNLIMITED && i < item->piece_count; i++) {
        Life life = arrivals_during(load, &chooser->bundles->pieces.items[item->first_piece + i]);
        heights_raise(&load->bytes, life.lower, life.upper,
                      sign * (int64_t)counted_size(chooser, item, i, pool));
    }
    chooser->chosen[bundle] = pool;
}

/* The most that is live in the pool while the bundle is. */
static Bytes highest_during(const Chooser *chooser, const PackItem *item, PoolId pool) {
    const PoolLoad *load = &chooser->loads[pool];
    Bytes highest = 0;
    for (uint32_t i = 0; i < item->piece_count; i++) {
        Life life = arrivals_during(load, &chooser->bundles->pieces.items[item->first_piece + i]);
        highest = max_u64(highest, (Bytes)heights_highest(&load->bytes, life.lower, life.upper));
    }
    return highest;
}

/* By how much the pool would overflow while the bundle is live in it. */
static Bytes find_excess(Chooser *chooser, BundleId bundle, PoolId pool) {
    if (chooser->room[pool] == UNLIMITED) {
        return 0;
    }
    const PackItem *item = &chooser->bundles->bundles.items[bundle].item;
    Bytes highest;
    if (item->piece_count == 1) {
        highest = highest_during(chooser, item, pool) + counted_size(chooser, item, 0, pool);
    } else {
        add_load(chooser, bundle, pool, 1);
        highest = highest_during(chooser, item, pool);
        add_load(chooser, bundle, pool, -1);
    }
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
    Chooser chooser = {graph, bundles, room, NEW_ARRAY(scratch, PoolLoad, graph->pools.count),
                       NEW_ARRAY(region, PoolId, bundles->bundles.count)};
    VEC(Keyed) open = {0};
    for (BundleId id = 0; id < bundles->bundles.count; id++) {
        const Bundle *bundle = &bundles->bundles.items[id];
        chooser.chosen[id] = bundle->pools.items[0];
        if (bundle->pools.count > 1) {
            VEC_PUSH(scratch, &open, (Keyed){~bundle_largest_piece(bundles, id), id});
        }
    }
    if (open.count > 0) {
        start_loads(scratch, &chooser);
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
