/* The bytes that a site touches, as strides of its loops plus a rest that is not linear. */
#ifndef SCHEDC_TVM_PATTERN_H
#define SCHEDC_TVM_PATTERN_H

#include "tvm/walk.h"

enum { PATTERN_PIECE_LIMIT = 16 };

typedef struct {
    int64_t factor;
    const Formula *formula;
} Piece;

typedef struct {
    const Site *site;
    int64_t base;
    int64_t strides[LOOP_DEPTH_LIMIT];
    Range counters[LOOP_DEPTH_LIMIT];
    Piece pieces[PATTERN_PIECE_LIMIT];
    uint32_t piece_count;
    LoopSet tangled; /* the loops in a piece or a condition, which must be tried value by value */
} Pattern;

Pattern pattern_of(const Site *site);

/* The first to the last byte, while the counters are in their ranges. */
Range pattern_bytes(const Pattern *pattern);

/* Whether the site's conditions hold there: always, never or sometimes. */
Range pattern_truth(const Pattern *pattern);

typedef struct {
    int64_t stride, count;
} Dimension;

/* Runs of `run` bytes, at `start` plus a multiple of each dimension's stride. */
typedef struct {
    int64_t start, run;
    Dimension dimensions[LOOP_DEPTH_LIMIT]; /* by rising stride; those that touch are merged */
    uint32_t dimension_count;
} Lattice;

/* What these loops sweep, from `base`, with the others' counters and the pieces taken as 0. */
Lattice pattern_lattice(const Pattern *pattern, LoopSet loops);

#endif
