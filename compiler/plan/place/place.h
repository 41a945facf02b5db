/* The place pass: lifetimes in, a pool and an address for each group out. */
#ifndef SCHEDC_PLAN_PLACE_PLACE_H
#define SCHEDC_PLAN_PLACE_PLACE_H

#include "base/lists.h"
#include "plan/place/bundle.h"

typedef struct {
    const Flow *flow;
    const Lifetimes *lifetimes;
    OverwriteVec overwrites; /* those that may be taken */
    const Bytes *capacities; /* by pool; UNLIMITED where there is none */
    bool packs_freely;       /* the packer is not told of them, so they do not steer its search */
    bool is_hurried;         /* make few tries at sharing the groups among the pools */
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

/* By pool: the bundles whose entry in `origins` names it, and that have pieces. */
Lists bundles_by_pool(Region *region, const Flow *flow, const Bundles *bundles,
                      const Address *origins);

/* Packs each bundle into the pool that its entry in `origins` names, and sets its offset. The
 * results are by pool. */
const PackResult *pack_pools(Region *region, const PlaceRequest *request, const Bundles *bundles,
                             Address *origins);

typedef struct {
    Bytes bytes;
    uint32_t place; /* the first at which so many are live */
} Peak;

Peak find_peak(const Bundles *bundles, Lists by_pool, PoolId pool);

#endif
