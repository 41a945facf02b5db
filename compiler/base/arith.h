/* 64-bit arithmetic that reports or saturates where it would wrap. */
#ifndef SCHEDC_BASE_ARITH_H
#define SCHEDC_BASE_ARITH_H

#include "base/types.h"

static inline uint64_t min_u64(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

static inline uint64_t max_u64(uint64_t left, uint64_t right) {
    return left > right ? left : right;
}

static inline uint32_t min_u32(uint32_t left, uint32_t right) {
    return left < right ? left : right;
}

static inline uint32_t max_u32(uint32_t left, uint32_t right) {
    return left > right ? left : right;
}

/* The checked forms return false on overflow. */
static inline bool checked_add(uint64_t left, uint64_t right, uint64_t *sum) {
    return !__builtin_add_overflow(left, right, sum);
}

static inline bool checked_mul(uint64_t left, uint64_t right, uint64_t *product) {
    return !__builtin_mul_overflow(left, right, product);
}

static inline uint64_t saturating_add(uint64_t left, uint64_t right) {
    uint64_t sum;
    return checked_add(left, right, &sum) ? sum : UINT64_MAX;
}

static inline uint64_t saturating_mul(uint64_t left, uint64_t right) {
    uint64_t product;
    return checked_mul(left, right, &product) ? product : UINT64_MAX;
}

static inline bool is_power_of_two(uint64_t number) {
    return number != 0 && (number & (number - 1)) == 0;
}

/* `align` is a power of two. */
static inline uint64_t align_down(uint64_t number, uint64_t align) {
    return number & ~(align - 1);
}

static inline uint64_t align_up(uint64_t number, uint64_t align) {
    return align_down(saturating_add(number, align - 1), align);
}

/* Unlike align_up, this takes any positive `align`. It saturates at UINT64_MAX. */
static inline uint64_t round_up(uint64_t number, uint64_t align) {
    uint64_t shortfall =
        (align & (align - 1)) == 0 ? -number & (align - 1) : (align - number % align) % align;
    return saturating_add(number, shortfall);
}

static inline uint64_t divide_up(uint64_t dividend, uint64_t divisor) {
    return dividend / divisor + (dividend % divisor != 0);
}

/* The greatest one. With a 0, it is the other number. */
static inline uint64_t common_divisor(uint64_t left, uint64_t right) {
    while (left != 0 && left != right) {
        uint64_t rest = right % left;
        right = left;
        left = rest;
    }
    return right;
}

/* The least power of two that is no less than `number`, which is at most 2^63. */
static inline uint64_t power_of_two_from(uint64_t number) {
    return number <= 1 ? 1 : UINT64_C(1) << (64 - __builtin_clzll(number - 1));
}

/* Replaces each count by the sum of those up to it, which turns lists' lengths into their ends. */
static inline void sum_counts(uint32_t *counts, size_t length) {
    for (size_t i = 1; i < length; i++) {
        counts[i] += counts[i - 1];
    }
}

#endif
