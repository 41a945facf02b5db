/* Packs from the ground up, always into a valley of the outline of what is placed. It takes about
 * n log n time however many blocks are live together. */
#ifndef SCHEDC_PLAN_PACK_SKYLINE_H
#define SCHEDC_PLAN_PACK_SKYLINE_H

#include "base/sort.h"
#include "plan/pack/instance.h"

/* Each valley gets the earliest block of `order` that fits its width. A block counts as its
 * bounding rectangle and pins are ignored, so with pins the result is only advice on order.
 * Returns the steps spent. */
uint64_t pack_skyline(const Instance *instance, const Keyed *order, Bytes *origins);

#endif
