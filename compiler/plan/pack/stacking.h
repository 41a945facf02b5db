/* A packing of rectangles held as an order alone: which block lies on which, in each section.
 * Blocks slide as far down as that order lets them, so the height is that of the tallest chain of
 * blocks, and moving one block within the order shifts only the chains that pass through it. */
#ifndef SCHEDC_PLAN_PACK_STACKING_H
#define SCHEDC_PLAN_PACK_STACKING_H

#include "base/sort.h"
#include "plan/pack/instance.h"

typedef enum { BELOW, ABOVE } Side;

static inline Side opposite(Side side) {
    return side == BELOW ? ABOVE : BELOW;
}

typedef struct {
    uint32_t first, end;
    uint32_t *next[2]; /* by side, then by section from `first`: the block that it touches */
    Bytes size;        /* padded to the grain */
    bool queued[2];
} Stacked;

typedef struct {
    Region *region;
    Stacked *blocks;
    uint32_t count; /* as a block's id, this stands for the ground and the sky */
    uint32_t section_count;
    Bytes *reach[2]; /* by side, then block: the tallest chain from that side up to and with it */
    Bytes mark;
    uint32_t marked_count; /* blocks whose top is at `mark` or higher */
    Heap queues[2];        /* by side: the blocks whose reach may have changed */
    uint64_t work;
} Stacking;

/* False for pins, shapes, mixed alignments, or lifetimes that are too long in all. */
bool stacking_applies(const Instance *instance);

Stacking stacking_new(Region *region, const Instance *instance);

/* Takes the order from a valid packing. */
void stacking_load(Stacking *stacking, const Bytes *origins);

/* Sets `mark` to the present height. */
void stacking_mark_height(Stacking *stacking);

/* Puts the block above those of its neighbours whose top is at most `level`, and below the rest. */
void stacking_move(Stacking *stacking, uint32_t id, Bytes level);

static inline Bytes tallest_chain_through(const Stacking *stacking, uint32_t id) {
    return stacking->reach[BELOW][id] + stacking->reach[ABOVE][id] - stacking->blocks[id].size;
}

#endif
