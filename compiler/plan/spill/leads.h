/* The search orders only the leads. The other nodes are feeders, which run just before the first
 * lead that needs them. Coarse leads, from which orders are built, leave out both sources, which
 * wait for nothing, and stages, which pass one operand on. Among fine leads, stages can move. */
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

    NodeId *served; /* for a stage among fine leads, its coarse lead's node; else its own */

    LeadId *of_node; /* NO_ID for a feeder */

    /* By tile. */
    Lists touchers;
    LeadId *maker; /* the first lead to write it, loads that leads share aside; or NO_ID */
} Leads;

/* With `keep_order` or `dues`, every node is a lead. */
Leads *coarse_leads(Region *region, const Problem *problem);
Leads *fine_leads(Region *region, const Leads *coarse);

static inline NodeId lead_node(const Leads *leads, LeadId lead) {
    return leads->nodes[0].items[leads->nodes[0].first[lead + 1] - 1];
}

enum { CACHE_WEIGHT = 1 << 20 };

/* How much of its cache a tile takes. In an order alone, bytes count alike in all of them. */
static inline int64_t tile_weight(const Problem *problem, TileId id) {
    const Tile *tile = &problem->tiles.items[id];
    const PoolRole *role = &problem->pools[tile->pool];
    double share = (double)tile->size / (double)(role->capacity + 1);
    if (problem->options->order_only) {
        share = role->is_single ? 4 : (double)tile->size / (double)(problem->largest_cache + 1);
    }
    return 1 + (int64_t)(share * CACHE_WEIGHT);
}

#endif
