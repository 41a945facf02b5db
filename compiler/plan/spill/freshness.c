/* Orders strands for graphs with no grid to find, such as tiled layers that overlap. It takes the
 * layers a few at a time, and among those always the ready strand whose inputs are freshest. */
#include "base/sort.h"
#include "plan/spill/orders.h"

enum { RECENT_CLASSES = 12, READERS_SCANNED = 48 };

typedef struct {
    int64_t last_used;  /* by the clock */
    uint32_t remaining; /* readers */
    uint32_t passed;    /* its readers before this one are done */
} Freshness;

typedef struct {
    Region *region;
    const Leads *leads;
    const Strands *strands;
    Grouping grouping;
    Freshness *classes;
    uint32_t *waits; /* by strand; NO_ID once it has run */
    uint32_t *tiers; /* by strand: its layer, divided by how many are taken at a time */
    uint32_t *scored_at;
    Heap ready;
    int64_t clock;                                 /* the weight that has entered the cache */
    uint32_t recent[RECENT_CLASSES], recent_count; /* the latest first */
    ListsBuilder bands;
} Follower;

/* Strands are numbered in a legal order. Layers count from the inputs, or back from the results. */
static void assign_tiers(Follower *follower) {
    const Strands *strands = follower->strands;
    bool backwards = follower->grouping.flips;
    uint32_t *layers = follower->tiers, deepest = 0;
    for (uint32_t i = 0; i < strands->count; i++) {
        uint32_t strand = backwards ? strands->count - 1 - i : i;
        FOR_EACH_IN(lead, strands->leads, strand) {
            FOR_EACH_IN(other, backwards ? follower->leads->after : follower->leads->before,
                        *lead) {
                uint32_t neighbour = strands->of_lead[*other];
                layers[strand] = max_u32(layers[strand], layers[neighbour] + (neighbour != strand));
            }
        }
        deepest = max_u32(deepest, layers[strand]);
    }
    uint32_t fused = follower->grouping.height, shift = (uint32_t)(follower->grouping.seed % fused);
    for (uint32_t strand = 0; strand < strands->count; strand++) {
        layers[strand] = ((backwards ? deepest - layers[strand] : layers[strand]) + shift) / fused;
    }
}

/* With nothing fresh, it starts from the strand that has least to load: one at an edge. */
static void mark_ready(Follower *follower, uint32_t strand) {
    uint64_t key = (uint64_t)follower->tiers[strand] << 32;
    key |= follower->grouping.height == ALL_LAYERS
               ? 0
               : list_length(follower->strands->classes, strand);
    heap_push(follower->region, &follower->ready, key, strand);
}

/* What it would load, less a share of what it helps to free, for each byte that it reads. */
static float staleness(const Follower *follower, uint32_t strand) {
    float missing = 0, total = 1;
    FOR_EACH_IN(class_id, follower->strands->classes, strand) {
        const Freshness *state = &follower->classes[*class_id];
        float weight = (float)follower->strands->class_weights[*class_id];
        float age =
            (float)(follower->clock - state->last_used) / (follower->grouping.reach * CACHE_WEIGHT);
        float freshness = state->last_used == 0 || age > 1 ? 0 : 1 - age * age;
        float finishing = follower->grouping.zigzags ? 0.1F : 1;
        missing += weight * (1 - freshness * (1 + finishing / (float)state->remaining));
        total += weight;
    }
    return missing / total;
}

/* False once all have run. */
static bool has_ready_strand(Follower *follower) {
    while (follower->ready.count > 0 && follower->waits[follower->ready.items[0].id] == NO_ID) {
        heap_pop(&follower->ready);
    }
    return follower->ready.count > 0;
}

static uint32_t choose_strand(Follower *follower) {
    uint32_t best = follower->ready.items[0].id, tier = follower->tiers[best];
    uint32_t now = follower->bands.items.count + 1;
    float least = staleness(follower, best);
    for (uint32_t i = 0; i < follower->recent_count; i++) {
        uint32_t class_id = follower->recent[i];
        Readers readers = unfinished_readers(follower->strands, follower->waits, class_id,
                                             &follower->classes[class_id].passed, READERS_SCANNED);
        for (uint32_t at = 0; at < readers.count; at++) {
            uint32_t strand = readers.items[at];
            if (follower->waits[strand] == 0 && follower->tiers[strand] == tier &&
                follower->scored_at[strand] != now) {
                float score = staleness(follower, strand);
                follower->scored_at[strand] = now;
                best = score < least ? strand : best;
                least = score < least ? score : least;
            }
        }
    }
    return best;
}

/* Moves the class to the front of the recent ones, or out of them when it has no readers left. */
static void refresh(Follower *follower, uint32_t class_id) {
    uint32_t kept[RECENT_CLASSES], count = 0;
    follower->classes[class_id].last_used = follower->clock;
    if (follower->classes[class_id].remaining > 0) {
        kept[count++] = class_id;
    }
    for (uint32_t i = 0; i < follower->recent_count && count < RECENT_CLASSES; i++) {
        if (follower->recent[i] != class_id) {
            kept[count++] = follower->recent[i];
        }
    }
    for (follower->recent_count = 0; follower->recent_count < count; follower->recent_count++) {
        follower->recent[follower->recent_count] = kept[follower->recent_count];
    }
}

static void use_classes(Follower *follower, uint32_t strand) {
    const Strands *strands = follower->strands;
    int64_t start = follower->clock;
    FOR_EACH_IN(class_id, strands->classes, strand) {
        int64_t last_used = follower->classes[*class_id].last_used;
        bool is_stale =
            last_used == 0 || (float)(start - last_used) > follower->grouping.reach * CACHE_WEIGHT;
        follower->clock += is_stale ? strands->class_weights[*class_id] : 1;
    }
    FOR_EACH_IN(class_id, strands->classes, strand) {
        follower->classes[*class_id].remaining--;
        refresh(follower, *class_id);
    }
}

static void run_strand(Follower *follower, uint32_t strand) {
    const Strands *strands = follower->strands;
    const Leads *leads = follower->leads;
    follower->waits[strand] = NO_ID;
    use_classes(follower, strand);
    FOR_EACH_IN(lead, strands->leads, strand) {
        FOR_EACH_IN(tile, leads->tiles, *lead) {
            if (leads->maker[*tile] == *lead && strands->class_of[*tile] != NO_ID) {
                follower->clock += tile_weight(leads->problem, *tile);
                refresh(follower, strands->class_of[*tile]);
            }
        }
        FOR_EACH_IN(later, leads->after, *lead) {
            uint32_t other = strands->of_lead[*later];
            if (follower->waits[other] != NO_ID && --follower->waits[other] == 0) {
                mark_ready(follower, other);
            }
        }
    }
    VEC_PUSH(follower->region, &follower->bands.items, strand);
    lists_end_one(follower->region, &follower->bands);
}

Lists follow_freshness(Region *region, const Leads *leads, const Strands *strands,
                       Grouping grouping) {
    Follower follower = {.region = region,
                         .leads = leads,
                         .strands = strands,
                         .grouping = grouping,
                         .classes = NEW_ARRAY(region, Freshness, strands->class_count),
                         .waits = count_strand_waits(region, leads, strands),
                         .tiers = NEW_ARRAY(region, uint32_t, strands->count),
                         .scored_at = NEW_ARRAY(region, uint32_t, strands->count),
                         .clock = 1};
    assign_tiers(&follower);
    for (uint32_t class_id = 0; class_id < strands->class_count; class_id++) {
        follower.classes[class_id].remaining = list_length(strands->readers, class_id);
    }
    for (uint32_t strand = 0; strand < strands->count; strand++) {
        if (follower.waits[strand] == 0) {
            mark_ready(&follower, strand);
        }
    }
    while (has_ready_strand(&follower)) {
        run_strand(&follower, choose_strand(&follower));
    }
    return lists_built(region, &follower.bands);
}
