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
    uint32_t *waits;  /* by strand; NO_ID once it has run */
    uint32_t *stages; /* by strand: its layer, divided by how many are taken at a time */
    uint32_t *scored_at;
    Heap ready;
    int64_t clock;                                 /* the weight that has entered the cache */
    uint32_t recent[RECENT_CLASSES], recent_count; /* the latest first */
    ListsBuilder bands;
} Greedy;

/* Strands are numbered in a legal order. Layers count from the inputs, or back from the results. */
static void assign_stages(Greedy *greedy) {
    const Strands *strands = greedy->strands;
    bool backwards = greedy->grouping.flips;
    uint32_t *layers = greedy->stages, deepest = 0;
    for (uint32_t i = 0; i < strands->count; i++) {
        uint32_t strand = backwards ? strands->count - 1 - i : i;
        FOR_EACH_IN(lead, strands->leads, strand) {
            FOR_EACH_IN(other, backwards ? greedy->leads->after : greedy->leads->before, *lead) {
                uint32_t neighbour = strands->of_lead[*other];
                layers[strand] = max_u32(layers[strand], layers[neighbour] + (neighbour != strand));
            }
        }
        deepest = max_u32(deepest, layers[strand]);
    }
    uint32_t fused = greedy->grouping.height, shift = (uint32_t)(greedy->grouping.seed % fused);
    for (uint32_t strand = 0; strand < strands->count; strand++) {
        layers[strand] = ((backwards ? deepest - layers[strand] : layers[strand]) + shift) / fused;
    }
}

/* With nothing fresh, it starts from the strand that has least to load: one at an edge. */
static void mark_ready(Greedy *greedy, uint32_t strand) {
    uint64_t key = (uint64_t)greedy->stages[strand] << 32;
    key |=
        greedy->grouping.height == ALL_LAYERS ? 0 : list_length(greedy->strands->classes, strand);
    heap_push(greedy->region, &greedy->ready, key, strand);
}

/* What it would load, less a share of what it helps to free, for each byte that it reads. */
static float staleness(const Greedy *greedy, uint32_t strand) {
    float missing = 0, total = 1;
    FOR_EACH_IN(class_id, greedy->strands->classes, strand) {
        const Freshness *state = &greedy->classes[*class_id];
        float weight = (float)greedy->strands->class_weights[*class_id];
        float age =
            (float)(greedy->clock - state->last_used) / (greedy->grouping.reach * CACHE_WEIGHT);
        float freshness = state->last_used == 0 || age > 1 ? 0 : 1 - age * age;
        float finishing = greedy->grouping.zigzags ? 0.1F : 1;
        missing += weight * (1 - freshness * (1 + finishing / (float)state->remaining));
        total += weight;
    }
    return missing / total;
}

/* False once all have run. */
static bool has_ready_strand(Greedy *greedy) {
    while (greedy->ready.count > 0 && greedy->waits[greedy->ready.items[0].id] == NO_ID) {
        heap_pop(&greedy->ready);
    }
    return greedy->ready.count > 0;
}

static uint32_t choose_strand(Greedy *greedy) {
    Lists readers = greedy->strands->readers;
    uint32_t best = greedy->ready.items[0].id, stage = greedy->stages[best];
    uint32_t now = greedy->bands.items.count + 1;
    float least = staleness(greedy, best);
    for (uint32_t i = 0; i < greedy->recent_count; i++) {
        uint32_t class_id = greedy->recent[i], *passed = &greedy->classes[class_id].passed;
        const uint32_t *items = readers.items + readers.first[class_id];
        while (greedy->waits[items[*passed]] == NO_ID) {
            ++*passed;
        }
        uint32_t end = min_u32(list_length(readers, class_id), *passed + READERS_SCANNED);
        for (uint32_t at = *passed; at < end; at++) {
            uint32_t strand = items[at];
            if (greedy->waits[strand] == 0 && greedy->stages[strand] == stage &&
                greedy->scored_at[strand] != now) {
                float score = staleness(greedy, strand);
                greedy->scored_at[strand] = now;
                best = score < least ? strand : best;
                least = score < least ? score : least;
            }
        }
    }
    return best;
}

/* Moves the class to the front of the recent ones, or out of them when it has no readers left. */
static void refresh(Greedy *greedy, uint32_t class_id) {
    uint32_t kept[RECENT_CLASSES], count = 0;
    greedy->classes[class_id].last_used = greedy->clock;
    if (greedy->classes[class_id].remaining > 0) {
        kept[count++] = class_id;
    }
    for (uint32_t i = 0; i < greedy->recent_count && count < RECENT_CLASSES; i++) {
        if (greedy->recent[i] != class_id) {
            kept[count++] = greedy->recent[i];
        }
    }
    for (greedy->recent_count = 0; greedy->recent_count < count; greedy->recent_count++) {
        greedy->recent[greedy->recent_count] = kept[greedy->recent_count];
    }
}

static void use_classes(Greedy *greedy, uint32_t strand) {
    const Strands *strands = greedy->strands;
    int64_t start = greedy->clock;
    FOR_EACH_IN(class_id, strands->classes, strand) {
        int64_t last_used = greedy->classes[*class_id].last_used;
        bool is_stale =
            last_used == 0 || (float)(start - last_used) > greedy->grouping.reach * CACHE_WEIGHT;
        greedy->clock += is_stale ? strands->class_weights[*class_id] : 1;
    }
    FOR_EACH_IN(class_id, strands->classes, strand) {
        greedy->classes[*class_id].remaining--;
        refresh(greedy, *class_id);
    }
}

static void run_strand(Greedy *greedy, uint32_t strand) {
    const Strands *strands = greedy->strands;
    const Leads *leads = greedy->leads;
    greedy->waits[strand] = NO_ID;
    use_classes(greedy, strand);
    FOR_EACH_IN(lead, strands->leads, strand) {
        FOR_EACH_IN(tile, leads->tiles, *lead) {
            if (leads->maker[*tile] == *lead && strands->class_of[*tile] != NO_ID) {
                greedy->clock += tile_weight(leads->problem, *tile);
                refresh(greedy, strands->class_of[*tile]);
            }
        }
        FOR_EACH_IN(later, leads->after, *lead) {
            uint32_t other = strands->of_lead[*later];
            if (greedy->waits[other] != NO_ID && --greedy->waits[other] == 0) {
                mark_ready(greedy, other);
            }
        }
    }
    VEC_PUSH(greedy->region, &greedy->bands.items, strand);
    lists_end_one(greedy->region, &greedy->bands);
}

Lists follow_freshness(Region *region, const Leads *leads, const Strands *strands,
                       Grouping grouping) {
    Greedy greedy = {.region = region,
                     .leads = leads,
                     .strands = strands,
                     .grouping = grouping,
                     .classes = NEW_ARRAY(region, Freshness, strands->class_count),
                     .waits = count_strand_waits(region, leads, strands),
                     .stages = NEW_ARRAY(region, uint32_t, strands->count),
                     .scored_at = NEW_ARRAY(region, uint32_t, strands->count),
                     .clock = 1};
    assign_stages(&greedy);
    for (uint32_t class_id = 0; class_id < strands->class_count; class_id++) {
        greedy.classes[class_id].remaining = list_length(strands->readers, class_id);
    }
    for (uint32_t strand = 0; strand < strands->count; strand++) {
        if (greedy.waits[strand] == 0) {
            mark_ready(&greedy, strand);
        }
    }
    while (has_ready_strand(&greedy)) {
        run_strand(&greedy, choose_strand(&greedy));
    }
    return lists_built(region, &greedy.bands);
}
