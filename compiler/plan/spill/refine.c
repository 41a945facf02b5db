#include "plan/spill/refine.h"

#include "plan/spill/sweep.h"

enum {
    LINEAGE_LIMIT = 16,
    STEPS_PER_LINEAGE = 4000, /* these three are for each node */
    LEAST_SWEEP_STEPS = 100,
    MOST_SWEEP_STEPS = 8000,
    SHORTEST_STRIDE = 12,
    STRIDE_COUNT = 4, /* each twice the last, as are the heats */
    HEAT_COUNT = 3,
    SWEEPS_IN_A_ROUND = 3,
    SWEEPS_IN_THE_FINAL = 8,
};

static const double LEAST_HEAT = 0.25, LEAST_TRAFFIC_PRICE = 0.01, MOST_TRAFFIC_PRICE = 1000;

/* The drafts that come from one start. */
typedef struct {
    Draft best, latest;
    Cost cost; /* of `best` */
    uint32_t stride_level;
    double traffic_price;
} Lineage;

static uint32_t start_lineages(Region *region, Seeker *seeker, Trials *trials, Lineage *lineages,
                               uint32_t most) {
    const Goal *goal = &seeker->goal;
    uint32_t count = 0;
    for (uint32_t rank = 0; count < most; count++) {
        Lineage *lineage = &lineages[count];
        *lineage = (Lineage){.best = draft_new(region, seeker->leads),
                             .latest = draft_new(region, seeker->leads),
                             .cost = seeker->best_cost,
                             .stride_level = 1};
        draft_copy(&lineage->best, &seeker->best, seeker->leads);
        while (count > 0 && !cost_is_better(goal, seeker->best_cost, lineage->cost)) {
            lineage->cost = draft_finalist(trials, rank++, &lineage->best);
        }
        if (cost_is_rejected(lineage->cost)) {
            break;
        }
        draft_copy(&lineage->latest, &lineage->best, seeker->leads);
        bool is_tight = lineage->cost.bytes >= goal->most_bytes - goal->most_bytes / 32;
        lineage->traffic_price = is_tight ? 1 : 0.125;
    }
    return count;
}

/* An order alone is judged node by node, so it gains from shorter windows and more heat. Its goal
 * is anything from a byte to a sixteenth below the best. */
static Sweep plan_sweep(Seeker *seeker, const Lineage *lineage, uint64_t steps) {
    bool is_peak = seeker->goal.objective == OBJECTIVE_PEAK;
    uint32_t shortest = is_peak ? SHORTEST_STRIDE / 2 : SHORTEST_STRIDE;
    /* Each window saves and restores all that is in the caches. */
    shortest *= 1 + seeker->window->most_segments / CROWD;
    uint32_t heat_level = random_below(&seeker->random, is_peak ? 2 * HEAT_COUNT : HEAT_COUNT);
    Bytes best = lineage->cost.bytes, margin = best >> (4 + random_below(&seeker->random, 16));
    return (Sweep){.stride = shortest << lineage->stride_level,
                   .steps = steps,
                   .heat = LEAST_HEAT * (1 << heat_level),
                   .traffic_price = lineage->traffic_price,
                   .peak_goal = best - min_u64(best, margin + 1)};
}

/* The price of traffic follows the limit, and a stride is kept while it pays. A sweep that fails is
 * often built on all the same, as a way out of a dead end. */
static void sweep_lineage(Seeker *seeker, Sweeper *sweeper, Lineage *lineage, uint64_t steps) {
    Sweep sweep = plan_sweep(seeker, lineage, steps);
    Cost cost = run_sweep(sweeper, &lineage->latest, &sweep);
    seeker_offer(seeker, &lineage->latest, cost);
    double price = lineage->traffic_price * (cost.bytes > seeker->goal.most_bytes ? 2 : 0.75);
    if (price > LEAST_TRAFFIC_PRICE && price < MOST_TRAFFIC_PRICE) {
        lineage->traffic_price = price;
    }
    if (cost_is_better(&seeker->goal, cost, lineage->cost)) {
        lineage->cost = cost;
        draft_copy(&lineage->best, &lineage->latest, seeker->leads);
        return;
    }
    lineage->stride_level = (lineage->stride_level + 1) % STRIDE_COUNT;
    if (random_below(&seeker->random, 2) == 0) {
        draft_copy(&lineage->latest, &lineage->best, seeker->leads);
    }
}

static void advance_lineage(Seeker *seeker, Sweeper *sweeper, Lineage *lineage, uint64_t steps,
                            uint64_t sweeps) {
    uint64_t nodes = seeker->leads->problem->nodes.count, limit = seeker->window->steps + steps;
    uint64_t each =
        min_u64(max_u64(steps / sweeps, LEAST_SWEEP_STEPS * nodes), MOST_SWEEP_STEPS * nodes);
    while (seeker->window->steps + each / 4 < limit && seeker_steps_left(seeker) > 0) {
        sweep_lineage(seeker, sweeper, lineage, min_u64(each, limit - seeker->window->steps));
    }
}

static void sort_lineages(const Goal *goal, Lineage *lineages, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        for (uint32_t at = i;
             at > 0 && cost_is_better(goal, lineages[at].cost, lineages[at - 1].cost); at--) {
            Lineage better = lineages[at];
            lineages[at] = lineages[at - 1];
            lineages[at - 1] = better;
        }
    }
}

void refine(Seeker *seeker, Trials *trials) {
    if (seeker->leads->count == 0 || seeker_steps_left(seeker) == 0) {
        return;
    }
    Region *region = region_new();
    Sweeper *sweeper = sweeper_new(region, seeker);
    Lineage lineages[LINEAGE_LIMIT];
    uint64_t affordable =
        seeker_steps_left(seeker) / STEPS_PER_LINEAGE / seeker->leads->problem->nodes.count;
    uint32_t count = start_lineages(region, seeker, trials, lineages,
                                    (uint32_t)min_u64(LINEAGE_LIMIT, max_u64(1, affordable)));
    for (; count > 0; count /= 2) {
        uint32_t rounds = 32 - (uint32_t)__builtin_clz(count);
        uint64_t steps = seeker_steps_left(seeker) / rounds / count;
        for (uint32_t i = 0; i < count; i++) {
            advance_lineage(seeker, sweeper, &lineages[i], steps,
                            count > 1 ? SWEEPS_IN_A_ROUND : SWEEPS_IN_THE_FINAL);
        }
        sort_lineages(&seeker->goal, lineages, count);
    }
    region_free(region);
}
