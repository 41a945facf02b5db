/* Two searches over the order in which first fit takes the blocks. Unlike the exact search, they
 * lose nothing on large problems, shaped blocks or mixed alignments. */
#ifndef SCHEDC_PLAN_PACK_REORDER_H
#define SCHEDC_PLAN_PACK_REORDER_H

#include "plan/pack/greedy.h"

/* Start with `(Reorder){.greedy = greedy}`. */
typedef struct {
    Greedy *greedy;
    Bytes *walk;       /* the origins that the next flip starts from */
    Bytes walk_source; /* the height of the best packing that the walk set out from */
    uint64_t *weights; /* by block: the heaviest goes first */
} Reorder;

/* Turns a packing upside down and lets the blocks fall, the lowest first, into any gap. */
void reorder_flip(Reorder *reorder);

/* Packs by weight, then adds weight to the blocks that ended too high. */
void reorder_promote(Reorder *reorder);

#endif
