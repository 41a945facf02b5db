/* What the packer's searches share: the problem, the best packing so far, and the budget. */
#ifndef SCHEDC_PLAN_PACK_PACKER_H
#define SCHEDC_PLAN_PACK_PACKER_H

#include "base/random.h"
#include "plan/pack/instance.h"

typedef struct {
    Region *region; /* freed when pack returns */
    const PackProblem *problem;
    Instance instance;
    Bytes *best; /* origins by block, or NULL before the first offer */
    Bytes height, lower_bound;
    uint64_t steps;
    Random random;
} Packer;

/* Keeps a valid packing if it is the lowest yet, and returns its height. */
Bytes packer_offer(Packer *packer, const Bytes *origins);

static inline Bytes packer_lowest_wanted(const Packer *packer) {
    return max_u64(packer->lower_bound, min_u64(packer->problem->goal, packer->problem->capacity));
}

/* True when no lower packing is possible or of use. */
static inline bool packer_is_content(const Packer *packer) {
    return packer->best && (packer->height <= packer_lowest_wanted(packer) ||
                            packer->lower_bound > packer->problem->capacity);
}

static inline bool packer_is_done(const Packer *packer) {
    return packer_is_content(packer) || packer->steps >= packer->problem->budget;
}

#endif
