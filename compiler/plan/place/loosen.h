/* Moves groups, within the pools' sizes, to addresses whose reuse adds fewer edges.
 *
 * A layout may give the same bytes to two values that the schedule keeps apart in time but the
 * graph does not. The edge that this adds costs nothing as planned, and does when costs vary. */
#ifndef SCHEDC_PLAN_PLACE_LOOSEN_H
#define SCHEDC_PLAN_PLACE_LOOSEN_H

#include "plan/order/ancestry.h"
#include "plan/place/place.h"

/* False, with the layout unchanged, if it finds nothing better. The request has the lifetimes and
 * overwrites that the layout was made with. */
bool loosen(Region *region, const PlaceRequest *request, const Ancestry *ancestry, Layout *layout);

#endif
