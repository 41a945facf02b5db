/* The place pass: lifetimes in, a pool and an address for each group out. */
#ifndef SCHEDC_PLAN_PLACE_PLACE_H
#define SCHEDC_PLAN_PLACE_PLACE_H

#include "plan/place/bundle.h"

typedef struct {
    const Flow *flow;
    const Lifetimes *lifetimes;
    OverwriteVec overwrites; /* those that may be taken */
    const Bytes *capacities; /* by pool; UNLIMITED where there is none */
    bool packs_freely;       /* the packer is not told of them, so they do not steer its search */
    uint64_t budget;         /* the packer's steps, for each pool */
} PlaceRequest;

typedef struct {
    Bytes size, align;
    Bytes peak;        /* the most bytes live at once */
    Bytes lower_bound; /* of `size`, for these lifetimes only */
} PoolLayout;

typedef struct {
    Address *origins; /* by group */
    PoolLayout *pools;
    Bytes size;    /* of all pools together */
    Bytes excess;  /* over their capacities, likewise */
    Bytes demoted; /* bytes kept out of a pool, for each pool that they would rather be in */
    uint64_t steps;
} Layout;

Layout place(Region *region, const PlaceRequest *request);

/* The layout in which each bundle has the given address. */
Layout layout_of_bundles(Region *region, const PlaceRequest *request, const Bundles *bundles,
                         const Address *origins);

/* The other way round. The layout was made with these bundles. */
Address *bundle_origins(Region *region, const Flow *flow, const Bundles *bundles,
                        const Layout *layout);

/* Packs the bundles whose entry in `origins` names the pool, and sets their offsets. */
PackResult pack_pool(Region *region, const PlaceRequest *request, const Bundles *bundles,
                     PoolId pool, Address *origins);

typedef struct {
    Bytes bytes;
    uint32_t place; /* the first at which so many are live */
} Peak;

/* Of the bundles whose entry in `origins` names the pool. */
Peak find_peak(const Bundles *bundles, const Address *origins, PoolId pool);

#endif
