/* Tries recipes on the whole graph: first a grid of the knobs that only pay together, then a climb
 * from the best few. */
#include <string.h>

#include "plan/spill/recipe.h"
#include "plan/spill/seeker.h"

enum { FINALISTS = 16, TASTES_PER_CLIMBER = 400, PATIENCE = 160, SEEN_SIZE = 1 << 12 };

typedef struct {
    Recipe recipe;
    Cost cost;
} Dish;

typedef struct {
    uint64_t hash;
    Cost cost;
} Seen;

struct Cookbook {
    Seeker *seeker;
    const Leads *coarse;
    const LeadId *walks[PULL_COUNT][2][PUSH_COUNT]; /* NULL until wanted */
    const uint32_t *labels[GRAIN_COUNT];
    Draft draft;
    LeadId *order;       /* of the coarse leads */
    OrderRecipe drafted; /* of `order` */
    bool has_draft;
    uint64_t order_hash, step_limit;
    Seen seen[SEEN_SIZE];      /* many recipes give the same draft */
    Dish finalists[FINALISTS]; /* the best first */
};

Cookbook *cookbook_new(Seeker *seeker, const Leads *coarse) {
    Cookbook *cookbook = NEW(seeker->region, Cookbook);
    cookbook->seeker = seeker;
    cookbook->coarse = coarse;
    cookbook->order = NEW_ARRAY(seeker->region, LeadId, coarse->count);
    cookbook->draft = draft_new(seeker->region, seeker->leads);
    for (int grain = 0; grain < GRAIN_COUNT; grain++) {
        cookbook->labels[grain] = label_strands(seeker->region, coarse, (Grain)grain);
    }
    for (int i = 0; i < FINALISTS; i++) {
        cookbook->finalists[i] = (Dish){plain_recipe(), COST_REJECTED};
    }
    return cookbook;
}

static const LeadId *walk_of(Cookbook *cookbook, Region *scratch, const OrderRecipe *recipe) {
    Seeker *seeker = cookbook->seeker;
    const LeadId **walk = &cookbook->walks[recipe->pull][recipe->from_edge][recipe->push];
    if (!*walk) {
        const LeadId *order =
            walk_leads(scratch, cookbook->coarse, recipe->pull, recipe->from_edge, recipe->push);
        *walk = COPY_ARRAY(seeker->region, order, cookbook->coarse->count);
        seeker->window->steps += 2 * (uint64_t)cookbook->coarse->count;
    }
    return *walk;
}

static void draft_order(Cookbook *cookbook, const Recipe *recipe) {
    const Leads *leads = cookbook->coarse;
    if (cookbook->has_draft &&
        memcmp(&cookbook->drafted, &recipe->order, sizeof(OrderRecipe)) == 0) {
        return;
    }
    Region *scratch = region_new();
    const LeadId *order = walk_of(cookbook, scratch, &recipe->order);
    for (int grain = 0; grain < GRAIN_COUNT; grain++) {
        Weave weave = recipe_weave(recipe, (Grain)grain);
        if (weave.grouping.height > 0) {
            Strands strands =
                cut_strands(scratch, leads, cookbook->labels[grain], order, weave.pieces);
            order = weave_leads(scratch, leads, &strands, &weave);
            cookbook->seeker->window->steps +=
                64 + leads->count + leads->tiles.first[leads->count] / 4 +
                (weave.grouping.reach > 0 ? 6 * (uint64_t)strands.count : 0);
        }
    }
    cookbook->order_hash = 0;
    for (uint32_t place = 0; place < leads->count; place++) {
        cookbook->order[place] = order[place];
        cookbook->order_hash = mix_bits(cookbook->order_hash + order[place] + 1);
    }
    cookbook->drafted = recipe->order;
    cookbook->has_draft = true;
    region_free(scratch);
}

static void make_draft(Cookbook *cookbook, const Recipe *recipe) {
    const Leads *coarse = cookbook->coarse, *fine = cookbook->seeker->leads;
    Draft *draft = &cookbook->draft;
    draft_order(cookbook, recipe);
    draft->policy = recipe_policy(recipe);
    for (uint32_t place = 0, count = 0; place < coarse->count; place++) {
        FOR_EACH_IN(node, coarse->nodes[draft->policy.reverses], cookbook->order[place]) {
            if (fine->of_node[*node] != NO_ID) {
                draft->order[count++] = fine->of_node[*node];
            }
        }
    }
}

/* COST_REJECTED if its traffic is sure to pass `most_bytes`. */
static Cost taste(Cookbook *cookbook, const Recipe *recipe, Bytes most_bytes) {
    Seeker *seeker = cookbook->seeker;
    draft_order(cookbook, recipe);
    uint64_t hash = cookbook->order_hash;
    for (int knob = 0; knob < POLICY_KNOB_COUNT; knob++) {
        hash = mix_bits(hash + (uint64_t)(recipe->policy[knob] * 1024) + 1);
    }
    Seen *seen = &cookbook->seen[hash % SEEN_SIZE];
    seeker->window->steps += 16;
    if (seen->hash == hash) {
        return seen->cost;
    }
    make_draft(cookbook, recipe);
    window_rewind(seeker->window, &cookbook->draft, seeker->lane_weights);
    window_extend(seeker->window, seeker->leads->count);
    Cost cost = window_try(seeker->window, most_bytes);
    if (cost_is_better(&seeker->goal, cost, seeker->best_cost)) {
        seeker_offer(seeker, &cookbook->draft, window_settle(seeker->window, seeker->leads->count));
    }
    if (!cost_is_rejected(cost)) {
        *seen = (Seen){hash, cost};
    }
    return cost;
}

static Bytes bytes_to_beat(const Goal *goal, Cost cost) {
    Bytes allowed = goal->objective == OBJECTIVE_TIME ? goal->most_bytes : 0;
    return cost_is_sound(cost) ? max_u64(cost.bytes, allowed) : UNLIMITED;
}

static bool has_steps(const Cookbook *cookbook) {
    return cookbook->seeker->window->steps < cookbook->step_limit &&
           seeker_steps_left(cookbook->seeker) > 0;
}

/* Of recipes that cost the same, the first is kept. */
static void rank_dish(Cookbook *cookbook, Dish dish) {
    const Goal *goal = &cookbook->seeker->goal;
    for (int i = 0; i < FINALISTS; i++) {
        Dish *finalist = &cookbook->finalists[i];
        if (cost_is_better(goal, dish.cost, finalist->cost)) {
            Dish displaced = *finalist;
            *finalist = dish;
            dish = displaced;
        } else if (!cost_is_better(goal, finalist->cost, dish.cost)) {
            return;
        }
    }
}

static void enter(Cookbook *cookbook, const Recipe *recipe) {
    if (has_steps(cookbook) || cookbook->seeker->best_cost.faults > 0) {
        Bytes most =
            bytes_to_beat(&cookbook->seeker->goal, cookbook->finalists[FINALISTS - 1].cost);
        rank_dish(cookbook, (Dish){*recipe, taste(cookbook, recipe, most)});
    }
}

static void enter_chain_weaves(Cookbook *cookbook, Recipe recipe) {
    static const uint32_t HEIGHTS[] = {2, 3, 1, 4};
    uint32_t *weave = recipe.order.weaves[GRAIN_CHAINS];
    for (weave[WEAVE_PIECES] = 1; weave[WEAVE_PIECES] <= 4; weave[WEAVE_PIECES] *= 2) {
        for (size_t i = 0; i < COUNT_OF(HEIGHTS); i++) {
            weave[WEAVE_HEIGHT] = HEIGHTS[i];
            for (weave[WEAVE_QUARTERS] = 4; weave[WEAVE_QUARTERS] <= 8;
                 weave[WEAVE_QUARTERS] += 4) {
                enter(cookbook, &recipe);
            }
        }
    }
}

static void enter_greedy_weaves(Cookbook *cookbook, Recipe recipe) {
    static const uint32_t LAYERS[] = {1, 2, 4, ALL_LAYERS};
    uint32_t *weave = recipe.order.weaves[GRAIN_CHAINS];
    weave[WEAVE_REACH] = 4;
    for (size_t i = 0; i < COUNT_OF(LAYERS); i++) {
        weave[WEAVE_HEIGHT] = LAYERS[i];
        for (weave[WEAVE_FLIPS] = 0; weave[WEAVE_FLIPS] < 2; weave[WEAVE_FLIPS]++) {
            enter(cookbook, &recipe);
        }
    }
}

static void enter_component_weaves(Cookbook *cookbook, Recipe recipe) {
    static const uint32_t WIDTHS[][2] = {{4, 0},   {8, 32}, {ALL_QUARTERS, 32},
                                         {12, 32}, {8, 1},  {ALL_QUARTERS, 1}};
    uint32_t *weave = recipe.order.weaves[GRAIN_COMPONENTS];
    weave[WEAVE_HEIGHT] = 1;
    for (size_t i = 0; i < COUNT_OF(WIDTHS); i++) {
        weave[WEAVE_QUARTERS] = WIDTHS[i][0];
        weave[WEAVE_RADIUS] = WIDTHS[i][1];
        enter(cookbook, &recipe);
    }
}

static void enter_grid(Cookbook *cookbook, Recipe recipe) {
    static const Push PUSHES[] = {PUSH_OPENERS_LAST, PUSH_NONE, PUSH_OPENERS_FIRST, PUSH_LEAST};
    recipe.order = plain_recipe().order;
    enter(cookbook, &recipe);
    if (cookbook->seeker->leads->problem->options->keep_order) {
        return;
    }
    if (pull_count(cookbook->coarse->problem) > PULL_URGENT) {
        recipe.order.pull = PULL_URGENT;
        enter(cookbook, &recipe);
    }
    recipe.order.pull = PULL_DEEPEST;
    recipe.order.from_edge = true;
    enter_chain_weaves(cookbook, recipe);
    enter_greedy_weaves(cookbook, recipe);
    for (size_t i = 0; i < COUNT_OF(PUSHES); i++) {
        recipe.order.push = PUSHES[i];
        enter_component_weaves(cookbook, recipe);
    }
    for (int pull = 0; pull < PULL_LISTED; pull++) {
        for (int push = 0; push < PUSH_COUNT; push++) {
            recipe.order.pull = (Pull)pull;
            recipe.order.push = (Push)push;
            recipe.order.from_edge = push <= PUSH_FREEING || pull > 0;
            enter(cookbook, &recipe);
        }
    }
}

/* Changes that cost nothing are kept too, since knobs that do nothing alone may pay together. */
static Dish climb(Cookbook *cookbook, Dish dish) {
    Seeker *seeker = cookbook->seeker;
    const Problem *problem = seeker->leads->problem;
    uint32_t policy_odds = problem->options->keep_order ? 8 : problem->options->order_only ? 1 : 4;
    for (uint32_t failures = 0; failures < PATIENCE && has_steps(cookbook); failures++) {
        Recipe recipe = dish.recipe;
        do {
            if (random_below(&seeker->random, 8) < policy_odds) {
                vary_policy(&recipe, problem, &seeker->random);
            } else {
                vary_order(&recipe, problem, &seeker->random);
            }
        } while (random_below(&seeker->random, 3) == 0);
        Cost cost = taste(cookbook, &recipe, bytes_to_beat(&seeker->goal, dish.cost));
        if (!cost_is_better(&seeker->goal, dish.cost, cost)) {
            failures = cost_is_better(&seeker->goal, cost, dish.cost) ? 0 : failures;
            dish = (Dish){recipe, cost};
        }
    }
    return dish;
}

/* Takes the finalists out and ranks them again, after the goal or one of them has changed. */
static void rerank(Cookbook *cookbook) {
    Dish dishes[FINALISTS];
    memcpy(dishes, cookbook->finalists, sizeof dishes);
    for (int i = 0; i < FINALISTS; i++) {
        cookbook->finalists[i].cost = COST_REJECTED;
    }
    for (int i = 0; i < FINALISTS; i++) {
        rank_dish(cookbook, dishes[i]);
    }
}

/* Climbs start from different finalists. The best start stays among them too: being plainer than
 * what grew from it, it often refines better. */
void try_recipes(Cookbook *cookbook, uint64_t steps) {
    Window *window = cookbook->seeker->window;
    uint64_t step_limit = cookbook->step_limit = window->steps + steps;
    rerank(cookbook);
    enter_grid(cookbook, cookbook->finalists[0].recipe);
    Dish plainest = cookbook->finalists[0];
    uint64_t tastes = steps / (window->problem->nodes.count + 1);
    uint32_t climbers = (uint32_t)min_u64(FINALISTS, 2 + tastes / TASTES_PER_CLIMBER);
    uint64_t share = (step_limit - min_u64(step_limit, window->steps)) / 3 * 2 / climbers;
    for (uint32_t i = 0; i < climbers && !cost_is_rejected(cookbook->finalists[i].cost); i++) {
        cookbook->step_limit = window->steps + share;
        cookbook->finalists[i] = climb(cookbook, cookbook->finalists[i]);
    }
    rerank(cookbook);
    cookbook->step_limit = step_limit;
    cookbook->finalists[0] = climb(cookbook, cookbook->finalists[0]);
    cookbook->finalists[FINALISTS - 1] = cookbook->finalists[1];
    cookbook->finalists[1] = plainest;
}

Cost draft_finalist(Cookbook *cookbook, uint32_t rank, Draft *draft) {
    if (rank >= FINALISTS || cost_is_rejected(cookbook->finalists[rank].cost)) {
        return COST_REJECTED;
    }
    make_draft(cookbook, &cookbook->finalists[rank].recipe);
    draft_copy(draft, &cookbook->draft, cookbook->seeker->leads);
    return cookbook->finalists[rank].cost;
}
