/* Finds the tile sizes that the user left out, for one space choice.
 *
 * Each free size is a knob with a short ladder of values. From each of a few starts, the search
 * turns one knob to any rung, or two by a little, for as long as that lowers the cost. */
#include <math.h>

#include "base/arith.h"
#include "expand/nest/steps.h"

enum {
    RUNG_LIMIT = 40,
    KNOB_LIMIT = NEST_LOOP_LIMIT + NEST_SPACE_LIMIT + 1,
    LARGEST_CHOSEN_SIZE = 65536,
    SEARCH_STEPS = 3000000, /* for all space choices; a design takes its groups times its loops */
    USUAL_PES = 64,
};

/* By target. Without a limit from the user, a design pays for going over these. */
static const double USUAL_BYTES[] = {1024 * 1024, 256 * 1024};
static const int64_t MOST_SIMD[] = {256, 8};

/* Each knob starts at its first rung from one of these up. */
typedef struct {
    int64_t size, pes;
} Start;

static const Start STARTS[] = {{1, 1}, {8, 8}, {32, 2}, {128, 2}};

typedef struct {
    int64_t *size;
    int64_t rungs[RUNG_LIMIT];
    uint32_t rung_count;
} Knob;

typedef struct {
    uint32_t rungs[KNOB_LIMIT];
    double excess; /* 1 within the limits */
    double cost;
} Setting;

typedef struct {
    const Graph *graph;
    const Nest *nest;
    Knob knobs[KNOB_LIMIT];
    uint32_t knob_count;
    int64_t shares[NEST_LOOP_LIMIT], pes[NEST_SPACE_LIMIT], simd; /* what the knobs turn */
    Design design;
    Setting best;
    uint64_t tries_left;
} Tuner;

static int64_t least_of(int64_t left, int64_t right) {
    return left < right ? left : right;
}

/* The rungs are 1, 2, 3, 4, 6, 8, 12 and so on, then `most`, then with `may_pad` a power of two
 * above it: a padded share can suit vectors better. */
static void add_knob(Tuner *tuner, int64_t *size, int64_t most, bool may_pad) {
    Knob *knob = &tuner->knobs[tuner->knob_count++];
    knob->size = size;
    most = least_of(most, LARGEST_CHOSEN_SIZE);
    for (int64_t rung = 1; rung < most;) {
        knob->rungs[knob->rung_count++] = rung;
        rung += rung < 4 ? 1 : rung / (rung % 3 == 0 ? 3 : 2);
    }
    knob->rungs[knob->rung_count++] = most;
    if (may_pad && !is_power_of_two((uint64_t)most)) {
        knob->rungs[knob->rung_count++] = (int64_t)power_of_two_from((uint64_t)most);
    }
}

static void add_loop_knobs(Tuner *tuner, LoopId loop) {
    const Nest *nest = tuner->nest;
    int64_t extent = nest->statement.loops.items[loop].extent;
    int64_t part = nest->request.array_part[loop];
    int64_t latency = nest->request.latency[loop];
    uint32_t dimension = space_dimension(&tuner->design.space, loop);
    bool is_reduction = loop_is_in(nest->reductions, loop);
    if (dimension == NO_ID) {
        bool is_whole = nest->update == UPDATE_RECURRENCE && !loop_is_in(nest->band, loop);
        tuner->shares[loop] = part ? part : extent;
        if (!part && !is_whole) {
            add_knob(tuner, &tuner->shares[loop], extent, !is_reduction);
        }
        return;
    }
    tuner->shares[loop] = latency; /* for a reduction, 0 stands for `simd` */
    if (!latency && !is_reduction) {
        add_knob(tuner, &tuner->shares[loop], part ? least_of(part, extent) : extent, !part);
    }
    if (!part) {
        add_knob(tuner, &tuner->pes[dimension], least_of(extent, NEST_PE_LIMIT), false);
    }
}

static void add_knobs(Tuner *tuner) {
    const Nest *nest = tuner->nest;
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        add_loop_knobs(tuner, loop);
    }
    tuner->simd = nest->request.simd ? nest->request.simd : 1;
    bool sets_share = tuner->shares[nest->simd_loop] == 0;
    if (!nest->request.simd && (sets_share || nest->request.target == TARGET_HLS) &&
        nest->update != UPDATE_RECURRENCE) {
        int64_t extent = nest->statement.loops.items[nest->simd_loop].extent;
        add_knob(tuner, &tuner->simd, least_of(extent, MOST_SIMD[nest->request.target]), false);
    }
}

/* Sizes far over the extent would only add empty PEs and cells, so they are brought down. */
static void size_loop(Tuner *tuner, LoopId loop) {
    Design *design = &tuner->design;
    int64_t extent = tuner->nest->statement.loops.items[loop].extent;
    int64_t part = tuner->nest->request.array_part[loop];
    int64_t share = least_of(tuner->shares[loop] ? tuner->shares[loop] : tuner->simd,
                             (int64_t)power_of_two_from((uint64_t)extent));
    share = part ? least_of(share, part) : share;
    uint32_t dimension = space_dimension(&design->space, loop);
    if (!part) {
        part = share * (dimension == NO_ID ? 1 : tuner->pes[dimension]);
    }
    design->share[loop] = share;
    design->array_part[loop] = least_of(part, (extent + share - 1) / share * share);
}

static void apply(Tuner *tuner, const Setting *setting) {
    for (uint32_t index = 0; index < tuner->knob_count; index++) {
        *tuner->knobs[index].size = tuner->knobs[index].rungs[setting->rungs[index]];
    }
    for (LoopId loop = 0; loop < tuner->nest->statement.loops.count; loop++) {
        size_loop(tuner, loop);
    }
    tuner->design.simd = least_of(tuner->simd, tuner->design.share[tuner->nest->simd_loop]);
    derive_design(tuner->nest, &tuner->design);
}

static double times_over(uint64_t amount, uint64_t limit) {
    return limit && amount > limit ? (double)amount / (double)limit : 1;
}

static double excess_of(const Tuner *tuner) {
    const NestRequest *request = &tuner->nest->request;
    const Design *design = &tuner->design;
    Bytes in_tables = table_bytes(tuner->nest, design);
    Bytes capacity = tuner->graph->pools.count ? tuner->graph->pools.items[0].capacity : 0;
    return times_over(design_pe_count(design), request->max_pes) *
           times_over(target_bytes(tuner->nest, design), request->max_bytes) *
           times_over(design_pe_count(design), NEST_PE_LIMIT) *
           times_over(design->tile_count, NEST_TILE_LIMIT) *
           times_over(in_tables, NEST_BYTE_LIMIT) * times_over(in_tables, capacity);
}

/* A little for any use of a resource, so that ties go to the smaller design. */
static double price(double amount, uint64_t limit, double usual) {
    double used = amount / (limit ? (double)limit : usual);
    return (1 + 0.03 * used) * (!limit && used > 1 ? used * used : 1);
}

static double cost_of(const Tuner *tuner) {
    const Nest *nest = tuner->nest;
    const NestRequest *request = &nest->request;
    const Design *design = &tuner->design;
    double cost =
        estimate_run(nest, design, tuner->graph->workers) *
        price((double)design_pe_count(design), request->max_pes, USUAL_PES) *
        price((double)target_bytes(nest, design), request->max_bytes, USUAL_BYTES[request->target]);
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        bool reorders_sums = !loop_is_in(nest->band, loop) && design->tiles[loop] > 1;
        cost *= reorders_sums ? 1.25 : 1;
    }
    return cost;
}

static bool is_better(const Setting *setting, const Setting *other) {
    return setting->excess != other->excess ? setting->excess < other->excess
                                            : setting->cost < other->cost;
}

/* Keeps the setting if it is the best so far. */
static bool try_setting(Tuner *tuner, Setting setting) {
    tuner->tries_left -= tuner->tries_left > 0;
    apply(tuner, &setting);
    setting.excess = excess_of(tuner);
    setting.cost = cost_of(tuner);
    bool is_kept = is_better(&setting, &tuner->best);
    if (is_kept) {
        tuner->best = setting;
    }
    return is_kept;
}

static bool turn_singly(Tuner *tuner) {
    bool improved = false;
    for (uint32_t knob = 0; knob < tuner->knob_count; knob++) {
        Setting setting = tuner->best;
        for (uint32_t rung = 0; rung < tuner->knobs[knob].rung_count; rung++) {
            setting.rungs[knob] = rung;
            improved |= try_setting(tuner, setting);
        }
    }
    return improved;
}

static bool turn_both(Tuner *tuner, uint32_t first, uint32_t second) {
    static const int MOVES[][2] = {{1, -1}, {-1, 1}, {2, -2}, {-2, 2}, {2, -1}, {-1, 2},
                                   {1, -2}, {-2, 1}, {1, 1},  {2, 2},  {-2, -2}};
    bool improved = false;
    for (size_t move = 0; move < COUNT_OF(MOVES); move++) {
        Setting setting = tuner->best;
        setting.rungs[first] += (uint32_t)MOVES[move][0];
        setting.rungs[second] += (uint32_t)MOVES[move][1];
        if (setting.rungs[first] < tuner->knobs[first].rung_count &&
            setting.rungs[second] < tuner->knobs[second].rung_count) {
            improved |= try_setting(tuner, setting);
        }
    }
    return improved;
}

static bool turn_in_pairs(Tuner *tuner) {
    bool improved = false;
    for (uint32_t first = 0; first < tuner->knob_count && tuner->tries_left; first++) {
        for (uint32_t second = 0; second < first; second++) {
            improved |= turn_both(tuner, first, second);
        }
    }
    return improved;
}

static Setting descend(Tuner *tuner, Start from) {
    const Nest *nest = tuner->nest;
    Setting start = {0};
    for (uint32_t index = 0; index < tuner->knob_count; index++) {
        const Knob *knob = &tuner->knobs[index];
        bool counts_pes = knob->size == &tuner->pes[0] || knob->size == &tuner->pes[1];
        while (start.rungs[index] + 1 < knob->rung_count &&
               knob->rungs[start.rungs[index]] < (counts_pes ? from.pes : from.size)) {
            start.rungs[index]++;
        }
    }
    uint32_t steps_each =
        nest->space_choices.count * nest->groups.count * nest->statement.loops.count;
    tuner->tries_left = 1 + SEARCH_STEPS / COUNT_OF(STARTS) / max_u32(1, steps_each);
    tuner->best = (Setting){.excess = INFINITY};
    try_setting(tuner, start);
    while (tuner->tries_left && (turn_singly(tuner) || turn_in_pairs(tuner))) {
    }
    return tuner->best;
}

Tuned tune_design(const Graph *graph, const Nest *nest, Space space) {
    Tuner tuner = {.graph = graph, .nest = nest, .design = {.space = space}};
    add_knobs(&tuner);
    Setting best = {.excess = INFINITY};
    for (size_t start = 0; start < COUNT_OF(STARTS); start++) {
        Setting found = descend(&tuner, STARTS[start]);
        best = is_better(&found, &best) ? found : best;
    }
    apply(&tuner, &best);
    double cycles = fmin(estimate_run(nest, &tuner.design, graph->workers), (double)TOTAL_LIMIT);
    return (Tuned){{tuner.design, (Cycles)cycles, best.excess == 1}, best.excess, best.cost};
}
