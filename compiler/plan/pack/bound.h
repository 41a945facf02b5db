/* A height that no packing can be below. */
#ifndef SCHEDC_PLAN_PACK_BOUND_H
#define SCHEDC_PLAN_PACK_BOUND_H

#include "plan/pack/instance.h"

/* The most bytes live at once, with the padding that alignment forces below the highest slab. */
Bytes bound_height(const Instance *instance);

#endif
