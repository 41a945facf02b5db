/* From the events of a run to a Plan. */
#ifndef SCHEDC_PLAN_SPILL_STAYS_H
#define SCHEDC_PLAN_SPILL_STAYS_H

#include "plan/spill/window.h"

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
    VEC(Event) steps;    /* the events that become steps */

    /* Each spill's stay in its cache and in the far pool, by step. */
    uint32_t *near_stays, *far_stays;
    uint32_t *slot_stays; /* like `Flow.slots` */
} Itinerary;

/* Finds every stay, and packs those outside the caches. False after an error. */
bool find_stays(Region *region, const Problem *problem, const EventVec *events,
                Itinerary *itinerary, Diag *diag);

/* The plan still needs its bounds and plan_finish. */
Plan *write_spill_plan(const Problem *problem, const Itinerary *itinerary);

#endif
