/* A packing problem in the form that the searches work on.
 *
 * Time is cut into sections, one for each largest set of pieces that are live together, so two
 * pieces meet in time exactly when they share a section. Blocks are sorted by lifetime and size,
 * which makes heights independent of the order of the caller's items. */
#ifndef SCHEDC_PLAN_PACK_INSTANCE_H
#define SCHEDC_PLAN_PACK_INSTANCE_H

#include "base/arith.h"
#include "plan/pack/pack.h"

/* A piece that takes room, over the sections from `first` to before `end`. */
typedef struct {
    uint32_t first, end;
    Bytes offset, size;
} Slab;

/* An item with at least one slab. */
typedef struct {
    uint32_t first, end; /* sections, over all its slabs */
    uint32_t first_slab, slab_count;
    Bytes extent; /* from its origin to the end of its highest piece */
    Bytes align;
    Bytes pin;
    uint32_t item;
    bool pinned;
} Block;

typedef struct {
    Block *blocks;
    Slab *slabs;
    uint32_t block_count, slab_count, section_count;
    uint32_t pinned_count;
    uint32_t shaped_count; /* free blocks that are not one rectangle */
    Bytes grain;           /* every slab of a free block starts at a multiple of this */
    Bytes least_height;    /* the end of the highest pin or the tallest item */
} Instance;

Instance instance_from(Region *region, const PackProblem *problem);

static inline const Slab *slabs_of(const Instance *instance, const Block *block) {
    return &instance->slabs[block->first_slab];
}

static inline bool is_rectangle(const Instance *instance, const Block *block) {
    return block->slab_count == 1 && slabs_of(instance, block)->size == block->extent;
}

static inline Bytes top_of(const Instance *instance, const Bytes *origins, uint32_t id) {
    return saturating_add(origins[id], instance->blocks[id].extent);
}

/* The end of the highest block. */
Bytes height_of(const Instance *instance, const Bytes *origins);

/* Of a block, in sections. */
uint32_t mean_life(const Instance *instance);

#endif
