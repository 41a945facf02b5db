/* Interleaves the strands of each band, so that they use a shared tile at about the same time. */
#include "base/sort.h"
#include "plan/spill/orders.h"

enum { TICKS = 1 << 12 }; /* the time that one strand takes when it runs alone */

typedef struct {
    const Leads *leads;
    const Strands *strands;
    const Weave *weave;
    uint32_t *remaining; /* by tile: its touchers still to come */
    int64_t *held;       /* by place in the current strand: its own weight after that lead */
    bool *reads_shared;  /* likewise: that lead touches a tile in a class */
    Keyed *timed;        /* the leads so far */
    uint32_t count;
} Weaver;

static void measure_held(Weaver *weaver, uint32_t strand) {
    const Leads *leads = weaver->leads;
    int64_t held = 0;
    uint32_t place = 0;
    FOR_EACH_IN(lead, weaver->strands->leads, strand) {
        weaver->reads_shared[place] = false;
        FOR_EACH_IN(tile, leads->tiles, *lead) {
            if (weaver->strands->class_of[*tile] != NO_ID) {
                weaver->reads_shared[place] = true;
                continue;
            }
            if (weaver->remaining[*tile] == 0) {
                weaver->remaining[*tile] = list_length(leads->touchers, *tile);
                held += tile_weight(leads->problem, *tile);
            }
            if (--weaver->remaining[*tile] == 0) {
                held -= tile_weight(leads->problem, *tile);
            }
        }
        weaver->held[place++] = held;
    }
}

static bool is_least(const int64_t *held, uint32_t place, uint32_t first, uint32_t end) {
    for (uint32_t other = first; other < end; other++) {
        if (held[other] < held[place]) {
            return false;
        }
    }
    return true;
}

/* One side is enough, since what a strand holds rises at its start and falls at its end. */
static bool yields_after(const Weaver *weaver, uint32_t place, uint32_t length) {
    uint32_t radius = weaver->weave->radius;
    return radius == 0 ||
           (place + 1 < length && weaver->reads_shared[place + 1] &&
            ((place >= radius && is_least(weaver->held, place, place - radius, place)) ||
             is_least(weaver->held, place, place, min_u32(length, place + radius + 1))));
}

/* The strand runs from `start` for `span` ticks. */
static void time_strand(Weaver *weaver, uint32_t strand, uint64_t start, uint64_t span) {
    uint32_t length = list_length(weaver->strands->leads, strand), place = 0;
    uint64_t time = start;
    if (weaver->weave->radius > 0) {
        measure_held(weaver, strand);
    }
    FOR_EACH_IN(lead, weaver->strands->leads, strand) {
        weaver->timed[weaver->count++] = (Keyed){time, *lead};
        if (yields_after(weaver, place++, length)) {
            time = start + span * place / length;
        }
    }
}

/* Bands of one strand each are woven as if they were one band. */
static void time_bands(Weaver *weaver, Lists bands, uint32_t band_count) {
    const Weave *weave = weaver->weave;
    uint32_t width = max_u32(1, weave->quarters / 4), first = 0;
    for (uint32_t band = 0; band < band_count; band++) {
        if (band > 0 && list_length(bands, band) + list_length(bands, band - 1) > 2) {
            first = bands.first[band];
        }
        for (uint32_t i = bands.first[band]; i < bands.first[band + 1]; i++) {
            if (weave->staggers) {
                time_strand(weaver, bands.items[i], (uint64_t)i * TICKS,
                            (uint64_t)weave->quarters * TICKS / 4);
            } else {
                time_strand(weaver, bands.items[i], (uint64_t)(i - (i - first) % width) * TICKS,
                            TICKS);
            }
        }
    }
}

static bool is_legal(const Leads *leads, const uint64_t *places) {
    for (LeadId lead = 0; lead < leads->count; lead++) {
        FOR_EACH_IN(earlier, leads->before, lead) {
            if (places[*earlier] > places[lead]) {
                return false;
            }
        }
    }
    return true;
}

LeadId *weave_leads(Region *region, const Leads *leads, const Strands *strands,
                    const Weave *weave) {
    Weaver weaver = {.leads = leads,
                     .strands = strands,
                     .weave = weave,
                     .remaining = NEW_ARRAY(region, uint32_t, leads->problem->tiles.count),
                     .held = NEW_ARRAY(region, int64_t, leads->count),
                     .reads_shared = NEW_ARRAY(region, bool, leads->count),
                     .timed = NEW_ARRAY(region, Keyed, leads->count)};
    uint32_t band_count = strands->count;
    Lists bands = weave->grouping.reach > 0
                      ? follow_freshness(region, leads, strands, weave->grouping)
                      : form_bands(region, leads, strands, weave->grouping, &band_count);
    time_bands(&weaver, bands, band_count);
    sort_keyed(weaver.timed, leads->count);
    uint64_t *places = NEW_ARRAY(region, uint64_t, leads->count);
    LeadId *order = NEW_ARRAY(region, LeadId, leads->count);
    for (uint32_t place = 0; place < leads->count; place++) {
        order[place] = weaver.timed[place].id;
        places[order[place]] = place;
    }
    return is_legal(leads, places) ? order : order_by_keys(region, leads, places);
}
