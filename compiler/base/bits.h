/* Sets of small numbers, as arrays of 64-bit words. */
#ifndef SCHEDC_BASE_BITS_H
#define SCHEDC_BASE_BITS_H

#include "base/types.h"

enum { WORD_BITS = 64 };

static inline bool bits_has(const uint64_t *words, size_t bit) {
    return (words[bit / WORD_BITS] >> (bit % WORD_BITS)) & 1;
}

static inline void bits_add(uint64_t *words, size_t bit) {
    words[bit / WORD_BITS] |= UINT64_C(1) << (bit % WORD_BITS);
}

static inline void bits_flip(uint64_t *words, size_t bit) {
    words[bit / WORD_BITS] ^= UINT64_C(1) << (bit % WORD_BITS);
}

/* The least member among `bits`, which are not 0 and come from word number `word` of a set. */
static inline uint32_t bits_least(uint32_t word, uint64_t bits) {
    return word * WORD_BITS + (uint32_t)__builtin_ctzll(bits);
}

#endif
