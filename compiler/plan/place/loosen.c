#include "plan/place/loosen.h"

#include "base/sort.h"

enum { ROUNDS = 3 };

/* More than any number of added edges. */
#define COLLISION (INT64_C(1) << 32)

/* Two pieces that cannot share bytes, or only at the cost of an edge. */
typedef struct {
    uint32_t own, other;
    BundleId bundle; /* the other's */
    bool collides;
} Rival;

typedef VEC(Rival) RivalVec;

typedef struct {
    Region *scratch;
    const PlaceRequest *request;
    const Ancestry *ancestry;
    const Layout *layout;
    Bundles bundles;
    RivalVec *rivals; /* by bundle */
    Keyed *by_size;
    VEC(Keyed) events;
    Budget budget;
} Loosener;

typedef struct {
    Bytes offset;
    int64_t cost;
} Spot;

/* Whether the graph's own edges already put every user of one value before the other's maker. */
static bool is_implied(Loosener *loosener, ValueId earlier, ValueId later) {
    const Flow *flow = loosener->request->flow;
    const Value *old = &flow->values.items[earlier];
    const Value *next = &flow->values.items[later];
    for (uint32_t left = old->user_count; next->user_count > 0 && left-- > 0;) {
        budget_spend(&loosener->budget, 1);
        if (!is_ancestor(loosener->ancestry, flow->users.items[old->first_user + left],
                         flow->users.items[next->first_user])) {
            return false;
        }
    }
    return true;
}

/* Returns how many of the rivals could share bytes at the cost of an edge. */
static uint32_t list_rivals(Loosener *loosener, BundleId first, BundleId second) {
    const Bundles *bundles = &loosener->bundles;
    const PackItem *left = &bundles->bundles.items[first].item;
    const PackItem *right = &bundles->bundles.items[second].item;
    uint32_t loose = 0;
    for (uint32_t one = left->first_piece; one < left->first_piece + left->piece_count; one++) {
        for (uint32_t two = right->first_piece; two < right->first_piece + right->piece_count;
             two++) {
            bool is_before = bundles->pieces.items[one].upper <= bundles->pieces.items[two].lower;
            bool is_after = bundles->pieces.items[two].upper <= bundles->pieces.items[one].lower;
            bool collides = !is_before && !is_after;
            if (collides || !is_implied(loosener, bundles->values.items[is_before ? one : two],
                                        bundles->values.items[is_before ? two : one])) {
                VEC_PUSH(loosener->scratch, &loosener->rivals[first],
                         (Rival){one, two, second, collides});
                VEC_PUSH(loosener->scratch, &loosener->rivals[second],
                         (Rival){two, one, first, collides});
                budget_spend(&loosener->budget, 2);
                loose += !collides;
            }
        }
    }
    return loose;
}

/* Lists the origins at which each placed rival starts and stops being in the way. An event's id is
 * twice the rival's, and one more at the stop. Returns the cost of the bundle's own origin. */
static int64_t list_events(Loosener *loosener, BundleId id, const Address *origins) {
    const PackPiece *pieces = loosener->bundles.pieces.items;
    int64_t cost = 0;
    loosener->events.count = 0;
    for (uint32_t i = 0; i < loosener->rivals[id].count; i++) {
        Rival rival = loosener->rivals[id].items[i];
        Bytes start = origins[rival.bundle].offset + pieces[rival.other].offset;
        Bytes end = start + pieces[rival.other].size;
        Bytes reach = pieces[rival.own].offset + pieces[rival.own].size;
        if (origins[rival.bundle].pool != NO_ID && end > pieces[rival.own].offset) {
            Keyed from = {start + 1 - min_u64(start + 1, reach), 2 * i};
            Keyed until = {end - pieces[rival.own].offset, 2 * i + 1};
            VEC_PUSH(loosener->scratch, &loosener->events, from);
            VEC_PUSH(loosener->scratch, &loosener->events, until);
            cost += from.key <= origins[id].offset && origins[id].offset < until.key;
        }
    }
    budget_spend(&loosener->budget, 1 + loosener->rivals[id].count / 2);
    return cost;
}

/* The lowest origin of least cost among the listed events. */
static Spot find_spot(Loosener *loosener, BundleId id, PoolId pool) {
    const PackItem *item = &loosener->bundles.bundles.items[id].item;
    Bytes align = max_u64(item->align, loosener->request->flow->graph->pools.items[pool].align);
    Bytes extent = 0;
    for (uint32_t at = item->first_piece; at < item->first_piece + item->piece_count; at++) {
        const PackPiece *piece = &loosener->bundles.pieces.items[at];
        extent = max_u64(extent, piece->offset + piece->size);
    }
    const Keyed *events = loosener->events.items;
    sort_keyed(loosener->events.items, loosener->events.count);
    budget_spend(&loosener->budget, 2 * (uint64_t)loosener->events.count);
    Spot best = {0, COLLISION};
    Spot spot = {0, 0};
    for (uint32_t next = 0; spot.offset + extent <= loosener->layout->pools[pool].size;) {
        for (; next < loosener->events.count && events[next].key <= spot.offset; next++) {
            int64_t weight =
                loosener->rivals[id].items[events[next].id / 2].collides ? COLLISION : 1;
            spot.cost += events[next].id % 2 ? -weight : weight;
        }
        best = spot.cost < best.cost ? spot : best;
        if (next == loosener->events.count || best.cost == 0) {
            break;
        }
        spot.offset = align_up(events[next].key, align);
    }
    return best;
}

static bool is_movable(const Loosener *loosener, BundleId id) {
    const PackItem *item = &loosener->bundles.bundles.items[id].item;
    return !item->pinned && item->piece_count > 0;
}

/* Moves one bundle at a time, and returns the cost that is left. */
static int64_t relocate(Loosener *loosener, Address *origins, uint32_t rounds) {
    int64_t total = 0;
    for (uint32_t round = 0; round <= rounds; round++) {
        total = 0;
        for (uint32_t rank = 0; rank < loosener->bundles.bundles.count; rank++) {
            BundleId id = loosener->by_size[rank].id;
            int64_t cost = list_events(loosener, id, origins);
            total += cost;
            if (cost > 0 && round < rounds && is_movable(loosener, id) &&
                loosener->budget.left > 0) {
                Spot spot = find_spot(loosener, id, origins[id].pool);
                origins[id].offset = spot.cost < cost ? spot.offset : origins[id].offset;
            }
        }
        rounds = total == 0 ? round : rounds;
    }
    return total;
}

/* Places every bundle afresh, the largest first. NULL if they do not all fit that way. */
static Address *rebuild(Loosener *loosener, const Address *old) {
    uint32_t count = loosener->bundles.bundles.count;
    Address *origins = COPY_ARRAY(loosener->scratch, old, count);
    for (BundleId id = 0; id < count; id++) {
        origins[id].pool = is_movable(loosener, id) ? NO_ID : old[id].pool;
    }
    for (uint32_t rank = 0; rank < count; rank++) {
        BundleId id = loosener->by_size[rank].id;
        if (is_movable(loosener, id)) {
            list_events(loosener, id, origins);
            Spot spot = find_spot(loosener, id, old[id].pool);
            if (spot.cost >= COLLISION || loosener->budget.left == 0) {
                return NULL;
            }
            origins[id] = (Address){old[id].pool, spot.offset};
        }
    }
    return origins;
}

/* False if there is nothing to gain, or no budget to gain it with. */
static bool prepare(Loosener *loosener, const Address *origins) {
    const Bundles *bundles = &loosener->bundles;
    uint32_t count = bundles->bundles.count;
    loosener->rivals = NEW_ARRAY(loosener->scratch, RivalVec, count);
    loosener->by_size = NEW_ARRAY(loosener->scratch, Keyed, count);
    uint64_t loose = 0;
    for (BundleId id = 0; id < count && loosener->budget.left > 0; id++) {
        loosener->by_size[id] = (Keyed){~bundle_largest_piece(bundles, id), id};
        for (BundleId other = 0; other < id; other++) {
            loose += origins[other].pool == origins[id].pool ? list_rivals(loosener, id, other) : 0;
        }
    }
    sort_keyed(loosener->by_size, count);
    return loose > 0 && loosener->budget.left > 0;
}

static Address *find_looser(Loosener *loosener, Address *origins) {
    int64_t before = prepare(loosener, origins) ? relocate(loosener, origins, 0) : 0;
    if (before == 0) {
        return NULL;
    }
    Address *rebuilt = rebuild(loosener, origins);
    if (rebuilt && relocate(loosener, rebuilt, 0) < before) {
        origins = rebuilt;
    }
    return relocate(loosener, origins, ROUNDS) < before ? origins : NULL;
}

bool loosen(Region *region, const PlaceRequest *request, const Ancestry *ancestry, Layout *layout) {
    Region *scratch = region_new();
    Loosener loosener = {
        .scratch = scratch,
        .request = request,
        .ancestry = ancestry,
        .layout = layout,
        .bundles = bundle_groups(scratch, request->flow, request->lifetimes, request->overwrites),
        .budget = {request->budget}};
    uint64_t pieces = loosener.bundles.pieces.count;
    const Address *origins = pieces * pieces / 2 <= request->budget
                                 ? find_looser(&loosener, bundle_origins(scratch, request->flow,
                                                                         &loosener.bundles, layout))
                                 : NULL;
    if (origins) {
        *layout = layout_of_bundles(region, request, &loosener.bundles, origins);
    }
    region_free(scratch);
    return origins != NULL;
}
