/* A Draft is what the spill search varies: an order of the leads, and the rules and hints from
 * which a Window works out spills, addresses and times. */
#ifndef SCHEDC_PLAN_SPILL_DRAFT_H
#define SCHEDC_PLAN_SPILL_DRAFT_H

#include "plan/spill/leads.h"

/* The rules of thumb behind each choice. No one setting suits all kernels. */
typedef struct {
    bool forecasts;
    bool reverses;        /* feeders run from the last operand to the first */
    PoolId reserved_pool; /* the forecast leaves this share of it free, for loads to run ahead */
    float reserve;
    float age;           /* a victim's time since its last use, against that until its next */
    float cycle_price;   /* in bytes of traffic, for a cycle of copying */
    float small_share;   /* a tile below this share of its cache goes to the top */
    float stall, haste;  /* weights of an address: making a lead wait, and making a feeder wait */
    float thrift;        /* taking bytes that were vacated sooner than was needed */
    float side, grid;    /* lying far from its end of the cache, and off a multiple of its size */
    float lifetime, fit; /* outliving its neighbour, and breaking into a large hole */
} Policy;

typedef enum { STAY_AS_FORECAST, STAY_LONGER, STAY_NO_LONGER } StayHint;

/* Overrides the policy at one use. */
typedef struct {
    uint8_t place; /* not 0: if the tile is placed here, near this point of 1 to 255 in its cache */
    uint8_t stay;  /* StayHint, for the time until its next use */
} Hint;

typedef struct {
    LeadId *order; /* of the fine leads */
    Hint *hints;   /* by use */
    Policy policy;
} Draft;

Draft draft_new(Region *region, const Leads *leads);
void draft_copy(Draft *to, const Draft *from, const Leads *leads);

#endif
