/* A row of heights that can be raised over a range and asked for a range's highest, each in
 * logarithmic time. It tracks live bytes along an order. */
#ifndef SCHEDC_PLAN_PLACE_SKYLINE_H
#define SCHEDC_PLAN_PLACE_SKYLINE_H

#include "base/region.h"

/* Of the steps from each height to the next, under one node of a binary tree. */
typedef struct {
    int64_t sum, highest_prefix;
} SkylineNode;

typedef struct {
    SkylineNode *nodes;
    uint32_t leaf_count;
} Skyline;

/* With NULL for `heights`, they are all 0. */
Skyline skyline_new(Region *region, const Bytes *heights, uint32_t count);

/* Ranges run from `lower` up to, but not including, `upper`. An empty one has a height of 0. */
void skyline_raise(Skyline *skyline, uint32_t lower, uint32_t upper, int64_t amount);
int64_t skyline_highest(const Skyline *skyline, uint32_t lower, uint32_t upper);

#endif
