/* Chooses a tile's address in its cache, by the draft's Policy and hints. */
#ifndef SCHEDC_PLAN_SPILL_SPOTS_H
#define SCHEDC_PLAN_SPILL_SPOTS_H

#include "plan/spill/window.h"

typedef struct {
    const Tile *tile;
    uint32_t now, until;
    Cycles ready;  /* when it could be filled, if there were room */
    Cycles needed; /* from when a wait delays the lead; no earlier than `ready` */
    Cycles scale;  /* a wait that matters */
    uint8_t place; /* as in Hint */
    bool is_tight; /* the lowest address will do, at any price, so that other operands fit too */
} Wish;

typedef struct {
    Bytes offset;
    uint32_t segment; /* that holds its first byte; NO_ID when there is no such place */
} Spot;

/* The free place that delays the tile least and breaks up the free bytes least. */
Spot choose_free_spot(Window *window, const Wish *wish);

/* The place whose tiles cost least to spill. It never covers an operand of the current node. */
Spot choose_spot_to_clear(Window *window, const Wish *wish);

#endif
