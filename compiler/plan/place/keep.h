/* Places groups around the addresses that most of them already have. */
#ifndef SCHEDC_PLAN_PLACE_KEEP_H
#define SCHEDC_PLAN_PLACE_KEEP_H

#include "plan/place/place.h"

typedef struct {
    const Address *origins; /* by group; `pool` is NO_ID for one that has none */
    uint32_t reach;  /* groups that live only this near to one that has to move may move too */
    uint32_t margin; /* one that moves avoids those that are live this many places away */
} Keeping;

/* A group loses its address if that is past the capacity or collides with another's. */
Layout place_keeping(Region *region, const PlaceRequest *request, Keeping keeping);

#endif
