#include "plan/spill/trials.h"

#include <string.h>

#include "plan/spill/recipe.h"

enum { FINALISTS = 16, TRIES_PER_CLIMBER = 400, PATIENCE = 160, SEEN_SIZE = 1 << 12 };

typedef struct {
    Recipe recipe;
    Cost cost;
} Entrant;

typedef struct {
    uint64_t hash;
    Cost cost;
} Seen;

struct Trials {
    Seeker *seeker;
    const Leads *coarse;
    const LeadId *walks[PULL_COUNT][2][PUSH_COUNT]; /* NULL until wanted */
    const uint32_t *labels[GRAIN_COUNT];
    Draft draft;
    LeadId *order;       /* of the coarse leads */
    OrderRecipe drafted; /* of `order` */
    bool has_draft;
    uint64_t order_hash, step_limit;
    Seen seen[SEEN_SIZE];         /* many recipes give the same draft */
    Entrant finalists[FINALISTS]; /* the best first */
};

Trials *trials_new(Seeker *seeker, const Leads *coarse) {
    Trials *trials = NEW(seeker->region, Trials);
    trials->seeker = seeker;
    trials->coarse = coarse;
    trials->order = NEW_ARRAY(seeker->region, LeadId, coarse->count);
    trials->draft = draft_new(seeker->region, seeker->leads);
    for (int grain = 0; grain < GRAIN_COUNT; grain++) {
        trials->labels[grain] = label_strands(seeker->region, coarse, (Grain)grain);
    }
    for (int i = 0; i < FINALISTS; i++) {
        trials->finalists[i] = (Entrant){plain_recipe(), COST_REJECTED};
    }
    return trials;
}

static const LeadId *walk_of(Trials *trials, Region *scratch, const OrderRecipe *recipe) {
    Seeker *seeker = trials->seeker;
    const LeadId **walk = &trials->walks[recipe->pull][recipe->from_edge][recipe->push];
    if (!*walk) {
        const LeadId *order =
            walk_leads(scratch, trials->coarse, recipe->pull, recipe->from_edge, recipe->push);
        *walk = COPY_ARRAY(seeker->region, order, trials->coarse->count);
        seeker->window->steps += 2 * (uint64_t)trials->coarse->count;
    }
    return *walk;
}

static void draft_order(Trials *trials, const Recipe *recipe) {
    const Leads *leads = trials->coarse;
    if (trials->has_draft && memcmp(&trials->drafted, &recipe->order, sizeof(OrderRecipe)) == 0) {
        return;
    }
    Region *scratch = region_new();
    const LeadId *order = walk_of(trials, scratch, &recipe->order);
    for (int grain = 0; grain < GRAIN_COUNT; grain++) {
        Weave weave = recipe_weave(recipe, (Grain)grain);
        if (weave.grouping.height > 0) {
            Strands strands =
                cut_strands(scratch, leads, trials->labels[grain], order, weave.pieces);
            order = weave_leads(scratch, leads, &strands, &weave);
            trials->seeker->window->steps +=
                64 + leads->count + leads->tiles.first[leads->count] / 4 +
                (weave.grouping.reach > 0 ? 6 * (uint64_t)strands.count : 0);
        }
    }
    trials->order_hash = 0;
    for (uint32_t place = 0; place < leads->count; place++) {
        trials->order[place] = order[place];
        trials->order_hash = mix_bits(trials->order_hash + order[place] + 1);
    }
    trials->drafted = recipe->order;
    trials->has_draft = true;
    region_free(scratch);
}

static void make_draft(Trials *trials, const Recipe *recipe) {
    const Leads *coarse = trials->coarse, *fine = trials->seeker->leads;
    Draft *draft = &trials->draft;
    draft_order(trials, recipe);
    draft->policy = recipe_policy(recipe);
    for (uint32_t place = 0, count = 0; place < coarse->count; place++) {
        FOR_EACH_IN(node, coarse->nodes[draft->policy.reverses], trials->order[place]) {
            if (fine->of_node[*node] != NO_ID) {
                draft->order[count++] = fine->of_node[*node];
            }
        }
    }
}

/* COST_REJECTED if its traffic is sure to pass `most_bytes`. */
static Cost try_recipe(Trials *trials, const Recipe *recipe, Bytes most_bytes) {
    Seeker *seeker = trials->seeker;
    draft_order(trials, recipe);
    uint64_t hash = trials->order_hash;
    for (int knob = 0; knob < POLICY_KNOB_COUNT; knob++) {
        hash = mix_bits(hash + (uint64_t)(recipe->policy[knob] * 1024) + 1);
    }
    Seen *seen = &trials->seen[hash % SEEN_SIZE];
    seeker->window->steps += 16;
    if (seen->hash == hash) {
        return seen->cost;
    }
    make_draft(trials, recipe);
    Cost cost = window_try_whole(seeker->window, &trials->draft, seeker->lane_weights, most_bytes);
    if (cost_is_better(&seeker->goal, cost, seeker->best_cost)) {
        seeker_offer(seeker, &trials->draft, window_settle(seeker->window, seeker->leads->count));
    }
    if (!cost_is_rejected(cost)) {
        *seen = (Seen){hash, cost};
    }
    return cost;
}

static Bytes bytes_to_beat(const Goal *goal, Cost cost) {
    return cost_is_sound(cost) ? charged_bytes(goal, cost) : UNLIMITED;
}

static bool has_steps(const Trials *trials) {
    return trials->seeker->window->steps < trials->step_limit &&
           seeker_steps_left(trials->seeker) > 0;
}

/* Of recipes that cost the same, the first is kept. */
static void rank_entrant(Trials *trials, Entrant entrant) {
    const Goal *goal = &trials->seeker->goal;
    for (int i = 0; i < FINALISTS; i++) {
        Entrant *finalist = &trials->finalists[i];
        if (cost_is_better(goal, entrant.cost, finalist->cost)) {
            Entrant displaced = *finalist;
            *finalist = entrant;
            entrant = displaced;
        } else if (!cost_is_better(goal, finalist->cost, entrant.cost)) {
            return;
        }
    }
}

static void enter(Trials *trials, const Recipe *recipe) {
    if (has_steps(trials) || trials->seeker->best_cost.faults > 0) {
        Bytes most = bytes_to_beat(&trials->seeker->goal, trials->finalists[FINALISTS - 1].cost);
        rank_entrant(trials, (Entrant){*recipe, try_recipe(trials, recipe, most)});
    }
}

static void enter_chain_weaves(Trials *trials, Recipe recipe) {
    static const uint32_t HEIGHTS[] = {2, 3, 1, 4};
    uint32_t *weave = recipe.order.weaves[GRAIN_CHAINS];
    for (weave[WEAVE_PIECES] = 1; weave[WEAVE_PIECES] <= 4; weave[WEAVE_PIECES] *= 2) {
        for (size_t i = 0; i < COUNT_OF(HEIGHTS); i++) {
            weave[WEAVE_HEIGHT] = HEIGHTS[i];
            for (weave[WEAVE_QUARTERS] = 4; weave[WEAVE_QUARTERS] <= 8;
                 weave[WEAVE_QUARTERS] += 4) {
                enter(trials, &recipe);
            }
        }
    }
}

static void enter_greedy_weaves(Trials *trials, Recipe recipe) {
    static const uint32_t LAYERS[] = {1, 2, 4, ALL_LAYERS};
    uint32_t *weave = recipe.order.weaves[GRAIN_CHAINS];
    weave[WEAVE_REACH] = 4;
    for (size_t i = 0; i < COUNT_OF(LAYERS); i++) {
        weave[WEAVE_HEIGHT] = LAYERS[i];
        for (weave[WEAVE_FLIPS] = 0; weave[WEAVE_FLIPS] < 2; weave[WEAVE_FLIPS]++) {
            enter(trials, &recipe);
        }
    }
}

static void enter_component_weaves(Trials *trials, Recipe recipe) {
    static const uint32_t WIDTHS[][2] = {{4, 0},   {8, 32}, {ALL_QUARTERS, 32},
                                         {12, 32}, {8, 1},  {ALL_QUARTERS, 1}};
    uint32_t *weave = recipe.order.weaves[GRAIN_COMPONENTS];
    weave[WEAVE_HEIGHT] = 1;
    for (size_t i = 0; i < COUNT_OF(WIDTHS); i++) {
        weave[WEAVE_QUARTERS] = WIDTHS[i][0];
        weave[WEAVE_RADIUS] = WIDTHS[i][1];
        enter(trials, &recipe);
    }
}

static void enter_grid(Trials *trials, Recipe recipe) {
    static const Push PUSHES[] = {PUSH_OPENERS_LAST, PUSH_NONE, PUSH_OPENERS_FIRST, PUSH_LEAST};
    recipe.order = plain_recipe().order;
    enter(trials, &recipe);
    if (trials->seeker->leads->problem->options->keep_order) {
        return;
    }
    if (pull_count(trials->coarse->problem) > PULL_URGENT) {
        recipe.order.pull = PULL_URGENT;
        enter(trials, &recipe);
    }
    recipe.order.pull = PULL_DEEPEST;
    recipe.order.from_edge = true;
    enter_chain_weaves(trials, recipe);
    enter_greedy_weaves(trials, recipe);
    for (size_t i = 0; i < COUNT_OF(PUSHES); i++) {
        recipe.order.push = PUSHES[i];
        enter_component_weaves(trials, recipe);
    }
    for (int pull = 0; pull < PULL_LISTED; pull++) {
        for (int push = 0; push < PUSH_COUNT; push++) {
            recipe.order.pull = (Pull)pull;
            recipe.order.push = (Push)push;
            recipe.order.from_edge = push <= PUSH_FREEING || pull > 0;
            enter(trials, &recipe);
        }
    }
}

/* Changes that cost nothing are kept too, since knobs that do nothing alone may pay together. */
static Entrant climb(Trials *trials, Entrant entrant) {
    Seeker *seeker = trials->seeker;
    const Problem *problem = seeker->leads->problem;
    uint32_t policy_odds = problem->options->keep_order ? 8 : problem->options->order_only ? 1 : 4;
    for (uint32_t failures = 0; failures < PATIENCE && has_steps(trials); failures++) {
        Recipe recipe = entrant.recipe;
        do {
            if (random_below(&seeker->random, 8) < policy_odds) {
                vary_policy(&recipe, problem, &seeker->random);
            } else {
                vary_order(&recipe, problem, &seeker->random);
            }
        } while (random_below(&seeker->random, 3) == 0);
        Cost cost = try_recipe(trials, &recipe, bytes_to_beat(&seeker->goal, entrant.cost));
        if (!cost_is_better(&seeker->goal, entrant.cost, cost)) {
            failures = cost_is_better(&seeker->goal, cost, entrant.cost) ? 0 : failures;
            entrant = (Entrant){recipe, cost};
        }
    }
    return entrant;
}

/* Takes the finalists out and ranks them again, after the goal or one of them has changed. */
static void rerank(Trials *trials) {
    Entrant entrants[FINALISTS];
    memcpy(entrants, trials->finalists, sizeof entrants);
    for (int i = 0; i < FINALISTS; i++) {
        trials->finalists[i].cost = COST_REJECTED;
    }
    for (int i = 0; i < FINALISTS; i++) {
        rank_entrant(trials, entrants[i]);
    }
}

/* Climbs start from different finalists. The best start stays among them too: being plainer than
 * what grew from it, it often refines better. */
void try_recipes(Trials *trials, uint64_t steps) {
    Window *window = trials->seeker->window;
    uint64_t step_limit = trials->step_limit = window->steps + steps;
    rerank(trials);
    enter_grid(trials, trials->finalists[0].recipe);
    Entrant plainest = trials->finalists[0];
    uint64_t tries = steps / (window->problem->nodes.count + 1);
    uint32_t climbers = (uint32_t)min_u64(FINALISTS, 2 + tries / TRIES_PER_CLIMBER);
    uint64_t share = (step_limit - min_u64(step_limit, window->steps)) / 3 * 2 / climbers;
    for (uint32_t i = 0; i < climbers && !cost_is_rejected(trials->finalists[i].cost); i++) {
        trials->step_limit = window->steps + share;
        trials->finalists[i] = climb(trials, trials->finalists[i]);
    }
    rerank(trials);
    trials->step_limit = step_limit;
    trials->finalists[0] = climb(trials, trials->finalists[0]);
    trials->finalists[FINALISTS - 1] = trials->finalists[1];
    trials->finalists[1] = plainest;
}

Cost draft_finalist(Trials *trials, uint32_t rank, Draft *draft) {
    if (rank >= FINALISTS || cost_is_rejected(trials->finalists[rank].cost)) {
        return COST_REJECTED;
    }
    make_draft(trials, &trials->finalists[rank].recipe);
    draft_copy(draft, &trials->draft, trials->seeker->leads);
    return trials->finalists[rank].cost;
}
