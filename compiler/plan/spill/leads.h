/* The search orders only the leads. The other nodes are feeders, which load or stage operands and
 * run just before the first lead that needs them. */
#ifndef SCHEDC_PLAN_SPILL_LEADS_H
#define SCHEDC_PLAN_SPILL_LEADS_H

#include "plan/spill/problem.h"

typedef uint32_t LeadId;

typedef struct {
    const Problem *problem;
    uint32_t count; /* numbered in listed order */

    /* By lead. */
    Lists nodes[2]; /* its feeders, then itself: by operand, and with the operands reversed */
    Lists before, after;
    Lists tiles; /* those that another lead touches too */

    /* By tile. */
    Lists touchers;
    LeadId *maker; /* the first lead to write it, loads that leads share aside; or NO_ID */
} Leads;

/* With `keep_order`, every node is a lead. */
Leads *leads_new(Region *region, const Problem *problem);

static inline NodeId lead_node(const Leads *leads, LeadId lead) {
    return leads->nodes[0].items[leads->nodes[0].first[lead + 1] - 1];
}

enum { CACHE_WEIGHT = 1 << 20 };

/* How much of its cache a tile takes. */
static inline int64_t tile_weight(const Problem *problem, TileId id) {
    const Tile *tile = &problem->tiles.items[id];
    const PoolRole *role = &problem->pools[tile->pool];
    double share = (double)tile->size / (double)(role->capacity + 1);
    return 1 +
           (int64_t)((problem->options->order_only && role->is_single ? 4 : share) * CACHE_WEIGHT);
}

#endif
