/* Orders of the leads that are built from the graph's structure. Each is legal.
 *
 * A walk gives a first order. A weave then cuts an order into strands (accumulation chains, or
 * whole independent computations), gathers strands that share inputs into bands, and interleaves
 * them: it finds a blocked loop nest again in the unrolled graph. */
#ifndef SCHEDC_PLAN_SPILL_ORDERS_H
#define SCHEDC_PLAN_SPILL_ORDERS_H

#include "plan/spill/leads.h"

/* How a depth-first walk back from the results chooses among a lead's inputs. The last two
 * stand for given orders: the listed one, and one that meets the deadlines. */
typedef enum { PULL_DEEPEST, PULL_FIRST, PULL_LAST, PULL_LISTED, PULL_URGENT, PULL_COUNT } Pull;

/* How many of those apply. */
uint32_t pull_count(const Problem *problem);

/* What may overtake that walk. Beyond PUSH_NONE, a lead that frees as much as it takes does. An
 * opener is a lead that waits for no other. PUSH_LEAST takes openers last too, and the others by
 * how much they add. */
typedef enum {
    PUSH_NONE,
    PUSH_FREEING,
    PUSH_OPENERS_LAST,
    PUSH_OPENERS_FIRST,
    PUSH_LEAST,
    PUSH_COUNT
} Push;

/* The results are taken from the deepest on, or with `from_edge` from one end of the graph to the
 * other. */
LeadId *walk_leads(Region *region, const Leads *leads, Pull pull, bool from_edge, Push push);

/* The legal order that always takes the ready lead with the least key. */
LeadId *order_by_keys(Region *region, const Leads *leads, const uint64_t *keys);

typedef enum { GRAIN_CHAINS, GRAIN_COMPONENTS, GRAIN_COUNT } Grain;

/* By lead: the number of its chain or component, below `leads->count`. */
uint32_t *label_strands(Region *region, const Leads *leads, Grain grain);

/* Strands are numbered by where they end in the order that they were cut from. A class is a set of
 * tiles that the same strands read, such as a row of a matrix. */
typedef struct {
    uint32_t count, class_count;
    uint32_t *of_lead;
    Lists leads;   /* by strand, in order */
    Lists classes; /* by strand */
    Lists readers; /* by class: strands, rising */
    int64_t *class_weights;
    uint32_t *class_of; /* by tile; NO_ID when it stays inside one strand */
} Strands;

/* Cuts each labelled set of leads into up to `pieces` strands. */
Strands cut_strands(Region *region, const Leads *leads, const uint32_t *labels, const LeadId *order,
                    uint32_t pieces);

/* By strand: the edges into it from others. */
uint32_t *count_strand_waits(Region *region, const Leads *leads, const Strands *strands);

typedef struct {
    const uint32_t *items;
    uint32_t count;
} Readers;

/* Up to `limit` readers of a class, from the first whose `waits` is not NO_ID. `passed` keeps that
 * place from one call to the next. */
static inline Readers unfinished_readers(const Strands *strands, const uint32_t *waits,
                                         uint32_t class_id, uint32_t *passed, uint32_t limit) {
    const uint32_t *items = strands->readers.items + strands->readers.first[class_id];
    uint32_t count = list_length(strands->readers, class_id);
    while (*passed < count && waits[items[*passed]] == NO_ID) {
        ++*passed;
    }
    return (Readers){items + *passed, min_u32(count - *passed, limit)};
}

enum { ALL_LAYERS = 32 };

/* With a `reach`, the strands follow what is fresh and form no bands: then `height` is how many
 * layers are taken at a time, `flips` counts layers from the end, `zigzags` cares less for freeing
 * inputs, and `seed` shifts where the groups of layers part. */
typedef struct {
    float reach;     /* how many caches' worth of other tiles makes an input stale; or 0 */
    uint32_t height; /* the classes that a band holds while the others stream past */
    bool flips;      /* the first band holds the other kind of class */
    bool zigzags;    /* the held classes are visited back and forth */
    uint64_t seed;   /* not 0: bands vary in height, and may turn to hold what was streaming */
} Grouping;

/* The strands in order, as a list for each band. Those of a band do not wait for each other. */
Lists form_bands(Region *region, const Leads *leads, const Strands *strands, Grouping grouping,
                 uint32_t *band_count);

/* The strands in order, each in a list of its own. */
Lists follow_freshness(Region *region, const Leads *leads, const Strands *strands,
                       Grouping grouping);

typedef struct {
    Grouping grouping;
    uint32_t pieces;
    uint32_t quarters; /* how many strands run at once, in quarters */
    bool staggers;     /* they start one after the other, and not in groups */
    /* Not 0: a strand yields only before a shared input, where it holds no more than it does over
     * this many leads. */
    uint32_t radius;
} Weave;

LeadId *weave_leads(Region *region, const Leads *leads, const Strands *strands, const Weave *weave);

#endif
