/* Several searches take turns. The next turn goes to the one that has had the least for its share,
 * and one that lowers the packing is let off part of what it has had. */
#include "plan/pack/improve.h"

#include "base/progress.h"
#include "plan/pack/pairs.h"
#include "plan/pack/reorder.h"
#include "plan/pack/restack.h"

typedef enum {
    TRACK_RESTACK,
    TRACK_FLIP,
    TRACK_BOLD,    /* the exact search, straight at the lowest height of interest */
    TRACK_GRADUAL, /* the exact search, a little under the best packing */
    TRACK_PROMOTE,
    TRACK_PAIRS,
    TRACK_COUNT
} TrackKind;

typedef struct {
    uint32_t share; /* 0 when it does not apply */
    uint64_t turns, steps, charged_steps;
    Descent *descent;
} Track;

typedef struct {
    Packer *packer;
    Reorder reorder;
    Restacker *restacker;
    Track tracks[TRACK_COUNT];
    Bytes quantum; /* the least height is a multiple of this */
} Improver;

enum {
    DEAD_ENDS_PER_TURN = 50,
    PAIR_STEPS_PER_TURN = 2000,
    DESCENT_STEPS_PER_SLAB = 50, /* no attempt succeeds on less */
    PROGRESS_STEPS = 1 << 22
};

/* 1, 1, 2, 1, 1, 2, 4, ... for `turn` from 1: mostly short attempts, yet each length in time. */
static uint64_t luby(uint64_t turn) {
    while (!is_power_of_two(turn + 1)) {
        turn -= (UINT64_C(1) << (63 - __builtin_clzll(turn))) - 1;
    }
    return (turn + 1) / 2;
}

static Bytes find_quantum(const Instance *instance) {
    Bytes quantum = instance->least_height;
    for (uint32_t id = 0; id < instance->slab_count; id++) {
        quantum = common_divisor(instance->slabs[id].size, quantum);
        quantum = common_divisor(instance->slabs[id].offset, quantum);
    }
    for (uint32_t id = 0; id < instance->block_count; id++) {
        quantum = common_divisor(instance->blocks[id].extent, quantum);
        quantum = common_divisor(instance->blocks[id].pin, quantum);
    }
    /* An alignment that divides the quantum moves nothing, but may not divide a smaller one. */
    for (Bytes before = 0; quantum != before;) {
        before = quantum;
        for (uint32_t id = 0; id < instance->block_count; id++) {
            Bytes align = instance->blocks[id].align;
            quantum = quantum % align == 0 ? quantum : common_divisor(align, quantum);
        }
    }
    return max_u64(quantum, 1);
}

static void learn(Improver *improver, SearchOutcome outcome, Bytes ceiling, const Bytes *origins) {
    if (outcome == SEARCH_FOUND) {
        packer_offer(improver->packer, origins);
    } else if (outcome == SEARCH_REFUTED) {
        improver->packer->lower_bound = round_up(ceiling + 1, improver->quantum);
    }
}

/* With no `caution`, the capacity until that is met, then the lowest height wanted. Each degree of
 * it halves the distance to the best packing. */
static Bytes choose_ceiling(const Improver *improver, uint32_t caution) {
    const Packer *packer = improver->packer;
    Bytes highest = packer->height - 1;
    Bytes lowest = packer_lowest_wanted(packer);
    if (caution == 0 && packer->height > packer->problem->capacity) {
        lowest = packer->problem->capacity;
    }
    Bytes ceiling = highest - ((highest - lowest) >> caution);
    return max_u64(ceiling - ceiling % improver->quantum, packer->lower_bound);
}

static void run_descent(Improver *improver, Track *track, Bytes ceiling) {
    Packer *packer = improver->packer;
    uint64_t steps_left = packer->problem->budget - packer->steps;
    if (steps_left / DESCENT_STEPS_PER_SLAB < packer->instance.slab_count) {
        track->share = 0;
        return;
    }
    if (!track->descent) {
        track->descent = descent_new(packer->region, &packer->instance);
    }
    /* An attempt that cannot finish must leave something for the others. */
    SearchOutcome outcome = descent_attempt(track->descent, &packer->random, ceiling,
                                            DEAD_ENDS_PER_TURN * luby(track->turns), &packer->steps,
                                            packer->problem->budget - steps_left / 8);
    learn(improver, outcome, ceiling, track->descent->outline.origins);
}

static void run_pairs(Improver *improver, const Track *track) {
    Packer *packer = improver->packer;
    Bytes ceiling = min_u64(packer->height - 1, packer->problem->capacity);
    Bytes *origins = improver->reorder.greedy->origins;
    /* It makes the same choices every time, so only a longer turn gets further. */
    uint64_t limit =
        min_u64(packer->steps + PAIR_STEPS_PER_TURN + track->steps, packer->problem->budget);
    learn(improver, search_pairs(&packer->instance, ceiling, origins, &packer->steps, limit),
          ceiling, origins);
}

static void take_turn(Improver *improver, TrackKind kind) {
    Packer *packer = improver->packer;
    Track *track = &improver->tracks[kind];
    uint64_t steps_before = packer->steps;
    Bytes height_before = packer->height;
    track->turns++;
    if (kind == TRACK_FLIP) {
        reorder_flip(&improver->reorder);
    } else if (kind == TRACK_PROMOTE) {
        reorder_promote(&improver->reorder);
    } else if (kind == TRACK_RESTACK) {
        improver->restacker = improver->restacker ? improver->restacker : restacker_new(packer);
        restack(improver->restacker);
    } else if (kind == TRACK_PAIRS) {
        run_pairs(improver, track);
    } else {
        uint32_t caution = kind == TRACK_BOLD ? 0 : 1 + random_below(&packer->random, 6);
        run_descent(improver, track, choose_ceiling(improver, caution));
    }
    track->steps += packer->steps - steps_before;
    track->charged_steps += packer->steps - steps_before;
    if (packer->height < height_before) {
        track->charged_steps = max_u64(track->charged_steps / 2, track->steps / 8);
    }
}

static TrackKind next_track(const Improver *improver) {
    TrackKind next = improver->tracks[TRACK_RESTACK].share > 0 ? TRACK_RESTACK : TRACK_FLIP;
    for (TrackKind kind = next + 1; kind < TRACK_COUNT; kind++) {
        const Track *track = &improver->tracks[kind];
        const Track *best = &improver->tracks[next];
        if (track->charged_steps * best->share < best->charged_steps * track->share) {
            next = kind;
        }
    }
    return next;
}

static void set_shares(Improver *improver) {
    const Packer *packer = improver->packer;
    const Instance *instance = &packer->instance;
    bool shaped = instance->shaped_count > 0;
    improver->tracks[TRACK_FLIP].share = shaped ? 3 : 1;
    improver->tracks[TRACK_PROMOTE].share = shaped ? 6 : 1;
    improver->tracks[TRACK_RESTACK].share = stacking_applies(instance) ? 5 : 0;
    if (descent_is_affordable(instance, packer->height)) {
        improver->tracks[TRACK_BOLD].share = shaped ? 3 : 8;
        improver->tracks[TRACK_GRADUAL].share = 6;
        improver->tracks[TRACK_PAIRS].share =
            shaped && instance->slab_count <= PAIRS_SLAB_LIMIT ? 8 : 0;
    }
}

void improve_packing(Greedy *greedy) {
    Packer *packer = greedy->packer;
    const PackProblem *problem = packer->problem;
    Improver improver = {packer, {.greedy = greedy}, .quantum = find_quantum(&packer->instance)};
    packer->lower_bound = round_up(packer->lower_bound, improver.quantum);
    set_shares(&improver);
    uint64_t next_progress = PROGRESS_STEPS;
    while (!packer_is_done(packer)) {
        if (problem->activity && packer->steps >= next_progress) {
            progress_show(problem->activity, packer->steps, problem->budget);
            next_progress = packer->steps + PROGRESS_STEPS;
        }
        take_turn(&improver, next_track(&improver));
    }
}
