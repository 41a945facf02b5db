#include "plan/place/keep.h"

#include "base/heights.h"
#include "base/sort.h"

typedef struct {
    Region *scratch;
    const PlaceRequest *request;
    Bundles bundles;  /* one that keeps its address counts as pinned */
    Address *origins; /* by bundle */
    bool *may_move;   /* by bundle: the graph itself does not pin it */
} Keeper;

static PackItem *item_of(const Keeper *keeper, BundleId bundle) {
    return &keeper->bundles.bundles.items[bundle].item;
}

static void release(Keeper *keeper, BundleId bundle) {
    item_of(keeper, bundle)->pinned &= !keeper->may_move[bundle];
}

/* Takes an overwrite where the old addresses did, or where it is new. */
static OverwriteVec agreeing_overwrites(Region *region, OverwriteVec all, const Address *origins) {
    OverwriteVec agreeing = {0};
    for (uint32_t i = 0; i < all.count; i++) {
        Address read = slot_address(all.items[i].read_slot, origins);
        Address written = slot_address(all.items[i].written_slot, origins);
        if (read.pool == NO_ID || written.pool == NO_ID ||
            (read.pool == written.pool && read.offset == written.offset)) {
            VEC_PUSH(region, &agreeing, all.items[i]);
        }
    }
    return agreeing;
}

static bool can_stand(const Keeper *keeper, GroupId group, Address old) {
    const Flow *flow = keeper->request->flow;
    const Bundle *bundle = &keeper->bundles.bundles.items[keeper->bundles.bundle_of[group]];
    Bytes shift = keeper->bundles.shift[group];
    bool is_accepted = false;
    for (uint32_t i = 0; i < bundle->pools.count; i++) {
        is_accepted |= bundle->pools.items[i] == old.pool;
    }
    return is_accepted && old.offset >= shift && (old.offset - shift) % bundle->item.align == 0 &&
           old.offset + group_extent(flow, group) <= keeper->request->capacities[old.pool];
}

static void pin_old_addresses(Keeper *keeper, const Address *old) {
    for (BundleId id = 0; id < keeper->bundles.bundles.count; id++) {
        const Bundle *bundle = &keeper->bundles.bundles.items[id];
        keeper->may_move[id] = !bundle->item.pinned;
        keeper->origins[id] = (Address){bundle->pools.items[0], bundle->item.pin};
    }
    for (GroupId group = 0; group < keeper->request->flow->groups.count; group++) {
        BundleId id = keeper->bundles.bundle_of[group];
        if (!item_of(keeper, id)->pinned && can_stand(keeper, group, old[group])) {
            keeper->origins[id] =
                (Address){old[group].pool, old[group].offset - keeper->bundles.shift[group]};
            item_of(keeper, id)->pinned = true;
            item_of(keeper, id)->pin = keeper->origins[id].offset;
        }
    }
}

/* The pinned pieces of one pool, numbered afresh. An event's id is twice the piece's, and one more
 * at its end. */
typedef struct {
    VEC(Keyed) times, addresses;
    IdVec owners;        /* by piece: its bundle */
    uint32_t *rank;      /* by event: of its address among the distinct ones */
    Heights kept, fixed; /* the live pieces at each rank: those that may move, and the others */
    bool *is_counted;    /* by piece */
    IdVec arrived;       /* pieces that may move, and may still be counted */
} Sweep;

static Sweep list_pinned_pieces(Keeper *keeper, Lists by_pool, PoolId pool) {
    Region *scratch = keeper->scratch;
    Sweep sweep = {0};
    FOR_EACH_IN(id, by_pool, pool) {
        const PackItem *item = item_of(keeper, *id);
        for (uint32_t i = 0; item->pinned && i < item->piece_count; i++) {
            const PackPiece *piece = &keeper->bundles.pieces.items[item->first_piece + i];
            Bytes start = item->pin + piece->offset;
            uint32_t event = 2 * sweep.owners.count;
            VEC_PUSH(scratch, &sweep.owners, *id);
            VEC_PUSH(scratch, &sweep.times, (Keyed){2 * piece->lower + 1, event});
            VEC_PUSH(scratch, &sweep.times, (Keyed){2 * piece->upper, event + 1});
            VEC_PUSH(scratch, &sweep.addresses, (Keyed){start, event});
            VEC_PUSH(scratch, &sweep.addresses, (Keyed){start + piece->size, event + 1});
        }
    }
    sweep.rank = NEW_ARRAY(scratch, uint32_t, sweep.addresses.count);
    sort_keyed(sweep.times.items, sweep.times.count);
    sort_keyed(sweep.addresses.items, sweep.addresses.count);
    for (uint32_t i = 1, rank = 0; i < sweep.addresses.count; i++) {
        rank += sweep.addresses.items[i].key != sweep.addresses.items[i - 1].key;
        sweep.rank[sweep.addresses.items[i].id] = rank;
    }
    return sweep;
}

static int64_t use_under(const Sweep *sweep, const Heights *use, size_t piece) {
    return heights_highest(use, sweep->rank[2 * piece], sweep->rank[2 * piece + 1]);
}

static void set_counted(Keeper *keeper, Sweep *sweep, size_t piece, bool counted) {
    Heights *use = keeper->may_move[sweep->owners.items[piece]] ? &sweep->kept : &sweep->fixed;
    if (sweep->is_counted[piece] != counted) {
        heights_raise(use, sweep->rank[2 * piece], sweep->rank[2 * piece + 1], counted ? 1 : -1);
        sweep->is_counted[piece] = counted;
    }
}

/* Releases the bundles in the way of a piece that the graph pins. */
static void make_way(Keeper *keeper, Sweep *sweep, size_t pinned) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < sweep->arrived.count; i++) {
        size_t piece = sweep->arrived.items[i];
        if (sweep->is_counted[piece] && sweep->rank[2 * piece] < sweep->rank[2 * pinned + 1] &&
            sweep->rank[2 * pinned] < sweep->rank[2 * piece + 1]) {
            release(keeper, sweep->owners.items[piece]);
            set_counted(keeper, sweep, piece, false);
        }
        sweep->arrived.items[count] = (uint32_t)piece;
        count += sweep->is_counted[piece];
    }
    sweep->arrived.count = count;
}

/* Goes through time, and releases each bundle that arrives on bytes that are in use. */
static void release_collisions(Keeper *keeper, Lists by_pool, PoolId pool) {
    Sweep sweep = list_pinned_pieces(keeper, by_pool, pool);
    sweep.kept = heights_new(keeper->scratch, NULL, sweep.addresses.count);
    sweep.fixed = heights_new(keeper->scratch, NULL, sweep.addresses.count);
    sweep.is_counted = NEW_ARRAY(keeper->scratch, bool, sweep.owners.count);
    for (uint32_t i = 0; i < sweep.times.count; i++) {
        uint32_t piece = sweep.times.items[i].id / 2;
        bool arrives = sweep.times.items[i].id % 2 == 0;
        BundleId owner = sweep.owners.items[piece];
        if (arrives && keeper->may_move[owner]) {
            if (use_under(&sweep, &sweep.kept, piece) + use_under(&sweep, &sweep.fixed, piece) >
                0) {
                release(keeper, owner);
            }
            VEC_PUSH(keeper->scratch, &sweep.arrived, piece);
        } else if (arrives && use_under(&sweep, &sweep.kept, piece) > 0) {
            make_way(keeper, &sweep, piece);
        }
        set_counted(keeper, &sweep, piece, arrives && item_of(keeper, owner)->pinned);
    }
}

static void release_neighbours(Keeper *keeper, uint32_t reach) {
    uint32_t length = keeper->bundles.length;
    Heights near = heights_new(keeper->scratch, NULL, length);
    for (BundleId id = 0; id < keeper->bundles.bundles.count; id++) {
        const PackItem *item = item_of(keeper, id);
        for (uint32_t i = 0; !item->pinned && i < item->piece_count; i++) {
            uint32_t lower = (uint32_t)keeper->bundles.pieces.items[item->first_piece + i].lower;
            heights_raise(&near, lower - min_u32(lower, reach), min_u32(length, lower + reach + 1),
                          1);
        }
    }
    for (BundleId id = 0; id < keeper->bundles.bundles.count; id++) {
        const PackItem *item = item_of(keeper, id);
        for (uint32_t i = 0; i < item->piece_count; i++) {
            const PackPiece *piece = &keeper->bundles.pieces.items[item->first_piece + i];
            if (heights_highest(&near, (uint32_t)piece->lower, (uint32_t)piece->lower + 1) > 0) {
                release(keeper, id);
            }
        }
    }
}

static Bundles with_margins(const Keeper *keeper, uint32_t margin) {
    Bundles wider = keeper->bundles;
    wider.pieces.items = COPY_ARRAY(keeper->scratch, wider.pieces.items, wider.pieces.count);
    for (BundleId id = 0; id < wider.bundles.count; id++) {
        const PackItem *item = item_of(keeper, id);
        if (!item->pinned && item->piece_count == 1) {
            PackPiece *piece = &wider.pieces.items[item->first_piece];
            piece->lower -= min_u64(piece->lower, margin);
            piece->upper += margin;
        }
    }
    return wider;
}

Layout place_keeping(Region *region, const PlaceRequest *request, Keeping keeping) {
    Region *scratch = region_new();
    OverwriteVec overwrites = agreeing_overwrites(scratch, request->overwrites, keeping.origins);
    Keeper keeper = {.scratch = scratch,
                     .request = request,
                     .bundles =
                         bundle_groups(scratch, request->flow, request->lifetimes, overwrites)};
    keeper.origins = NEW_ARRAY(scratch, Address, keeper.bundles.bundles.count);
    keeper.may_move = NEW_ARRAY(scratch, bool, keeper.bundles.bundles.count);
    pin_old_addresses(&keeper, keeping.origins);
    Lists by_pool = bundles_by_pool(scratch, request->flow, &keeper.bundles, keeper.origins);
    for (PoolId pool = 0; pool < request->flow->graph->pools.count; pool++) {
        release_collisions(&keeper, by_pool, pool);
    }
    if (keeping.reach > 0) {
        release_neighbours(&keeper, keeping.reach);
    }
    Bundles wider = with_margins(&keeper, keeping.margin);
    pack_pools(scratch, request, &wider, keeper.origins);
    Layout layout = layout_of_bundles(region, request, &keeper.bundles, keeper.origins);
    region_free(scratch);
    return layout;
}
