#include "plan/pack/skyline.h"

/* The unplaced blocks below a node of a binary tree. Its leaves follow a Z-order curve through
 * (first, end), so that a node's lifetimes are alike and few nodes straddle a valley's edge. */
typedef struct {
    uint32_t rank;       /* the least place in the order, or NO_ID when there are no blocks */
    uint32_t first, end; /* of that block */
    uint32_t latest_first, earliest_end;
} Waiting;

static const Waiting NONE_WAITING = {.rank = NO_ID, .earliest_end = NO_ID};

/* A level stretch of the outline. */
typedef struct {
    uint32_t first, end;
    Bytes height;
} Ledge;

typedef VEC(Ledge) Ledges;

typedef struct {
    Region *region;
    const Instance *instance;
    const Keyed *order;
    Waiting *tree;
    uint32_t *leaves; /* by rank */
    /* The outline as two stacks that meet at the ledge in hand. `behind` only descends. */
    Ledges behind, ahead;
    uint64_t visits;
} Skyline;

static uint64_t spread_bits(uint64_t bits) {
    bits = (bits | bits << 16) & UINT64_C(0x0000ffff0000ffff);
    bits = (bits | bits << 8) & UINT64_C(0x00ff00ff00ff00ff);
    bits = (bits | bits << 4) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    bits = (bits | bits << 2) & UINT64_C(0x3333333333333333);
    return (bits | bits << 1) & UINT64_C(0x5555555555555555);
}

static void join_children(Waiting *tree, size_t node) {
    const Waiting *left = &tree[2 * node];
    const Waiting *right = left + 1;
    tree[node] = *(left->rank < right->rank ? left : right);
    tree[node].latest_first = max_u32(left->latest_first, right->latest_first);
    tree[node].earliest_end = min_u32(left->earliest_end, right->earliest_end);
}

static void build_tree(Skyline *skyline) {
    uint32_t count = skyline->instance->block_count;
    Keyed *curve = NEW_ARRAY(skyline->region, Keyed, count);
    for (uint32_t rank = 0; rank < count; rank++) {
        const Block *block = &skyline->instance->blocks[skyline->order[rank].id];
        curve[rank] = (Keyed){spread_bits(block->first) << 1 | spread_bits(block->end), rank};
    }
    sort_keyed(curve, count);
    skyline->tree = NEW_ARRAY(skyline->region, Waiting, 2 * (size_t)count);
    skyline->leaves = NEW_ARRAY(skyline->region, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t rank = curve[i].id;
        const Block *block = &skyline->instance->blocks[skyline->order[rank].id];
        skyline->leaves[rank] = count + i;
        skyline->tree[count + i] =
            (Waiting){rank, block->first, block->end, block->first, block->end};
    }
    for (uint32_t node = count - 1; node > 0; node--) {
        join_children(skyline->tree, node);
    }
}

/* The least rank, if under `best`, of the blocks below `node` that lie within the valley. */
static uint32_t find_within(Skyline *skyline, size_t node, const Ledge *valley, uint32_t best) {
    const Waiting *waiting = &skyline->tree[node];
    skyline->visits++;
    if (waiting->rank >= best || waiting->latest_first < valley->first ||
        waiting->earliest_end > valley->end) {
        return best;
    }
    if (waiting->first >= valley->first && waiting->end <= valley->end) {
        return waiting->rank;
    }
    size_t other = 2 * node + (skyline->tree[2 * node].rank == waiting->rank);
    return find_within(skyline, other ^ 1, valley, find_within(skyline, other, valley, best));
}

static void take(Skyline *skyline, uint32_t rank) {
    skyline->tree[skyline->leaves[rank]] = NONE_WAITING;
    for (uint32_t node = skyline->leaves[rank] / 2; node > 0; node /= 2) {
        join_children(skyline->tree, node);
        skyline->visits++;
    }
}

static Bytes nearest_height(const Ledges *ledges) {
    return ledges->count > 0 ? ledges->items[ledges->count - 1].height : UINT64_MAX;
}

static void push_ahead(Skyline *skyline, Ledge ledge) {
    if (skyline->ahead.count > 0 && nearest_height(&skyline->ahead) == ledge.height) {
        skyline->ahead.items[skyline->ahead.count - 1].first = ledge.first;
    } else if (ledge.first < ledge.end) {
        VEC_PUSH(skyline->region, &skyline->ahead, ledge);
    }
}

/* Removes from the outline the next ledge that is lower than both its neighbours. */
static Ledge next_valley(Skyline *skyline) {
    if (skyline->behind.count > 0) {
        push_ahead(skyline, skyline->behind.items[--skyline->behind.count]);
    }
    Ledge ledge = skyline->ahead.items[--skyline->ahead.count];
    while (nearest_height(&skyline->ahead) < ledge.height) {
        VEC_PUSH(skyline->region, &skyline->behind, ledge);
        ledge = skyline->ahead.items[--skyline->ahead.count];
    }
    return ledge;
}

/* Places one block in the next valley, or else fills the valley to its lower side. */
static void fill_valley(Skyline *skyline, Bytes *origins) {
    Ledge valley = next_valley(skyline);
    uint32_t rank = find_within(skyline, 1, &valley, NO_ID);
    if (rank == NO_ID) {
        valley.height = min_u64(nearest_height(&skyline->behind), nearest_height(&skyline->ahead));
        push_ahead(skyline, valley);
        return;
    }
    take(skyline, rank);
    uint32_t id = skyline->order[rank].id;
    const Block *block = &skyline->instance->blocks[id];
    origins[id] = round_up(valley.height, block->align);
    Bytes top = round_up(saturating_add(origins[id], block->extent), skyline->instance->grain);
    push_ahead(skyline, (Ledge){block->end, valley.end, valley.height});
    push_ahead(skyline, (Ledge){block->first, block->end, top});
    push_ahead(skyline, (Ledge){valley.first, block->first, valley.height});
}

uint64_t pack_skyline(const Instance *instance, const Keyed *order, Bytes *origins) {
    Skyline skyline = {.region = region_new(), .instance = instance, .order = order};
    build_tree(&skyline);
    push_ahead(&skyline, (Ledge){0, instance->section_count, 0});
    while (skyline.tree[1].rank != NO_ID) {
        fill_valley(&skyline, origins);
    }
    region_free(skyline.region);
    return skyline.visits / 3 + 8 * (uint64_t)instance->block_count;
}
