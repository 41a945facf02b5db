/* Finds strands, and the classes of tiles that they share. */
#include "base/random.h"
#include "base/sets.h"
#include "base/sort.h"
#include "plan/spill/orders.h"

/* A lead continues the longest chain among those that lead nowhere else. Chains that are made so
 * never wait for each other in a circle. */
static uint32_t *label_chains(Region *region, const Leads *leads) {
    uint32_t *labels = NEW_ARRAY(region, uint32_t, leads->count);
    uint32_t *lengths = NEW_ARRAY(region, uint32_t, leads->count);
    for (LeadId lead = 0; lead < leads->count; lead++) {
        labels[lead] = lead;
        FOR_EACH_IN(earlier, leads->before, lead) {
            uint32_t chain = labels[*earlier];
            if (list_length(leads->after, *earlier) == 1 &&
                lengths[chain] > lengths[labels[lead]]) {
                labels[lead] = chain;
            }
        }
        lengths[labels[lead]]++;
    }
    return labels;
}

static uint32_t *label_components(Region *region, const Leads *leads) {
    Sets sets = sets_new(region, leads->count);
    for (LeadId lead = 0; lead < leads->count; lead++) {
        FOR_EACH_IN(earlier, leads->before, lead) {
            sets_unite(sets, *earlier, lead);
        }
    }
    uint32_t *labels = NEW_ARRAY(region, uint32_t, leads->count);
    for (LeadId lead = 0; lead < leads->count; lead++) {
        labels[lead] = sets_leader(sets, lead);
    }
    return labels;
}

uint32_t *label_strands(Region *region, const Leads *leads, Grain grain) {
    return grain == GRAIN_CHAINS ? label_chains(region, leads) : label_components(region, leads);
}

static bool reads_from_outside(const Leads *leads, const uint32_t *labels, LeadId lead) {
    FOR_EACH_IN(tile, leads->tiles, lead) {
        if (leads->maker[*tile] == NO_ID || labels[leads->maker[*tile]] != labels[lead]) {
            return true;
        }
    }
    return false;
}

/* The pieces of a set share out equally the leads that read from outside it. Returns, by lead, the
 * first lead of its piece. */
static LeadId *cut_pieces(Region *region, const Leads *leads, const uint32_t *labels,
                          const LeadId *order, uint32_t pieces) {
    typedef struct {
        uint32_t readers, seen, piece;
        LeadId head; /* one more than it */
    } Cutting;
    Cutting *sets = NEW_ARRAY(region, Cutting, leads->count);
    bool *is_reader = NEW_ARRAY(region, bool, leads->count);
    LeadId *heads = NEW_ARRAY(region, LeadId, leads->count);
    for (LeadId lead = 0; pieces > 1 && lead < leads->count; lead++) {
        is_reader[lead] = reads_from_outside(leads, labels, lead);
        sets[labels[lead]].readers += is_reader[lead];
    }
    for (uint32_t place = 0; place < leads->count; place++) {
        LeadId lead = order[place];
        Cutting *set = &sets[labels[lead]];
        uint32_t piece = is_reader[lead] && set->readers >= 2 * pieces
                             ? (uint32_t)((uint64_t)set->seen++ * pieces / set->readers)
                             : set->piece;
        if (set->head == 0 || piece != set->piece) {
            set->head = lead + 1;
            set->piece = piece;
        }
        heads[lead] = set->head - 1;
    }
    return heads;
}

static void number_strands(Region *region, Strands *strands, const Leads *leads,
                           const LeadId *heads, const LeadId *order) {
    uint32_t *from_end = region_no_ids(region, leads->count);
    for (uint32_t place = leads->count; place-- > 0;) {
        if (from_end[heads[order[place]]] == NO_ID) {
            from_end[heads[order[place]]] = strands->count++;
        }
    }
    uint32_t *first = NEW_ARRAY(region, uint32_t, (size_t)strands->count + 2);
    LeadId *members = NEW_ARRAY(region, LeadId, leads->count);
    strands->of_lead = NEW_ARRAY(region, uint32_t, leads->count);
    for (LeadId lead = 0; lead < leads->count; lead++) {
        strands->of_lead[lead] = strands->count - 1 - from_end[heads[lead]];
        first[strands->of_lead[lead] + 2]++;
    }
    sum_counts(first, (size_t)strands->count + 2);
    for (uint32_t place = 0; place < leads->count; place++) {
        members[first[strands->of_lead[order[place]] + 1]++] = order[place];
    }
    strands->leads = (Lists){first, members};
}

/* A hash of the strands that read the tile and did not make it; 0 if it stays in one strand. */
static uint64_t hash_readers(const Leads *leads, const Strands *strands, TileId tile,
                             TileId *seen_by) {
    uint64_t hash = 0;
    uint32_t count = 0;
    if (leads->maker[tile] != NO_ID) {
        seen_by[strands->of_lead[leads->maker[tile]]] = tile;
    }
    FOR_EACH_IN(lead, leads->touchers, tile) {
        uint32_t strand = strands->of_lead[*lead];
        if (seen_by[strand] != tile) {
            seen_by[strand] = tile;
            hash += mix_bits((uint64_t)strand + 1);
            count++;
        }
    }
    return count + (leads->maker[tile] != NO_ID) > 1 ? hash | 1 : 0;
}

/* Returns each tile's class, or NO_ID. */
static uint32_t *find_classes(Region *region, Strands *strands, const Leads *leads) {
    uint32_t tile_count = leads->problem->tiles.count;
    TileId *seen_by = region_no_ids(region, strands->count);
    VEC(Keyed) shared = {0};
    for (TileId tile = 0; tile < tile_count; tile++) {
        uint64_t hash = list_length(leads->touchers, tile) > 1
                            ? hash_readers(leads, strands, tile, seen_by)
                            : 0;
        if (hash != 0) {
            VEC_PUSH(region, &shared, (Keyed){hash, tile});
        }
    }
    sort_keyed(shared.items, shared.count);
    uint32_t *class_of = region_no_ids(region, tile_count);
    strands->class_weights = NEW_ARRAY(region, int64_t, shared.count);
    for (uint32_t i = 0; i < shared.count; i++) {
        TileId tile = shared.items[i].id;
        strands->class_count += i == 0 || shared.items[i].key != shared.items[i - 1].key;
        class_of[tile] = strands->class_count - 1;
        strands->class_weights[class_of[tile]] += tile_weight(leads->problem, tile);
    }
    return class_of;
}

static void list_classes(Region *region, Strands *strands, const Leads *leads) {
    uint32_t *seen_by = region_no_ids(region, strands->class_count);
    ListsBuilder classes = {0};
    for (uint32_t strand = 0; strand < strands->count; strand++) {
        FOR_EACH_IN(lead, strands->leads, strand) {
            FOR_EACH_IN(tile, leads->tiles, *lead) {
                uint32_t class_id = strands->class_of[*tile];
                LeadId maker = leads->maker[*tile];
                if (class_id != NO_ID && seen_by[class_id] != strand &&
                    (maker == NO_ID || strands->of_lead[maker] != strand)) {
                    seen_by[class_id] = strand;
                    VEC_PUSH(region, &classes.items, class_id);
                }
            }
        }
        lists_end_one(region, &classes);
    }
    strands->classes = lists_built(region, &classes);
    strands->readers =
        lists_inverted(region, strands->classes, strands->count, strands->class_count);
}

Strands cut_strands(Region *region, const Leads *leads, const uint32_t *labels, const LeadId *order,
                    uint32_t pieces) {
    Strands strands = {0};
    number_strands(region, &strands, leads, cut_pieces(region, leads, labels, order, pieces),
                   order);
    strands.class_of = find_classes(region, &strands, leads);
    list_classes(region, &strands, leads);
    return strands;
}

uint32_t *count_strand_waits(Region *region, const Leads *leads, const Strands *strands) {
    uint32_t *waits = NEW_ARRAY(region, uint32_t, strands->count);
    for (LeadId lead = 0; lead < leads->count; lead++) {
        FOR_EACH_IN(earlier, leads->before, lead) {
            waits[strands->of_lead[lead]] += strands->of_lead[*earlier] != strands->of_lead[lead];
        }
    }
    return waits;
}
