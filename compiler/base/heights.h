/* A row of heights that can be raised over a range and asked for a range's highest, each in
 * logarithmic time. It tracks live bytes along an order. */
#ifndef SCHEDC_BASE_HEIGHTS_H
#define SCHEDC_BASE_HEIGHTS_H

#include "base/region.h"

/* Of the steps from each height to the next, under one node of a binary tree. */
typedef struct {
    int64_t sum, highest_prefix;
} HeightsNode;

typedef struct {
    HeightsNode *nodes;
    uint32_t leaf_count;
} Heights;

/* With NULL for `first`, they are all 0. */
Heights heights_new(Region *region, const Bytes *first, uint32_t count);

/* Ranges run from `lower` up to, but not including, `upper`. An empty one has a height of 0. */
void heights_raise(Heights *heights, uint32_t lower, uint32_t upper, int64_t amount);
int64_t heights_highest(const Heights *heights, uint32_t lower, uint32_t upper);

#endif
