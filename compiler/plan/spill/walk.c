/* First orders: a depth-first walk back from the results, and list orders on top of it. */
#include "base/sort.h"
#include "plan/spill/dues.h"
#include "plan/spill/orders.h"

typedef struct {
    const Leads *leads;
    Lists inputs;      /* by lead, in the order of visiting */
    uint32_t *visited; /* by lead: how many of its inputs */
    uint32_t *passed;  /* by lead: how many of its successors are known to be done */
    bool *is_done;
    LeadId *stack, *order;
    uint32_t count;
} Walk;

static uint32_t *measure_depths(Region *region, const Leads *leads) {
    uint32_t *depths = NEW_ARRAY(region, uint32_t, leads->count);
    for (LeadId lead = 0; lead < leads->count; lead++) {
        FOR_EACH_IN(earlier, leads->before, lead) {
            depths[lead] = max_u32(depths[lead], depths[*earlier] + 1);
        }
    }
    return depths;
}

static Lists sort_inputs(Region *region, const Leads *leads, const uint32_t *depths, Pull pull) {
    uint32_t count = leads->before.first[leads->count];
    Keyed *keyed = NEW_ARRAY(region, Keyed, count);
    LeadId *inputs = NEW_ARRAY(region, LeadId, count);
    for (uint32_t i = 0; i < count; i++) {
        LeadId input = leads->before.items[i];
        uint32_t key = pull == PULL_DEEPEST ? ~depths[input] : pull == PULL_LAST ? ~i : i;
        keyed[i] = (Keyed){key, input};
    }
    for (LeadId lead = 0; lead < leads->count; lead++) {
        sort_keyed(keyed + leads->before.first[lead], list_length(leads->before, lead));
    }
    for (uint32_t i = 0; i < count; i++) {
        inputs[i] = keyed[i].id;
    }
    return (Lists){leads->before.first, inputs};
}

static void pull_inputs(Walk *walk, LeadId result) {
    uint32_t height = 0;
    walk->stack[height++] = result;
    while (height > 0) {
        LeadId lead = walk->stack[height - 1];
        if (walk->visited[lead] < list_length(walk->inputs, lead)) {
            LeadId input = walk->inputs.items[walk->inputs.first[lead] + walk->visited[lead]++];
            if (!walk->is_done[input]) {
                walk->stack[height++] = input;
            }
        } else {
            walk->is_done[lead] = true;
            walk->order[walk->count++] = lead;
            height--;
        }
    }
}

static LeadId open_successor(Walk *walk, LeadId lead) {
    Lists after = walk->leads->after;
    for (; walk->passed[lead] < list_length(after, lead); walk->passed[lead]++) {
        LeadId later = after.items[after.first[lead] + walk->passed[lead]];
        if (!walk->is_done[later]) {
            return later;
        }
    }
    return NO_ID;
}

/* After one result comes one that uses the oldest value still wanted, so that neighbours follow
 * each other whatever their ids. */
static LeadId next_result(Walk *walk, uint32_t *oldest) {
    for (; *oldest < walk->count; ++*oldest) {
        LeadId lead = open_successor(walk, walk->order[*oldest]);
        if (lead != NO_ID) {
            while (list_length(walk->leads->after, lead) > 0) {
                lead = open_successor(walk, lead);
            }
            return lead;
        }
    }
    return NO_ID;
}

/* Lists the leads that are connected with `start`, by their distance from it, at `queue`. */
static uint32_t spread(const Leads *leads, LeadId start, LeadId *queue, uint32_t *marks,
                       uint32_t mark) {
    uint32_t count = 0;
    marks[start] = mark;
    queue[count++] = start;
    for (uint32_t at = 0; at < count; at++) {
        for (int side = 0; side < 2; side++) {
            FOR_EACH_IN(other, side ? leads->after : leads->before, queue[at]) {
                if (marks[*other] != mark) {
                    marks[*other] = mark;
                    queue[count++] = *other;
                }
            }
        }
    }
    return count;
}

/* The result that is furthest from another lies at an edge, as in Cuthill and McKee's ordering. */
static void pull_from_edge(Walk *walk, LeadId any, uint32_t *marks, LeadId *queue) {
    const Leads *leads = walk->leads;
    uint32_t count = spread(leads, any, queue, marks, 1), last = count - 1;
    while (list_length(leads->after, queue[last]) > 0) {
        last--;
    }
    spread(leads, queue[last], queue, marks, 2);
    for (uint32_t at = 0; at < count; at++) {
        if (list_length(leads->after, queue[at]) == 0) {
            pull_inputs(walk, queue[at]);
        }
    }
}

static LeadId *walk_back(Region *region, const Leads *leads, Pull pull, bool from_edge) {
    const uint32_t *depths = measure_depths(region, leads);
    Walk walk = {.leads = leads,
                 .inputs = sort_inputs(region, leads, depths, pull),
                 .visited = NEW_ARRAY(region, uint32_t, leads->count),
                 .passed = NEW_ARRAY(region, uint32_t, leads->count),
                 .is_done = NEW_ARRAY(region, bool, leads->count),
                 .stack = NEW_ARRAY(region, LeadId, leads->count),
                 .order = NEW_ARRAY(region, LeadId, leads->count)};
    Keyed *starts = NEW_ARRAY(region, Keyed, leads->count);
    for (LeadId lead = 0; lead < leads->count; lead++) {
        starts[lead] = (Keyed){pull == PULL_LISTED ? 0 : ~depths[lead], lead};
    }
    sort_keyed(starts, leads->count);
    uint32_t *marks = NEW_ARRAY(region, uint32_t, leads->count);
    LeadId *queue = NEW_ARRAY(region, LeadId, leads->count);
    for (uint32_t i = 0, oldest = 0; i < leads->count; i++) {
        if (from_edge && !walk.is_done[starts[i].id]) {
            pull_from_edge(&walk, starts[i].id, marks, queue);
        }
        LeadId result = walk.is_done[starts[i].id] ? NO_ID : starts[i].id;
        for (; result != NO_ID;
             result = pull == PULL_LISTED ? NO_ID : next_result(&walk, &oldest)) {
            pull_inputs(&walk, result);
        }
    }
    return walk.order;
}

typedef struct {
    Region *region;
    const Leads *leads;
    Push push;
    const uint64_t *keys; /* by lead; below 2^32 */
    uint32_t *waits;      /* by lead; NO_ID once it is in the order */
    Heap ready;

    /* With a `push`. */
    int64_t *growth;     /* by lead: the weight that it would take, less what it would free */
    uint32_t *remaining; /* by tile: touchers not yet in the order */
} Lister;

static void offer(Lister *lister, LeadId lead) {
    uint64_t tier = 0;
    if (lister->push != PUSH_NONE && lister->growth[lead] > 0) {
        bool is_opener = list_length(lister->leads->before, lead) == 0;
        bool yields = is_opener ? lister->push == PUSH_OPENERS_LAST || lister->push == PUSH_LEAST
                                : lister->push == PUSH_OPENERS_FIRST;
        tier = (uint64_t)(1 + yields) << 30;
        if (lister->push == PUSH_LEAST && !is_opener) {
            tier |= min_u64((uint64_t)lister->growth[lead], (1 << 30) - 1);
        }
    }
    heap_push(lister->region, &lister->ready, tier << 32 | lister->keys[lead], lead);
}

static void free_by_last_toucher(Lister *lister, TileId tile) {
    FOR_EACH_IN(lead, lister->leads->touchers, tile) {
        if (lister->waits[*lead] != NO_ID) {
            lister->growth[*lead] -= tile_weight(lister->leads->problem, tile);
            if (lister->waits[*lead] == 0) {
                offer(lister, *lead);
            }
        }
    }
}

/* Tiles that leads load are left out: bands see to those. */
static void count_touches(Lister *lister, LeadId lead) {
    FOR_EACH_IN(tile, lister->leads->tiles, lead) {
        if (lister->leads->maker[*tile] != NO_ID && --lister->remaining[*tile] == 1) {
            free_by_last_toucher(lister, *tile);
        }
    }
}

static void weigh_growth(Lister *lister) {
    const Leads *leads = lister->leads;
    lister->growth = NEW_ARRAY(lister->region, int64_t, leads->count);
    lister->remaining = NEW_ARRAY(lister->region, uint32_t, leads->problem->tiles.count);
    for (TileId tile = 0; tile < leads->problem->tiles.count; tile++) {
        lister->remaining[tile] = list_length(leads->touchers, tile);
        if (leads->maker[tile] != NO_ID && lister->remaining[tile] > 1) {
            lister->growth[leads->maker[tile]] += tile_weight(leads->problem, tile);
        }
    }
}

static LeadId *list_leads(Region *region, const Leads *leads, const uint64_t *keys, Push push) {
    Lister lister = {.region = region, .leads = leads, .push = push, .keys = keys};
    lister.waits = NEW_ARRAY(region, uint32_t, leads->count);
    if (push != PUSH_NONE) {
        weigh_growth(&lister);
    }
    for (LeadId lead = 0; lead < leads->count; lead++) {
        lister.waits[lead] = list_length(leads->before, lead);
        if (lister.waits[lead] == 0) {
            offer(&lister, lead);
        }
    }
    LeadId *order = NEW_ARRAY(region, LeadId, leads->count);
    for (uint32_t count = 0; count < leads->count;) {
        LeadId lead = heap_pop(&lister.ready).id;
        if (lister.waits[lead] == NO_ID) {
            continue;
        }
        lister.waits[lead] = NO_ID;
        order[count++] = lead;
        if (push != PUSH_NONE) {
            count_touches(&lister, lead);
        }
        FOR_EACH_IN(later, leads->after, lead) {
            if (--lister.waits[*later] == 0) {
                offer(&lister, *later);
            }
        }
    }
    return order;
}

LeadId *order_by_keys(Region *region, const Leads *leads, const uint64_t *keys) {
    return list_leads(region, leads, keys, PUSH_NONE);
}

uint32_t pull_count(const Problem *problem) {
    return problem->dues && problem->dues->urgencies ? PULL_COUNT : PULL_URGENT;
}

static LeadId *order_by_urgency(Region *region, const Leads *leads) {
    uint64_t *keys = NEW_ARRAY(region, uint64_t, leads->count);
    for (LeadId lead = 0; lead < leads->count; lead++) {
        keys[lead] = leads->problem->dues->urgencies[lead_node(leads, lead)];
    }
    return order_by_keys(region, leads, keys);
}

LeadId *walk_leads(Region *region, const Leads *leads, Pull pull, bool from_edge, Push push) {
    LeadId *order = pull == PULL_URGENT ? order_by_urgency(region, leads)
                                        : walk_back(region, leads, pull, from_edge);
    if (push == PUSH_NONE) {
        return order;
    }
    uint64_t *keys = NEW_ARRAY(region, uint64_t, leads->count);
    for (uint32_t place = 0; place < leads->count; place++) {
        keys[order[place]] = place;
    }
    return list_leads(region, leads, keys, push);
}
