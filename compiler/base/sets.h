/* Disjoint sets of the numbers below a count. Each set is led by its least member. */
#ifndef SCHEDC_BASE_SETS_H
#define SCHEDC_BASE_SETS_H

#include "base/arith.h"
#include "base/region.h"

typedef struct {
    uint32_t *parents;
} Sets;

/* Each number starts in a set of its own. */
static inline Sets sets_new(Region *region, uint32_t count) {
    Sets sets = {NEW_ARRAY(region, uint32_t, count)};
    for (uint32_t member = 0; member < count; member++) {
        sets.parents[member] = member;
    }
    return sets;
}

static inline uint32_t sets_leader(Sets sets, uint32_t member) {
    while (sets.parents[member] != member) {
        member = sets.parents[member] = sets.parents[sets.parents[member]];
    }
    return member;
}

static inline void sets_unite(Sets sets, uint32_t left, uint32_t right) {
    uint32_t one = sets_leader(sets, left), other = sets_leader(sets, right);
    sets.parents[max_u32(one, other)] = min_u32(one, other);
}

#endif
