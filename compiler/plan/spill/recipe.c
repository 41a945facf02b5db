#include "plan/spill/recipe.h"

enum { VALUE_LIMIT = 12 };

/* The values rise. A knob with none takes any number below a bound of its own. */
typedef struct {
    uint32_t count, initial;
    float values[VALUE_LIMIT];
} Knob;

static const Knob WEAVE_KNOBS[WEAVE_KNOB_COUNT] = {
    [WEAVE_HEIGHT] = {12, 0, {0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, ALL_LAYERS}},
    [WEAVE_REACH] = {6, 0, {0, 2, 3, 4, 8, 16}},
    [WEAVE_PIECES] = {8, 0, {1, 2, 3, 4, 6, 8, 12, 16}},
    [WEAVE_QUARTERS] = {11, 0, {4, 5, 6, 7, 8, 12, 16, 24, 32, 64, ALL_QUARTERS}},
    [WEAVE_STAGGERS] = {2, 0, {0, 1}},
    [WEAVE_RADIUS] = {8, 0, {0, 1, 2, 4, 8, 16, 32, 64}},
    [WEAVE_FLIPS] = {2, 0, {0, 1}},
    [WEAVE_ZIGZAGS] = {2, 0, {0, 1}},
    [WEAVE_SEED] = {0, 0, {0}},
};

static const Knob POLICY_KNOBS[POLICY_KNOB_COUNT] = {
    [POLICY_REVERSES] = {2, 0, {0, 1}},
    [POLICY_FORECASTS] = {2, 1, {0, 1}},
    [POLICY_RESERVED_POOL] = {0, 0, {0}},
    [POLICY_RESERVE] = {8, 0, {0, 1.0F / 64, 1.0F / 32, 0.0625F, 0.09375F, 0.125F, 0.1875F, 0.25F}},
    [POLICY_AGE] = {6, 0, {0, 0.1F, 0.5F, 0.9F, 1.5F, 4}},
    [POLICY_CYCLE_PRICE] = {3, 0, {0, 0.25F, 4}},
    [POLICY_SMALL_SHARE] = {6, 3, {0, 0.01F, 0.03F, 0.06F, 0.12F, 0.24F}},
    [POLICY_STALL] = {5, 2, {0, 0.1F, 1, 4, 32}},
    [POLICY_HASTE] = {5, 2, {0, 0.01F, 0.1F, 1, 4}},
    [POLICY_THRIFT] = {4, 1, {0, 0.05F, 0.5F, 2}},
    [POLICY_SIDE] = {5, 2, {0, 0.05F, 0.25F, 1, 4}},
    [POLICY_GRID] = {4, 2, {0, 0.25F, 1, 16}},
    [POLICY_LIFETIME] = {4, 0, {0, 0.25F, 1, 4}},
    [POLICY_FIT] = {4, 1, {0, 0.25F, 1, 4}},
};

Recipe plain_recipe(void) {
    Recipe recipe = {.order = {.pull = PULL_LISTED, .push = PUSH_NONE}};
    for (int knob = 0; knob < WEAVE_KNOB_COUNT; knob++) {
        for (int grain = 0; grain < GRAIN_COUNT; grain++) {
            recipe.order.weaves[grain][knob] =
                (uint32_t)WEAVE_KNOBS[knob].values[WEAVE_KNOBS[knob].initial];
        }
    }
    for (int knob = 0; knob < POLICY_KNOB_COUNT; knob++) {
        recipe.policy[knob] = POLICY_KNOBS[knob].values[POLICY_KNOBS[knob].initial];
    }
    return recipe;
}

static float other_value(const Knob *knob, float value, Random *random) {
    uint32_t at = 0;
    while (at + 1 < knob->count && knob->values[at] < value) {
        at++;
    }
    if (random_below(random, 3) == 0) {
        return knob->values[(at + 1 + random_below(random, knob->count - 1)) % knob->count];
    }
    bool rises = at == 0 || (at + 1 < knob->count && random_below(random, 2) == 0);
    return knob->values[rises ? at + 1 : at - 1];
}

void vary_order(Recipe *recipe, const Problem *problem, Random *random) {
    OrderRecipe *order = &recipe->order;
    if (random_below(random, 6) == 0) {
        order->pull = (Pull)random_below(random, pull_count(problem));
        order->from_edge = random_below(random, 2);
        order->push = (Push)random_below(random, PUSH_COUNT);
        return;
    }
    uint32_t grain = random_below(random, GRAIN_COUNT);
    if (order->weaves[grain][WEAVE_HEIGHT] == 0) {
        grain = random_below(random, GRAIN_COUNT);
    }
    uint32_t *weave = order->weaves[grain], knob = random_below(random, WEAVE_KNOB_COUNT);
    if (knob == WEAVE_SEED) {
        weave[knob] =
            weave[knob] && random_below(random, 4) == 0 ? 0 : (uint32_t)random_next(random);
    } else {
        weave[knob] = (uint32_t)other_value(&WEAVE_KNOBS[knob], (float)weave[knob], random);
    }
    if (knob != WEAVE_HEIGHT && weave[WEAVE_HEIGHT] == 0) {
        weave[WEAVE_HEIGHT] = 1;
    }
}

void vary_policy(Recipe *recipe, const Problem *problem, Random *random) {
    uint32_t knob =
        problem->options->order_only ? POLICY_REVERSES : random_below(random, POLICY_KNOB_COUNT);
    if (knob == POLICY_RESERVED_POOL) {
        recipe->policy[knob] = (float)random_below(random, problem->graph->pools.count);
        knob = POLICY_RESERVE;
    }
    recipe->policy[knob] = other_value(&POLICY_KNOBS[knob], recipe->policy[knob], random);
}

Weave recipe_weave(const Recipe *recipe, Grain grain) {
    const uint32_t *knobs = recipe->order.weaves[grain];
    return (Weave){.grouping = {.reach = (float)knobs[WEAVE_REACH] / 4,
                                .height = knobs[WEAVE_HEIGHT],
                                .flips = knobs[WEAVE_FLIPS],
                                .zigzags = knobs[WEAVE_ZIGZAGS],
                                .seed = knobs[WEAVE_SEED]},
                   .pieces = knobs[WEAVE_PIECES],
                   .quarters = knobs[WEAVE_QUARTERS],
                   .staggers = knobs[WEAVE_STAGGERS],
                   .radius = knobs[WEAVE_RADIUS]};
}

Policy recipe_policy(const Recipe *recipe) {
    const float *knobs = recipe->policy;
    return (Policy){.reverses = knobs[POLICY_REVERSES] != 0,
                    .forecasts = knobs[POLICY_FORECASTS] != 0,
                    .reserved_pool = (PoolId)knobs[POLICY_RESERVED_POOL],
                    .reserve = knobs[POLICY_RESERVE],
                    .age = knobs[POLICY_AGE],
                    .cycle_price = knobs[POLICY_CYCLE_PRICE],
                    .small_share = knobs[POLICY_SMALL_SHARE],
                    .stall = knobs[POLICY_STALL],
                    .haste = knobs[POLICY_HASTE],
                    .thrift = knobs[POLICY_THRIFT],
                    .side = knobs[POLICY_SIDE],
                    .grid = knobs[POLICY_GRID],
                    .lifetime = knobs[POLICY_LIFETIME],
                    .fit = knobs[POLICY_FIT]};
}
