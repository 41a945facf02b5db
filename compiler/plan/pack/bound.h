/* A height that no packing can be below. */
#ifndef SCHEDC_PLAN_PACK_BOUND_H
#define SCHEDC_PLAN_PACK_BOUND_H

#include "plan/pack/instance.h"

typedef struct {
    Bytes height;
    Bytes *loads; /* by section: the bytes that are live */
} PackBound;

/* The most bytes live at once, with the padding that alignment forces below the highest slab. */
PackBound bound_height(Region *region, const Instance *instance);

#endif
