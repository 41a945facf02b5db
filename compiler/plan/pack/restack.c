#include "plan/pack/restack.h"

#include <math.h>

enum {
    WORK_PER_STEP = 11,
    STEPS_PER_BLOCK = 60 /* in one turn */,
    PICK_TRIES = 20,
    NEARBY_BLOCKS = 50,
    WORK_PER_LISTED_BLOCK = 30
};

struct Restacker {
    Packer *packer;
    Stacking stacking;
    Bytes source_height; /* of the best packing when it was last this search's own */
    Bytes mean_size;
    Bytes *origins;
    uint32_t *tall; /* blocks that were on or near the tallest chains when last listed */
    uint32_t tall_count;
    uint64_t next_listing;
    Keyed *neighbours; /* of the block in hand, by their tops */
    uint32_t neighbour_count;
    Bytes *saved_reaches; /* by neighbour */
    Bytes *tallest[2];    /* by side, then k: the longest reach of the k nearest neighbours */
};

Restacker *restacker_new(Packer *packer) {
    Region *region = packer->region;
    uint32_t count = packer->instance.block_count;
    Restacker *restacker = NEW(region, Restacker);
    *restacker = (Restacker){
        .packer = packer,
        .stacking = stacking_new(region, &packer->instance),
        .origins = NEW_ARRAY(region, Bytes, count),
        .tall = NEW_ARRAY(region, uint32_t, count),
        .neighbours = NEW_ARRAY(region, Keyed, count),
        .saved_reaches = NEW_ARRAY(region, Bytes, count),
        .tallest = {NEW_ARRAY(region, Bytes, count + 1), NEW_ARRAY(region, Bytes, count + 1)}};
    for (uint32_t id = 0; id < count; id++) {
        restacker->mean_size += restacker->stacking.blocks[id].size;
    }
    restacker->mean_size /= max_u32(count, 1);
    return restacker;
}

static void add_neighbour(Restacker *restacker, uint32_t id) {
    restacker->neighbours[restacker->neighbour_count++] =
        (Keyed){restacker->stacking.reach[BELOW][id], id};
}

/* Blocks are sorted by first section, so those that start during this one's life follow it. */
static void gather_neighbours(Restacker *restacker, uint32_t id) {
    Stacking *stacking = &restacker->stacking;
    const Stacked *blocks = stacking->blocks;
    uint32_t first = blocks[id].first;
    uint32_t other = id;
    restacker->neighbour_count = 0;
    while (blocks[other].next[BELOW][first - blocks[other].first] < stacking->count) {
        other = blocks[other].next[BELOW][first - blocks[other].first];
    }
    for (; other < stacking->count;
         other = blocks[other].next[ABOVE][first - blocks[other].first]) {
        if (other != id) {
            add_neighbour(restacker, other);
        }
    }
    for (other = id + 1; other < stacking->count && blocks[other].first < blocks[id].end; other++) {
        if (blocks[other].first > first) {
            add_neighbour(restacker, other);
        }
    }
    sort_keyed(restacker->neighbours, restacker->neighbour_count);
    stacking->work += 30 * (uint64_t)restacker->neighbour_count + 50;
}

static Bytes reach_without(Stacking *stacking, uint32_t id, Side side, uint32_t absent) {
    const Stacked *block = &stacking->blocks[id];
    const Stacked *gone = &stacking->blocks[absent];
    Bytes reach = 0;
    for (uint32_t section = block->first; section < block->end; section++) {
        uint32_t next = block->next[side][section - block->first];
        next = next == absent ? gone->next[side][section - gone->first] : next;
        reach = max_u64(reach, stacking->reach[side][next]);
    }
    stacking->work += block->end - block->first + 10;
    return reach + block->size;
}

/* Fills `tallest[side]` as if the block were taken out. Blocks that are not its neighbours keep
 * their reach, so this errs on the high side. */
static void measure_neighbours(Restacker *restacker, uint32_t id, Side side) {
    Bytes *tallest = restacker->tallest[side];
    Stacking *stacking = &restacker->stacking;
    uint32_t count = restacker->neighbour_count;
    Bytes *reach = stacking->reach[side];
    for (uint32_t k = 0; k < count; k++) {
        uint32_t other = restacker->neighbours[side == BELOW ? k : count - 1 - k].id;
        restacker->saved_reaches[k] = reach[other];
        if (reach[other] > reach[id]) {
            reach[other] = reach_without(stacking, other, side, id);
        }
        tallest[k + 1] = max_u64(tallest[k], reach[other]);
    }
    for (uint32_t k = 0; k < count; k++) {
        reach[restacker->neighbours[side == BELOW ? k : count - 1 - k].id] =
            restacker->saved_reaches[k];
    }
}

/* Roughly exponential, with a mean of 1.5. */
static double draw_noise(Random *random) {
    uint64_t bits = random_next(random);
    return __builtin_clzll(bits | 1) + (double)(bits & 255) / 256;
}

/* How many of its neighbours the block should lie above: where the tallest chain through it is
 * lowest, give or take some noise. Chains well under the height are all as good as each other. */
static uint32_t choose_place(Restacker *restacker, uint32_t id) {
    const Stacking *stacking = &restacker->stacking;
    const Keyed *neighbours = restacker->neighbours;
    const Bytes *below = restacker->tallest[BELOW];
    const Bytes *above = restacker->tallest[ABOVE];
    uint32_t count = restacker->neighbour_count;
    Bytes low_enough = stacking->mark - min_u64(stacking->mark, 2 * restacker->mean_size);
    double temperature = (double)restacker->mean_size / 50;
    double least_cost = INFINITY;
    uint32_t chosen = 0;
    bool shortened_above = true; /* else going higher gains nothing */
    for (uint32_t place = 0; place <= count; place++) {
        shortened_above |= place > 0 && above[count - place] < above[count - place + 1];
        bool splits_equals =
            place > 0 && place < count && neighbours[place - 1].key == neighbours[place].key;
        if (splits_equals || !shortened_above) {
            continue;
        }
        shortened_above = false;
        Bytes chain = below[place] + stacking->blocks[id].size + above[count - place];
        double cost = (double)max_u64(chain, low_enough) -
                      temperature * draw_noise(&restacker->packer->random);
        if (cost < least_cost) {
            chosen = place;
            least_cost = cost;
        }
    }
    return chosen;
}

static void try_move(Restacker *restacker, uint32_t id) {
    Stacking *stacking = &restacker->stacking;
    gather_neighbours(restacker, id);
    measure_neighbours(restacker, id, BELOW);
    measure_neighbours(restacker, id, ABOVE);
    uint32_t place = choose_place(restacker, id);
    Bytes top = stacking->reach[BELOW][id];
    Bytes level = place > 0 ? restacker->neighbours[place - 1].key : 0;
    if (level > top ||
        (place < restacker->neighbour_count && restacker->neighbours[place].key < top)) {
        stacking_move(stacking, id, level);
    }
}

static void list_tall_blocks(Restacker *restacker) {
    Stacking *stacking = &restacker->stacking;
    restacker->tall_count = 0;
    for (uint32_t id = 0; id < stacking->count; id++) {
        restacker->tall[restacker->tall_count] = id;
        restacker->tall_count +=
            tallest_chain_through(stacking, id) + restacker->mean_size / 2 >= stacking->mark;
    }
    stacking->work += 2 * (uint64_t)stacking->count;
    restacker->next_listing = stacking->work + WORK_PER_LISTED_BLOCK * (uint64_t)stacking->count;
}

/* Mostly a block on one of the tallest chains, and otherwise one that starts near such a block. */
static uint32_t pick_block(Restacker *restacker) {
    Stacking *stacking = &restacker->stacking;
    Random *random = &restacker->packer->random;
    if (stacking->work >= restacker->next_listing || restacker->tall_count == 0) {
        list_tall_blocks(restacker);
    }
    Bytes tall = stacking->mark - restacker->mean_size * random_below(random, 128) / 256;
    uint32_t id = 0;
    for (int tries = 0; tries < PICK_TRIES; tries++) {
        id = restacker->tall_count > 0
                 ? restacker->tall[random_below(random, restacker->tall_count)]
                 : random_below(random, stacking->count);
        stacking->work += 5;
        if (tallest_chain_through(stacking, id) >= tall) {
            break;
        }
    }
    if (random_below(random, 3) > 0) {
        return id;
    }
    uint32_t first = id - min_u32(id, NEARBY_BLOCKS);
    return first + random_below(random, min_u32(id + NEARBY_BLOCKS, stacking->count) - first);
}

static void offer_stacking(Restacker *restacker) {
    Stacking *stacking = &restacker->stacking;
    for (uint32_t id = 0; id < stacking->count; id++) {
        restacker->origins[id] = stacking->reach[BELOW][id] - stacking->blocks[id].size;
    }
    packer_offer(restacker->packer, restacker->origins);
    restacker->source_height = restacker->packer->height;
    stacking->work += 3 * (uint64_t)stacking->count;
    stacking_mark_height(stacking);
}

void restack(Restacker *restacker) {
    Packer *packer = restacker->packer;
    Stacking *stacking = &restacker->stacking;
    uint64_t work_before = stacking->work;
    if (restacker->source_height != packer->height) {
        stacking_load(stacking, packer->best);
        restacker->tall_count = 0;
        offer_stacking(restacker);
    }
    uint64_t steps_left = packer->problem->budget - packer->steps;
    uint64_t work_limit =
        stacking->work +
        min_u64(steps_left, (uint64_t)STEPS_PER_BLOCK * stacking->count) * WORK_PER_STEP;
    while (stacking->work < work_limit && !packer_is_content(packer)) {
        try_move(restacker, pick_block(restacker));
        if (stacking->marked_count == 0) {
            offer_stacking(restacker);
        }
    }
    packer->steps += (stacking->work - work_before) / WORK_PER_STEP;
}
