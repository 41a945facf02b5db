/* Gives each step of a batch one bit, and floods the bits twice: through the Dag, which shows the
 * steps that they do reach, and through the unions and needs, which shows those that they must. A
 * flood visits only what it reaches, and stops at the last step that the batch is needed for. */
#include "verify/needs/flood.h"

#include "base/arith.h"
#include "base/bits.h"
#include "base/sort.h"

enum { MASK_WORDS = FLOOD_BATCH / WORD_BITS, UNMET_LIMIT = 10 };

typedef struct {
    uint64_t words[MASK_WORDS];
} Mask;

typedef struct {
    Region *region;
    const Dag *dag;
    Mask *masks;
    uint64_t *waiting; /* a bit for each step that is reached and not yet passed on */
    IdVec reached;
} Flood;

typedef struct {
    const Keyed *sources;
    uint32_t count;
} Batch;

static Flood flood_new(Region *region, const Dag *dag) {
    return (Flood){.region = region,
                   .dag = dag,
                   .masks = NEW_ARRAY(region, Mask, dag->step_count),
                   .waiting = NEW_ARRAY(region, uint64_t, dag->step_count / WORD_BITS + 1)};
}

static void pass_on(Flood *flood, StepId step, StepId last) {
    const Dag *dag = flood->dag;
    Mask mask = flood->masks[step];
    VEC_PUSH(flood->region, &flood->reached, step);
    for (uint32_t i = dag->first_successor[step];
         i < dag->first_successor[step + 1] && dag->successors[i] <= last; i++) {
        for (uint32_t word = 0; word < MASK_WORDS; word++) {
            flood->masks[dag->successors[i]].words[word] |= mask.words[word];
        }
        bits_add(flood->waiting, dag->successors[i]);
    }
}

/* No source comes after `last`. */
static void spread(Flood *flood, Batch batch, StepId last) {
    for (uint32_t i = 0; i < flood->reached.count; i++) {
        flood->masks[flood->reached.items[i]] = (Mask){0};
    }
    flood->reached.count = 0;
    StepId first = last;
    for (uint32_t i = 0; i < batch.count; i++) {
        bits_add(flood->masks[batch.sources[i].id].words, i);
        bits_add(flood->waiting, batch.sources[i].id);
        first = min_u32(first, batch.sources[i].id);
    }
    for (uint32_t word = first / WORD_BITS; word <= last / WORD_BITS; word++) {
        while (flood->waiting[word]) {
            StepId step = bits_least(word, flood->waiting[word]);
            flood->waiting[word] &= flood->waiting[word] - 1;
            pass_on(flood, step, last);
        }
    }
}

/* The open needs as a Dag: the steps, then the unions, then the steps again as the later sides. */
typedef struct {
    Dag dag;
    uint32_t first_later;
    uint32_t *horizons; /* for each step and union: 1 + the last step that needs it, or 0 */
} Demand;

static Demand find_demand(Region *scratch, const Needs *needs) {
    uint32_t step_count = needs->dag->step_count;
    Demand demand = {.first_later = step_count + needs->unions.count};
    uint32_t *horizons = demand.horizons = NEW_ARRAY(scratch, uint32_t, demand.first_later);
    EdgeVec edges = {0};
    for (uint32_t i = 0; i < needs->open.count; i++) {
        Need need = needs->open.items[i];
        horizons[need.earlier] = max_u32(horizons[need.earlier], need.later + 1);
        VEC_PUSH(scratch, &edges,
                 (Edge){.from = need.earlier, .to = demand.first_later + need.later});
    }
    for (StepSet set = demand.first_later; set-- > step_count;) {
        Union both = needs->unions.items[set - step_count];
        if (horizons[set]) {
            horizons[both.left] = max_u32(horizons[both.left], horizons[set]);
            horizons[both.right] = max_u32(horizons[both.right], horizons[set]);
            VEC_PUSH(scratch, &edges, (Edge){.from = both.left, .to = set});
            VEC_PUSH(scratch, &edges, (Edge){.from = both.right, .to = set});
        }
    }
    demand.dag = dag_new(scratch, demand.first_later + step_count, edges.items, edges.count);
    return demand;
}

/* Steps that are needed about equally far ahead share batches, so that a few long needs do not
 * make every flood long. */
static Batch list_sources(Region *scratch, const Demand *demand, uint32_t step_count) {
    Keyed *sources = NEW_ARRAY(scratch, Keyed, step_count);
    uint32_t count = 0;
    for (StepId step = 0; step < step_count; step++) {
        if (demand->horizons[step]) {
            uint32_t distance = max_u32(demand->horizons[step], step) - step;
            sources[count++] = (Keyed){(uint64_t)__builtin_clz(distance | FLOOD_BATCH) / 2, step};
        }
    }
    sort_keyed(sources, count);
    return (Batch){sources, count};
}

static StepId batch_horizon(const Demand *demand, Batch batch) {
    StepId last = 0;
    for (uint32_t i = 0; i < batch.count; i++) {
        StepId source = batch.sources[i].id;
        last = max_u32(last, max_u32(source, demand->horizons[source] - 1));
    }
    return last;
}

/* A bit that is wanted and absent, or NO_ID. */
static uint32_t missing_bit(const Mask *wanted, const Mask *present) {
    for (uint32_t word = 0; word < MASK_WORDS; word++) {
        uint64_t missing = wanted->words[word] & ~present->words[word];
        if (missing) {
            return bits_least(word, missing);
        }
    }
    return NO_ID;
}

NeedVec flood_unmet(const Needs *needs) {
    Region *scratch = region_new();
    Demand demand = find_demand(scratch, needs);
    Batch all = list_sources(scratch, &demand, needs->dag->step_count);
    Flood present = flood_new(scratch, needs->dag);
    Flood wanted = flood_new(scratch, &demand.dag);
    NeedVec unmet = {0};
    for (uint32_t done = 0; done < all.count && unmet.count < UNMET_LIMIT; done += FLOOD_BATCH) {
        Batch batch = {all.sources + done, min_u32(all.count - done, FLOOD_BATCH)};
        StepId last = batch_horizon(&demand, batch);
        spread(&present, batch, last);
        spread(&wanted, batch, demand.first_later + last);
        for (uint32_t i = 0; i < wanted.reached.count && unmet.count < UNMET_LIMIT; i++) {
            uint32_t node = wanted.reached.items[i];
            StepId later = node - demand.first_later;
            uint32_t bit = node < demand.first_later
                               ? NO_ID
                               : missing_bit(&wanted.masks[node], &present.masks[later]);
            if (bit != NO_ID) {
                VEC_PUSH(needs->region, &unmet, (Need){batch.sources[bit].id, later});
            }
        }
    }
    region_free(scratch);
    return unmet;
}
