/* Binary search in rising keys, from `lower` up to, but not including, `upper`. Each form gives the
 * first index whose key is at least `key`, or `upper` when there is none. */
#ifndef SCHEDC_BASE_BISECT_H
#define SCHEDC_BASE_BISECT_H

#include "base/sort.h"

/* For keys that are a field of an array's items: `keys` is the first item's, `stride` its size. */
static inline uint32_t bisect_field(const uint64_t *keys, size_t stride, uint32_t lower,
                                    uint32_t upper, uint64_t key) {
    while (lower < upper) {
        uint32_t middle = lower + (upper - lower) / 2;
        if (*(const uint64_t *)((const char *)keys + middle * stride) < key) {
            lower = middle + 1;
        } else {
            upper = middle;
        }
    }
    return lower;
}

static inline uint32_t bisect(const uint64_t *keys, uint32_t lower, uint32_t upper, uint64_t key) {
    return bisect_field(keys, sizeof *keys, lower, upper, key);
}

static inline uint32_t bisect_keyed(const Keyed *items, uint32_t lower, uint32_t upper,
                                    uint64_t key) {
    return lower < upper ? bisect_field(&items->key, sizeof *items, lower, upper, key) : lower;
}

#endif
