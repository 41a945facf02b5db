/* A band holds a few classes in the cache and runs every ready strand that reads one of them,
 * grouped by the other class that each reads. Each band starts with what the last one left in the
 * cache, so they snake. */
#include "base/random.h"
#include "base/sort.h"
#include "plan/spill/orders.h"

/* These keep a band's cost near its size, however many strands a class has. */
enum { SAMPLED_CLASSES = 4, SCAN_LIMIT = 1024, RECENT_STRANDS = 8 };

typedef struct {
    uint32_t passed;    /* its readers before this one are done */
    uint32_t last_used; /* when a strand last read it; 0 for never */
    uint32_t band;      /* the last band to hold it, from 1 */
    uint32_t votes, voted_band;
    uint32_t rank, ranked_band;
} ClassState;

typedef struct {
    Region *region;
    const Leads *leads;
    const Strands *strands;
    Grouping grouping;
    Random random;
    ClassState *classes;
    uint32_t *waits; /* by strand: edges from strands not yet run; NO_ID once it is in a band */
    uint32_t band;   /* the current one, from 1 */
    uint32_t first_open;
    IdVec held;
    VEC(Keyed) keyed;
    ListsBuilder bands;
} Bander;

static Readers open_readers(Bander *bander, uint32_t class_id) {
    return unfinished_readers(bander->strands, bander->waits, class_id,
                              &bander->classes[class_id].passed, SCAN_LIMIT);
}

static uint32_t ready_reader(Bander *bander, uint32_t class_id) {
    Readers readers = open_readers(bander, class_id);
    for (uint32_t i = 0; i < readers.count; i++) {
        if (bander->waits[readers.items[i]] == 0) {
            return readers.items[i];
        }
    }
    return NO_ID;
}

/* The strand's heaviest class that is neither `excluded` nor held by this band. */
static uint32_t other_class(const Bander *bander, uint32_t strand, uint32_t excluded) {
    const int64_t *weights = bander->strands->class_weights;
    uint32_t best = NO_ID;
    FOR_EACH_IN(class_id, bander->strands->classes, strand) {
        if (*class_id != excluded && list_length(bander->strands->readers, *class_id) > 1 &&
            bander->classes[*class_id].band != bander->band &&
            (best == NO_ID || weights[*class_id] > weights[best])) {
            best = *class_id;
        }
    }
    return best;
}

/* Returns a ready strand, and in `link` the class that it shares with a recent one, or NO_ID. */
static uint32_t find_seed(Bander *bander, uint32_t *link) {
    const IdVec *done = &bander->bands.items;
    for (uint32_t back = 1; back <= min_u32(done->count, RECENT_STRANDS); back++) {
        FOR_EACH_IN(class_id, bander->strands->classes, done->items[done->count - back]) {
            uint32_t seed = ready_reader(bander, *class_id);
            if (seed != NO_ID) {
                *link = *class_id;
                return seed;
            }
        }
    }
    while (bander->waits[bander->first_open] == NO_ID) {
        bander->first_open++;
    }
    *link = NO_ID;
    return bander->first_open;
}

static void hold(Bander *bander, uint32_t class_id) {
    bander->classes[class_id].band = bander->band;
    VEC_PUSH(bander->region, &bander->held, class_id);
}

/* Counts a vote for each class that a ready strand reads beside `streamed`. */
static void collect_votes(Bander *bander, uint32_t streamed, uint32_t first_held) {
    Readers readers = open_readers(bander, streamed);
    for (uint32_t i = 0; i < readers.count; i++) {
        uint32_t class_id = bander->waits[readers.items[i]] == 0
                                ? other_class(bander, readers.items[i], streamed)
                                : NO_ID;
        if (class_id == NO_ID || class_id == first_held) {
            continue;
        }
        ClassState *state = &bander->classes[class_id];
        if (state->voted_band != bander->band) {
            state->voted_band = bander->band;
            state->votes = 0;
            VEC_PUSH(bander->region, &bander->keyed, (Keyed){0, class_id});
        }
        state->votes++;
    }
}

/* Holds the classes that meet the same streamed classes as the first one, the freshest first. */
static void hold_similar(Bander *bander, uint32_t first_held, uint32_t height) {
    Readers readers = open_readers(bander, first_held);
    bander->keyed.count = 0;
    for (uint32_t i = 0, sampled = 0; i < readers.count && sampled < SAMPLED_CLASSES; i++) {
        uint32_t strand = readers.items[i];
        uint32_t streamed = bander->waits[strand] == 0 ? other_class(bander, strand, NO_ID) : NO_ID;
        if (streamed != NO_ID) {
            collect_votes(bander, streamed, first_held);
            sampled++;
        }
    }
    for (uint32_t i = 0; i < bander->keyed.count; i++) {
        const ClassState *state = &bander->classes[bander->keyed.items[i].id];
        bander->keyed.items[i].key = ~((uint64_t)state->votes << 32 | state->last_used);
    }
    sort_keyed(bander->keyed.items, bander->keyed.count);
    for (uint32_t i = 0; i < bander->keyed.count && bander->held.count < height; i++) {
        hold(bander, bander->keyed.items[i].id);
    }
}

static void choose_held(Bander *bander, uint32_t seed, uint32_t link) {
    bool varies = bander->grouping.seed != 0;
    bool turns =
        link == NO_ID ? bander->grouping.flips : varies && random_below(&bander->random, 3) == 0;
    uint32_t height = bander->grouping.height;
    if (varies && random_below(&bander->random, 3) == 0) {
        height = max_u32(1, height + 2 * random_below(&bander->random, 2) - 1);
    }
    link = link == NO_ID ? other_class(bander, seed, NO_ID) : link;
    uint32_t other = other_class(bander, seed, link);
    bander->held.count = 0;
    if (link != NO_ID) {
        hold(bander, turns || other == NO_ID ? link : other);
    }
    if (link != NO_ID && height > 1) {
        hold_similar(bander, bander->held.items[0], height);
    }
}

/* Streamed classes go from the freshest to the stalest, then in the order that they are met. */
static uint64_t stream_key(Bander *bander, uint32_t strand) {
    uint32_t class_id = other_class(bander, strand, NO_ID);
    if (class_id == NO_ID) {
        return UINT64_MAX;
    }
    ClassState *state = &bander->classes[class_id];
    if (state->ranked_band != bander->band) {
        state->ranked_band = bander->band;
        state->rank = bander->keyed.count;
    }
    return (uint64_t)~state->last_used << 32 | state->rank;
}

static void gather_members(Bander *bander, uint32_t seed) {
    bander->keyed.count = 0;
    for (uint32_t i = 0; i < bander->held.count; i++) {
        Readers readers = open_readers(bander, bander->held.items[i]);
        for (uint32_t at = 0; at < readers.count; at++) {
            if (bander->waits[readers.items[at]] == 0) {
                Keyed member = {stream_key(bander, readers.items[at]), readers.items[at]};
                bander->waits[member.id] = NO_ID;
                VEC_PUSH(bander->region, &bander->keyed, member);
            }
        }
    }
    if (bander->waits[seed] != NO_ID) {
        bander->waits[seed] = NO_ID;
        VEC_PUSH(bander->region, &bander->keyed, (Keyed){UINT64_MAX, seed});
    }
    sort_keyed(bander->keyed.items, bander->keyed.count);
}

static void run_strand(Bander *bander, uint32_t strand) {
    const Strands *strands = bander->strands;
    VEC_PUSH(bander->region, &bander->bands.items, strand);
    FOR_EACH_IN(class_id, strands->classes, strand) {
        bander->classes[*class_id].last_used = bander->bands.items.count;
    }
    FOR_EACH_IN(lead, strands->leads, strand) {
        FOR_EACH_IN(later, bander->leads->after, *lead) {
            uint32_t *waits = &bander->waits[strands->of_lead[*later]];
            *waits -= *waits != NO_ID;
        }
    }
}

static void run_band(Bander *bander) {
    const Keyed *members = bander->keyed.items;
    bool backwards = false;
    for (uint32_t first = 0, end = 0; first < bander->keyed.count; first = end) {
        while (end < bander->keyed.count && members[end].key == members[first].key) {
            end++;
        }
        for (uint32_t i = first; i < end; i++) {
            run_strand(bander, members[backwards ? first + end - 1 - i : i].id);
        }
        backwards = bander->grouping.zigzags && !backwards;
    }
    lists_end_one(bander->region, &bander->bands);
}

Lists form_bands(Region *region, const Leads *leads, const Strands *strands, Grouping grouping,
                 uint32_t *band_count) {
    Bander bander = {.region = region,
                     .leads = leads,
                     .strands = strands,
                     .grouping = grouping,
                     .random = {grouping.seed},
                     .classes = NEW_ARRAY(region, ClassState, strands->class_count),
                     .waits = count_strand_waits(region, leads, strands)};
    while (bander.bands.items.count < strands->count) {
        uint32_t link;
        bander.band++;
        uint32_t seed = find_seed(&bander, &link);
        choose_held(&bander, seed, link);
        gather_members(&bander, seed);
        run_band(&bander);
    }
    *band_count = bander.band;
    return lists_built(region, &bander.bands);
}
