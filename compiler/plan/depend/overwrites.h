/* The `in_place` pairs that a schedule can make use of, in terms of a Flow's values. */
#ifndef SCHEDC_PLAN_DEPEND_OVERWRITES_H
#define SCHEDC_PLAN_DEPEND_OVERWRITES_H

#include "model/flow.h"

/* An op may write over the values `read`, provided that all their other users have ended. */
typedef struct {
    OpId op;
    Slot read_slot, written_slot;
    IdVec read, written; /* ValueId; neither is empty */
    bool usable; /* false: the format allows it, but pins, pools or padding are in the way */
} Overwrite;

typedef VEC(Overwrite) OverwriteVec;

/* By rising op. Within an op, no value occurs twice. */
OverwriteVec find_overwrites(Region *region, const Flow *flow);

#endif
