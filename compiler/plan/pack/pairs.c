#include "plan/pack/pairs.h"

#include <string.h>

/* Two slabs of different blocks that are live together. As a rule, `upper` lies above `lower`. */
typedef struct {
    const Slab *lower, *upper;
    uint32_t lower_block, upper_block;
} Pair;

typedef struct {
    Region *region;
    const Instance *instance;
    Bytes ceiling;
    VEC(Pair) pairs, rules;
    bool equal_aligns;
    Bytes *found;
    uint64_t work, work_limit;
} PairSearch;

enum { WORK_PER_STEP = 6 };

static void add_pairs(PairSearch *search, uint32_t one, uint32_t other) {
    const Block *blocks = search->instance->blocks;
    for (uint32_t i = 0; i < blocks[one].slab_count; i++) {
        for (uint32_t k = 0; k < blocks[other].slab_count; k++) {
            Pair pair = {&slabs_of(search->instance, &blocks[one])[i],
                         &slabs_of(search->instance, &blocks[other])[k], one, other};
            if (pair.lower->first < pair.upper->end && pair.upper->first < pair.lower->end) {
                VEC_PUSH(search->region, &search->pairs, pair);
            }
            search->work++;
        }
    }
}

static Pair reversed(Pair pair) {
    return (Pair){pair.upper, pair.lower, pair.upper_block, pair.lower_block};
}

/* How far the upper slab must rise to clear the lower. */
static Bytes shortfall(const Pair *pair, const Bytes *origins) {
    Bytes top = origins[pair->lower_block] + pair->lower->offset + pair->lower->size;
    return top - min_u64(top, origins[pair->upper_block] + pair->upper->offset);
}

/* The deepest collision, the way round that moves least. False when there is none. */
static bool find_collision(PairSearch *search, const Bytes *origins, Pair *collision) {
    Bytes deepest = 0;
    for (uint32_t i = 0; i < search->pairs.count; i++) {
        Pair pair = search->pairs.items[i];
        Pair other_way = reversed(pair);
        Bytes depth = min_u64(shortfall(&pair, origins), shortfall(&other_way, origins));
        if (depth > deepest) {
            deepest = depth;
            *collision = depth == shortfall(&pair, origins) ? pair : other_way;
        }
    }
    search->work += 2 * (uint64_t)search->pairs.count + 20;
    return deepest > 0;
}

/* Raises blocks until every rule holds. If that comes round to the newest rule's lower block, the
 * rules form a loop, which only rounding to different alignments could end. */
static bool enforce_rules(PairSearch *search, Bytes *origins) {
    uint32_t source = search->rules.items[search->rules.count - 1].lower_block;
    for (bool raised = true; raised && search->work < search->work_limit;) {
        raised = false;
        for (uint32_t i = search->rules.count; i-- > 0;) {
            const Pair *rule = &search->rules.items[i];
            const Block *block = &search->instance->blocks[rule->upper_block];
            Bytes rise = shortfall(rule, origins);
            if (rise == 0) {
                continue;
            }
            Bytes origin = round_up(origins[rule->upper_block] + rise, block->align);
            if (block->pinned || saturating_add(origin, block->extent) > search->ceiling ||
                (search->equal_aligns && rule->upper_block == source)) {
                return false;
            }
            origins[rule->upper_block] = origin;
            raised = true;
        }
        search->work += search->rules.count;
    }
    return true;
}

/* Each call settles another pair, so the depth is at most their number. */
static SearchOutcome separate(PairSearch *search, const Bytes *origins) {
    size_t size = search->instance->block_count * sizeof(Bytes);
    Pair collision;
    if (search->work >= search->work_limit) {
        return SEARCH_GAVE_UP;
    }
    if (!find_collision(search, origins, &collision)) {
        memcpy(search->found, origins, size);
        return SEARCH_FOUND;
    }
    SearchOutcome outcome = SEARCH_REFUTED;
    for (int way = 0; way < 2 && outcome == SEARCH_REFUTED; way++) {
        Bytes raised[PAIRS_SLAB_LIMIT];
        memcpy(raised, origins, size);
        VEC_PUSH(search->region, &search->rules, way == 0 ? collision : reversed(collision));
        outcome = enforce_rules(search, raised) ? separate(search, raised) : SEARCH_REFUTED;
        search->rules.count--;
    }
    return outcome;
}

SearchOutcome search_pairs(const Instance *instance, Bytes ceiling, Bytes *origins, uint64_t *steps,
                           uint64_t step_limit) {
    PairSearch search = {
        .region = region_new(),
        .instance = instance,
        .ceiling = ceiling,
        .equal_aligns = true,
        .found = origins,
        .work_limit = saturating_mul(step_limit - min_u64(*steps, step_limit), WORK_PER_STEP)};
    Bytes lowest[PAIRS_SLAB_LIMIT];
    for (uint32_t id = 0; id < instance->block_count; id++) {
        const Block *block = &instance->blocks[id];
        lowest[id] = block->pin;
        search.equal_aligns &= block->pinned || block->align == instance->grain;
        for (uint32_t other = 0; other < id; other++) {
            if (!block->pinned || !instance->blocks[other].pinned) {
                add_pairs(&search, other, id);
            }
        }
    }
    SearchOutcome outcome = separate(&search, lowest);
    *steps += search.work / WORK_PER_STEP + 1;
    region_free(search.region);
    return outcome;
}
