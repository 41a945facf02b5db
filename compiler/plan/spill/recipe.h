/* A recipe sets each knob of the constructions and of the Policy to one of a few values. */
#ifndef SCHEDC_PLAN_SPILL_RECIPE_H
#define SCHEDC_PLAN_SPILL_RECIPE_H

#include "base/random.h"
#include "plan/spill/draft.h"
#include "plan/spill/orders.h"

typedef enum {
    WEAVE_HEIGHT, /* 0 leaves the weave out */
    WEAVE_REACH,  /* in quarters */
    WEAVE_PIECES,
    WEAVE_QUARTERS,
    WEAVE_STAGGERS,
    WEAVE_RADIUS,
    WEAVE_FLIPS,
    WEAVE_ZIGZAGS,
    WEAVE_SEED,
    WEAVE_KNOB_COUNT
} WeaveKnob;

typedef enum {
    POLICY_REVERSES,
    POLICY_FORECASTS,
    POLICY_RESERVED_POOL,
    POLICY_RESERVE,
    POLICY_AGE,
    POLICY_CYCLE_PRICE,
    POLICY_SMALL_SHARE,
    POLICY_STALL,
    POLICY_HASTE,
    POLICY_THRIFT,
    POLICY_SIDE,
    POLICY_GRID,
    POLICY_LIFETIME,
    POLICY_FIT,
    POLICY_KNOB_COUNT
} PolicyKnob;

enum { ALL_QUARTERS = 1 << 24 }; /* a whole band at once */

/* The chains of the walk's order are woven first, then the components of the result. */
typedef struct {
    Pull pull;
    Push push;
    uint32_t from_edge;
    uint32_t weaves[GRAIN_COUNT][WEAVE_KNOB_COUNT];
} OrderRecipe;

typedef struct {
    OrderRecipe order;
    float policy[POLICY_KNOB_COUNT];
} Recipe;

/* The listed order, with a policy that suits most kernels. */
Recipe plain_recipe(void);

/* Each changes one knob, mostly to a neighbouring value. */
void vary_order(Recipe *recipe, const Problem *problem, Random *random);
void vary_policy(Recipe *recipe, const Problem *problem, Random *random);

Weave recipe_weave(const Recipe *recipe, Grain grain);
Policy recipe_policy(const Recipe *recipe);

#endif
