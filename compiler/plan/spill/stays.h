/* Follows each tile through the actions of a run, and packs the stays that the search gave no
 * address: those in pools that are no caches. */
#ifndef SCHEDC_PLAN_SPILL_STAYS_H
#define SCHEDC_PLAN_SPILL_STAYS_H

#include "plan/spill/action.h"
#include "plan/spill/problem.h"

/* A tile's time at one address. */
typedef struct {
    TileId tile;
    Address address; /* the offset is UNLIMITED until it is packed */
    StepId first, last;
    bool from_start, to_end;
    Cycles end; /* of the last step that touches it to end */
} TileStay;

typedef struct {
    VEC(TileStay) stays; /* each tile's first has the tile's id */
    VEC(Action) steps;   /* the actions that become steps */

    /* Each spill's stay in its cache and in the far pool, by step. */
    uint32_t *near_stays, *far_stays;
    uint32_t *slot_stays; /* like `Flow.slots` */
} Itinerary;

/* Finds every stay, and packs those outside the caches. False after an error. */
bool find_stays(Region *region, const Problem *problem, const ActionVec *actions,
                Itinerary *itinerary, Diag *diag);

#endif
