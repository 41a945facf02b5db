#include "plan/pack/spots.h"

#include "base/vec.h"

enum {
    FIRST_DIVISOR = 6, /* a round aims to close one part in so many of the gap to the bound */
    LAST_DIVISOR = 54,
    FIRST_REACH = 4, /* on each side of a block, in mean lifetimes; each try doubles it */
    REACH_TRIES = 3,
    STEPS_PER_PIECE = 2000,
    MOST_PIECES = 1000, /* in a spot */
    LEAST_SPOTS = 16,   /* for which a problem must have room */
};

/* Sections `first` up to `end`. */
typedef struct {
    uint32_t first, end;
} Spot;

typedef struct {
    Packer *packer;
    Bytes *origins;
    uint32_t *latest_ends; /* a binary tree over the blocks, which rise by first section */
    uint32_t leaf_count;
    uint32_t first_reach;
    uint64_t step_limit;
} Repacker;

/* A spot as a problem of its own, in which the blocks that reach out of it are pinned. */
typedef struct {
    Region *region;
    Spot spot;
    IdVec blocks;
    VEC(PackItem) items;
    VEC(PackPiece) pieces;
} Patch;

static void index_ends(Repacker *repacker) {
    const Instance *instance = &repacker->packer->instance;
    size_t leaf_count = repacker->leaf_count = (uint32_t)power_of_two_from(instance->block_count);
    uint32_t *ends = repacker->latest_ends =
        NEW_ARRAY(repacker->packer->region, uint32_t, 2 * leaf_count);
    for (uint32_t id = 0; id < instance->block_count; id++) {
        ends[leaf_count + id] = instance->blocks[id].end;
    }
    for (size_t node = leaf_count - 1; node > 0; node--) {
        ends[node] = max_u32(ends[2 * node], ends[2 * node + 1]);
    }
}

static void add_block(const Repacker *repacker, Patch *patch, uint32_t id) {
    const Instance *instance = &repacker->packer->instance;
    const Block *block = &instance->blocks[id];
    bool stays = block->pinned || block->first < patch->spot.first || block->end > patch->spot.end;
    VEC_PUSH(patch->region, &patch->blocks, id);
    VEC_PUSH(patch->region, &patch->items,
             (PackItem){patch->pieces.count, block->slab_count, block->align, stays,
                        repacker->origins[id]});
    for (uint32_t i = 0; i < block->slab_count; i++) {
        const Slab *slab = &slabs_of(instance, block)[i];
        VEC_PUSH(patch->region, &patch->pieces,
                 (PackPiece){max_u32(slab->first, patch->spot.first),
                             min_u32(slab->end, patch->spot.end), slab->offset, slab->size});
    }
}

/* Those that are live in the spot, among the `count` blocks under a node. */
static void add_blocks(const Repacker *repacker, Patch *patch, size_t node, uint32_t count) {
    uint32_t first = (uint32_t)(node * count - repacker->leaf_count);
    if (repacker->latest_ends[node] <= patch->spot.first || patch->pieces.count > MOST_PIECES ||
        repacker->packer->instance.blocks[first].first >= patch->spot.end) {
        return;
    }
    if (count == 1) {
        add_block(repacker, patch, first);
    } else {
        add_blocks(repacker, patch, 2 * node, count / 2);
        add_blocks(repacker, patch, 2 * node + 1, count / 2);
    }
}

static bool repack_spot(Repacker *repacker, Spot spot, Bytes ceiling) {
    Patch patch = {.region = region_new(), .spot = spot};
    add_blocks(repacker, &patch, 1, repacker->leaf_count);
    PackProblem problem = {patch.items.items,
                           patch.pieces.items,
                           patch.items.count,
                           patch.pieces.count,
                           .capacity = ceiling,
                           .goal = ceiling,
                           .budget = (uint64_t)STEPS_PER_PIECE * patch.pieces.count};
    bool fits = false;
    if (patch.pieces.count <= MOST_PIECES) {
        PackResult result = pack(patch.region, &problem);
        fits = result.outcome == PACK_FITTED;
        for (uint32_t i = 0; fits && i < patch.blocks.count; i++) {
            repacker->origins[patch.blocks.items[i]] = result.origins[i];
        }
        repacker->packer->steps += result.steps;
    }
    region_free(patch.region);
    return fits;
}

static bool is_above(const Repacker *repacker, uint32_t id, Bytes ceiling) {
    return top_of(&repacker->packer->instance, repacker->origins, id) > ceiling;
}

/* The time around a block. It takes in any later block that is too high, which could not stay. */
static Spot spot_around(const Repacker *repacker, uint32_t id, uint32_t reach, Bytes ceiling) {
    const Instance *instance = &repacker->packer->instance;
    const Block *blocks = instance->blocks;
    Spot spot = {blocks[id].first - min_u32(blocks[id].first, reach), blocks[id].end + reach};
    for (uint32_t next = id + 1;
         next < min_u32(instance->block_count, id + MOST_PIECES) && blocks[next].first < spot.end;
         next++) {
        spot.end = is_above(repacker, next, ceiling)
                       ? max_u32(spot.end, blocks[next].end + reach / 2)
                       : spot.end;
    }
    return spot;
}

static bool lower_block(Repacker *repacker, uint32_t id, Bytes ceiling) {
    for (uint32_t tries = 0; tries < REACH_TRIES && repacker->packer->steps < repacker->step_limit;
         tries++) {
        if (repack_spot(repacker,
                        spot_around(repacker, id, repacker->first_reach << tries, ceiling),
                        ceiling)) {
            return true;
        }
    }
    return false;
}

static bool lower_all(Repacker *repacker, Bytes ceiling) {
    const Instance *instance = &repacker->packer->instance;
    repacker->packer->steps += instance->block_count / 2;
    for (uint32_t id = 0; id < instance->block_count; id++) {
        if (is_above(repacker, id, ceiling) && !lower_block(repacker, id, ceiling)) {
            return false;
        }
    }
    return true;
}

/* A spot is too small to have spots of its own, which ends the recursion through `pack`. */
void repack_high_spots(Packer *packer, uint64_t steps) {
    const Instance *instance = &packer->instance;
    uint32_t life = mean_life(instance);
    if (instance->slab_count <= MOST_PIECES ||
        instance->section_count / LEAST_SPOTS / FIRST_REACH < life) {
        return;
    }
    Repacker repacker = {.packer = packer,
                         .origins = COPY_ARRAY(packer->region, packer->best, instance->block_count),
                         .first_reach = FIRST_REACH * life,
                         .step_limit = saturating_add(packer->steps, steps)};
    index_ends(&repacker);
    for (uint64_t divisor = FIRST_DIVISOR; divisor <= LAST_DIVISOR && !packer_is_content(packer) &&
                                           packer->steps < repacker.step_limit;) {
        Bytes ceiling =
            packer->height - divide_up(packer->height - packer_lowest_wanted(packer), divisor);
        divisor *= lower_all(&repacker, ceiling) ? 1 : 3;
        packer_offer(packer, repacker.origins);
    }
}
