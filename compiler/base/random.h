/* Seeded random numbers (SplitMix64), the same on every machine. */
#ifndef SCHEDC_BASE_RANDOM_H
#define SCHEDC_BASE_RANDOM_H

#include "base/types.h"

typedef struct {
    uint64_t state;
} Random;

/* Spreads each input bit over the whole result; also serves as an integer hash. */
static inline uint64_t mix_bits(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

static inline uint64_t random_next(Random *random) {
    return mix_bits(random->state += UINT64_C(0x9e3779b97f4a7c15));
}

/* From 0 to `bound` - 1. */
static inline uint32_t random_below(Random *random, uint32_t bound) {
    return (uint32_t)(((random_next(random) >> 32) * bound) >> 32);
}

#endif
