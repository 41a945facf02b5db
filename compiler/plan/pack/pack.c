#include "plan/pack/pack.h"

#include "plan/pack/bound.h"
#include "plan/pack/improve.h"
#include "plan/pack/spots.h"

static PackOutcome outcome_of(const Packer *packer) {
    Bytes highest_of_use = min_u64(packer->problem->capacity, UINT64_MAX - 1);
    if (packer->height <= highest_of_use) {
        return PACK_FITTED;
    }
    return packer->lower_bound > highest_of_use ? PACK_IMPOSSIBLE : PACK_BUDGET_SPENT;
}

static Bytes *origins_by_item(Region *region, const Packer *packer) {
    const PackProblem *problem = packer->problem;
    Bytes *origins = NEW_ARRAY(region, Bytes, problem->item_count);
    for (uint32_t id = 0; id < problem->item_count; id++) {
        origins[id] = problem->items[id].pinned ? problem->items[id].pin : 0;
    }
    for (uint32_t id = 0; id < packer->instance.block_count; id++) {
        origins[packer->instance.blocks[id].item] = packer->best[id];
    }
    return origins;
}

static void search(Packer *packer) {
    packer->lower_bound = bound_height(&packer->instance);
    Greedy greedy = greedy_new(packer);
    greedy_try_orders(&greedy);
    if (!packer_is_content(packer)) {
        /* The first heuristics alone can use up a long problem's budget. */
        uint64_t budget = packer->problem->budget;
        repack_high_spots(packer, packer_is_done(packer) ? budget : (budget - packer->steps) / 2);
    }
    if (!packer_is_done(packer)) {
        improve_packing(&greedy);
    }
}

PackResult pack(Region *region, const PackProblem *problem) {
    Packer packer = {.region = region_new(), .problem = problem};
    packer.instance = instance_from(packer.region, problem);
    packer.height = packer.lower_bound = packer.instance.least_height;
    packer.steps = 100 + 10 * (uint64_t)problem->piece_count;
    if (packer.instance.block_count > 0) {
        search(&packer);
    }
    PackResult result = {.outcome = outcome_of(&packer),
                         .origins = origins_by_item(region, &packer),
                         .height = packer.height,
                         .lower_bound = packer.lower_bound,
                         .steps = packer.steps};
    region_free(packer.region);
    return result;
}
