/* What a run of a draft does, in order. All but ACTION_PLACE become a Plan's steps. */
#ifndef SCHEDC_PLAN_SPILL_ACTION_H
#define SCHEDC_PLAN_SPILL_ACTION_H

#include "model/plan.h"

typedef enum {
    ACTION_PLACE, /* a new tile gets its address */
    ACTION_CALL,
    ACTION_SPILL_OUT,
    ACTION_DROP,
    ACTION_SPILL_IN,
    ACTION_RELOAD,
} ActionKind;

typedef struct {
    ActionKind kind;
    uint32_t subject; /* a call's node, or a tile */
    uint32_t part;
    LaneId lane;
    Bytes offset;
    Cycles start, end;
} Action;

typedef VEC(Action) ActionVec;

#endif
