#include "plan/pack/improve.h"

#include "plan/pack/descent.h"
#include "plan/pack/pairs.h"

/* 1, 1, 2, 1, 1, 2, 4, ... for `turn` from 1: mostly short attempts, yet each length in time. */
static uint64_t luby(uint64_t turn) {
    while (!is_power_of_two(turn + 1)) {
        turn -= (UINT64_C(1) << (63 - __builtin_clzll(turn))) - 1;
    }
    return (turn + 1) / 2;
}

static void learn(Packer *packer, SearchOutcome outcome, Bytes ceiling, const Bytes *origins) {
    if (outcome == SEARCH_FOUND) {
        packer_offer(packer, origins);
    } else if (outcome == SEARCH_REFUTED) {
        packer->lower_bound = ceiling + 1;
    }
}

typedef struct {
    Descent *descent;
    uint64_t turns, steps;
} Track;

static void take_turn(Packer *packer, Track *track, Bytes ceiling) {
    uint64_t steps_before = packer->steps;
    SearchOutcome outcome =
        descent_attempt(track->descent, &packer->random, ceiling, 50 * luby(++track->turns),
                        &packer->steps, packer->problem->budget);
    learn(packer, outcome, ceiling, track->descent->outline.origins);
    track->steps += packer->steps - steps_before;
}

void improve_packing(Greedy *greedy) {
    Packer *packer = greedy->packer;
    const Instance *instance = &packer->instance;
    if (packer->height >= OUTLINE_HEIGHT_LIMIT || instance->pinned_count > 2000) {
        return;
    }
    Track bold = {.descent = descent_new(packer->region, instance)};
    Track gradual = {.descent = descent_new(packer->region, instance)};
    while (!packer_is_done(packer)) {
        Bytes aim =
            max_u64(packer->lower_bound, min_u64(packer->problem->goal, packer->problem->capacity));
        Bytes below = packer->height - 1;
        if (bold.steps <= gradual.steps) {
            take_turn(packer, &bold, aim);
            continue;
        }
        take_turn(packer, &gradual,
                  below - ((below - aim) >> (1 + random_below(&packer->random, 6))));
        if (instance->shaped_count > 0 && instance->slab_count <= PAIRS_SLAB_LIMIT &&
            !packer_is_done(packer)) {
            uint64_t limit =
                min_u64(packer->steps + 2000 * luby(gradual.turns), packer->problem->budget);
            below = packer->height - 1;
            learn(packer, search_pairs(instance, below, greedy->origins, &packer->steps, limit),
                  below, greedy->origins);
        }
    }
}
