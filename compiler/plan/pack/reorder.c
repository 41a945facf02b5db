#include "plan/pack/reorder.h"

#include <string.h>

enum { WEIGHT_BITS = 48 }; /* of the heaviest block at first, which leaves room to promote */

void reorder_flip(Reorder *reorder) {
    Greedy *greedy = reorder->greedy;
    Packer *packer = greedy->packer;
    const Instance *instance = &packer->instance;
    if (!reorder->walk) {
        reorder->walk = NEW_ARRAY(packer->region, Bytes, instance->block_count);
    }
    bool setting_out = reorder->walk_source != packer->height;
    const Bytes *origins = setting_out ? packer->best : reorder->walk;
    Bytes height = height_of(instance, origins);
    for (uint32_t id = 0; id < instance->block_count; id++) {
        Bytes depth = height - top_of(instance, origins, id);
        /* Flips alone soon repeat themselves, so a top block sometimes goes anywhere. */
        if (depth == 0 && !setting_out && random_below(&packer->random, 3) == 0) {
            depth = random_next(&packer->random) % height;
        }
        greedy->order[id] = (Keyed){depth, id};
    }
    greedy_first_fit(greedy);
    memcpy(reorder->walk, greedy->origins, instance->block_count * sizeof(Bytes));
    reorder->walk_source = packer->height;
}

static uint64_t *weigh_by_area(const Packer *packer) {
    const Instance *instance = &packer->instance;
    uint64_t *weights = NEW_ARRAY(packer->region, uint64_t, instance->block_count);
    double scale =
        (double)(UINT64_C(1) << WEIGHT_BITS) / (double)packer->height / instance->section_count;
    for (uint32_t id = 0; id < instance->block_count; id++) {
        const Block *block = &instance->blocks[id];
        weights[id] = 1 + (uint64_t)(scale * (double)block->extent * (block->end - block->first));
    }
    return weights;
}

void reorder_promote(Reorder *reorder) {
    Greedy *greedy = reorder->greedy;
    Packer *packer = greedy->packer;
    const Instance *instance = &packer->instance;
    if (!reorder->weights) {
        reorder->weights = weigh_by_area(packer);
    }
    uint64_t *weights = reorder->weights;
    for (uint32_t id = 0; id < instance->block_count; id++) {
        greedy->order[id] = (Keyed){~weights[id], id};
    }
    greedy_first_fit(greedy);
    Bytes too_high = packer->height - (packer->height - packer->lower_bound) / 5;
    bool near_overflow = false;
    for (uint32_t id = 0; id < instance->block_count; id++) {
        if (!instance->blocks[id].pinned && top_of(instance, greedy->origins, id) >= too_high) {
            weights[id] += (weights[id] / 256 + 1) * random_below(&packer->random, 256);
            near_overflow |= weights[id] > UINT64_MAX / 4;
        }
    }
    for (uint32_t id = 0; id < instance->block_count && near_overflow; id++) {
        weights[id] /= 256;
    }
}
