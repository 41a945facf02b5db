#include "plan/pack/greedy.h"

#include "plan/pack/skyline.h"

enum {
    WORK_PER_STEP = 3,
    WORK_PER_SLAB = 200, /* what a pass may always spend, which keeps it near linear */
    WORK_AT_START = 1 << 21,
    MANY_BLOCKS = 10000,
    LONG_LIFE = 64, /* in sections */
};

typedef enum { BY_SIZE, BY_LENGTH, BY_AREA, BY_START } Priority;

typedef struct {
    Priority major, minor;
    bool skyline;
} Recipe;

static const Recipe RECIPES[] = {
    {BY_AREA, BY_SIZE, true},    /* the best on most problems */
    {BY_START, BY_LENGTH, true}, /* the least possible for a chain */
    {BY_SIZE, BY_LENGTH, false}, /* what most other planners do */
    {BY_LENGTH, BY_SIZE, true},  {BY_SIZE, BY_LENGTH, true}, {BY_SIZE, BY_START, false},
};

Greedy greedy_new(Packer *packer) {
    uint32_t count = packer->instance.block_count;
    return (Greedy){.packer = packer,
                    .lowest_skyline = UINT64_MAX,
                    .order = NEW_ARRAY(packer->region, Keyed, count),
                    .origins = NEW_ARRAY(packer->region, Bytes, count)};
}

static void place_pins(Greedy *greedy) {
    const Instance *instance = &greedy->packer->instance;
    if (greedy->occupancy.nodes) {
        occupancy_clear(&greedy->occupancy);
    } else {
        greedy->occupancy = occupancy_new(greedy->packer->region, instance);
    }
    greedy->occupancy.work = 0;
    for (uint32_t id = 0; id < instance->block_count && instance->pinned_count > 0; id++) {
        if (instance->blocks[id].pinned) {
            greedy->origins[id] = instance->blocks[id].pin;
            occupancy_add(&greedy->occupancy, &instance->blocks[id], greedy->origins[id]);
        }
    }
}

Bytes greedy_first_fit(Greedy *greedy) {
    Packer *packer = greedy->packer;
    const Instance *instance = &packer->instance;
    Occupancy *occupancy = &greedy->occupancy;
    sort_keyed(greedy->order, instance->block_count);
    place_pins(greedy);
    uint64_t steps_left = packer->problem->budget - min_u64(packer->problem->budget, packer->steps);
    uint64_t allowed = occupancy->work + WORK_AT_START + min_u64(steps_left, UINT32_MAX);
    for (uint32_t i = 0; i < instance->block_count; i++) {
        uint32_t id = greedy->order[i].id;
        const Block *block = &instance->blocks[id];
        if (!block->pinned) {
            allowed += (uint64_t)WORK_PER_SLAB * block->slab_count;
            uint64_t patience = allowed - min_u64(allowed, occupancy->work);
            greedy->origins[id] = occupancy_lowest_fit(occupancy, block, 0, patience);
            occupancy_add(occupancy, block, greedy->origins[id]);
        }
    }
    packer->steps += occupancy->work / WORK_PER_STEP + 4 * (uint64_t)instance->slab_count;
    return packer_offer(packer, greedy->origins);
}

/* Greater goes first. */
static uint64_t priority_of(const Block *block, Priority priority) {
    switch (priority) {
    case BY_SIZE:
        return block->extent;
    case BY_LENGTH:
        return block->end - block->first;
    case BY_AREA:
        return saturating_mul(block->extent, block->end - block->first);
    case BY_START:
        break;
    }
    return NO_ID - block->first;
}

static void sort_by(Greedy *greedy, Priority priority) {
    const Instance *instance = &greedy->packer->instance;
    for (uint32_t i = 0; i < instance->block_count; i++) {
        greedy->order[i].key = ~priority_of(&instance->blocks[greedy->order[i].id], priority);
    }
    sort_keyed(greedy->order, instance->block_count);
}

/* A skyline takes no account of pins and holes. First fit, in the order of its origins, does. */
static void run_skyline(Greedy *greedy) {
    Packer *packer = greedy->packer;
    const Instance *instance = &packer->instance;
    packer->steps += pack_skyline(instance, greedy->order, greedy->origins);
    if (instance->pinned_count == 0) {
        packer_offer(packer, greedy->origins);
    }
    Bytes height = height_of(instance, greedy->origins);
    bool promising = height < greedy->lowest_skyline || instance->block_count < MANY_BLOCKS;
    greedy->lowest_skyline = min_u64(greedy->lowest_skyline, height);
    if (instance->pinned_count + instance->shaped_count == 0 || packer_is_content(packer) ||
        (packer->best && !promising)) {
        return;
    }
    for (uint32_t id = 0; id < instance->block_count; id++) {
        greedy->order[id] = (Keyed){greedy->origins[id], id};
    }
    greedy_first_fit(greedy);
}

/* Within a grain of the bound, what is missing is a block with more padding on top. */
static void put_most_padded_on_top(Greedy *greedy) {
    const Packer *packer = greedy->packer;
    const Block *blocks = packer->instance.blocks;
    Bytes grain = packer->instance.grain;
    uint32_t top = 0;
    for (uint32_t id = 0; id < packer->instance.block_count; id++) {
        greedy->order[id] = (Keyed){packer->best[id], id};
        top = packer->best[id] + blocks[id].extent == packer->height ? id : top;
    }
    uint32_t chosen = top;
    for (uint32_t id = 0; id < packer->instance.block_count; id++) {
        const Block *block = &blocks[id];
        if (!block->pinned && block->first < blocks[top].end && blocks[top].first < block->end &&
            (block->extent - 1) % grain < (blocks[chosen].extent - 1) % grain) {
            chosen = id;
        }
    }
    if (chosen != top) {
        greedy->order[chosen].key = UINT64_MAX;
        greedy_first_fit(greedy);
    }
}

static void follow_recipe(Greedy *greedy, const Recipe *recipe) {
    for (uint32_t id = 0; id < greedy->packer->instance.block_count; id++) {
        greedy->order[id].id = id;
    }
    sort_by(greedy, recipe->minor);
    sort_by(greedy, recipe->major);
    if (recipe->skyline) {
        run_skyline(greedy);
    } else {
        greedy_first_fit(greedy);
    }
}

/* The second recipe pays on chains and around pins, not among many long, plain rectangles. */
static uint32_t count_always_tried(const Instance *instance) {
    if (instance->block_count < MANY_BLOCKS) {
        return 3;
    }
    bool is_plain = instance->pinned_count + instance->shaped_count == 0;
    return is_plain && mean_life(instance) > LONG_LIFE ? 1 : 2;
}

void greedy_try_orders(Greedy *greedy) {
    const Packer *packer = greedy->packer;
    uint32_t always_tried = count_always_tried(&packer->instance);
    for (uint32_t i = 0; i < COUNT_OF(RECIPES) && !packer_is_content(packer); i++) {
        if (i >= always_tried && packer_is_done(packer)) {
            break;
        }
        Bytes height_before = i > 0 ? packer->height : UINT64_MAX;
        follow_recipe(greedy, &RECIPES[i]);
        if (packer->height < height_before && !packer_is_content(packer) &&
            packer->height - packer->lower_bound < packer->instance.grain) {
            put_most_padded_on_top(greedy);
        }
    }
}
