/* Bundles: the rigid things that get a pool and an address. A bundle is one group, or several that
 * `in_place` has tied together. */
#ifndef SCHEDC_PLAN_PLACE_BUNDLE_H
#define SCHEDC_PLAN_PLACE_BUNDLE_H

#include "plan/depend/overwrites.h"
#include "plan/pack/pack.h"
#include "plan/place/lifetimes.h"

typedef uint32_t BundleId;

typedef struct {
    PackItem item; /* its pieces are in `Bundles.pieces`; `align` leaves the pool's out */
    IdVec pools;   /* best first */
} Bundle;

typedef struct {
    VEC(Bundle) bundles;
    VEC(PackPiece) pieces;
    IdVec values;        /* by piece */
    BundleId *bundle_of; /* by group */
    Bytes *shift;        /* by group: from the bundle's origin to its own */
    uint32_t length;     /* of the lifetimes */
} Bundles;

/* Takes each of the overwrites that the lifetimes and the groups' shapes allow. */
Bundles bundle_groups(Region *region, const Flow *flow, const Lifetimes *lifetimes,
                      OverwriteVec overwrites);

Bytes bundle_largest_piece(const Bundles *bundles, BundleId bundle);

#endif
