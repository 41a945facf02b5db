/* The dead ends that a branching search has met, so that it does not explore one twice. */
#ifndef SCHEDC_PLAN_SEQUENCE_MEMO_H
#define SCHEDC_PLAN_SEQUENCE_MEMO_H

#include "base/arith.h"
#include "base/random.h"
#include "base/region.h"

/* A 128-bit hash of a set of facts: wide enough for a proof to rest on. */
typedef struct {
    uint64_t low, high;
} Fingerprint;

/* Adds a fact to the set, or takes it out again. */
static inline Fingerprint toggle_fact(Fingerprint print, uint64_t subject, uint64_t value) {
    print.low ^= mix_bits(mix_bits(2 * subject + 1) + value);
    print.high ^= mix_bits(mix_bits(2 * subject + 2) ^ value);
    return print;
}

typedef struct {
    Fingerprint state;
    Cycles margin; /* UNLIMITED less the earliest time from which it failed; 0 when unused */
} DeadEnd;

/* A newer entry replaces the one in its slot. */
typedef struct {
    DeadEnd *slots;
    uint64_t mask;
} Memo;

static inline Memo memo_new(Region *region, uint64_t steps) {
    enum { STEPS_PER_SLOT = 16, MOST_SLOTS = 1 << 20 };
    uint64_t size = power_of_two_from(min_u64(divide_up(steps, STEPS_PER_SLOT), MOST_SLOTS));
    return (Memo){NEW_ARRAY(region, DeadEnd, size), size - 1};
}

static inline void memo_add(Memo *memo, Fingerprint state, Cycles time) {
    memo->slots[state.low & memo->mask] = (DeadEnd){state, UNLIMITED - time};
}

/* True when the state has failed from this time or an earlier one. */
static inline bool memo_rules_out(const Memo *memo, Fingerprint state, Cycles time) {
    const DeadEnd *slot = &memo->slots[state.low & memo->mask];
    return slot->state.low == state.low && slot->state.high == state.high &&
           slot->margin >= UNLIMITED - time;
}

#endif
