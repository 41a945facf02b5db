#include "tvm/extent.h"

#include <string.h>

#include "base/arith.h"
#include "base/bits.h"
#include "tvm/pattern.h"

enum { EXTENT_BUDGET = 3000000, COVER_BUDGET = 100000000, WRITES_RECALLED = 1024 };

static uint32_t outermost_of(LoopSet loops) {
    return (uint32_t)__builtin_ctz(loops);
}

/* True when, with the counters as they are, the site runs and its address depends on no data. */
static bool is_settled(const Pattern *pattern) {
    for (uint32_t i = 0; i < pattern->piece_count; i++) {
        if (!range_is_point(formula_range(pattern->pieces[i].formula, pattern->counters))) {
            return false;
        }
    }
    return pattern->site->is_certain && range_is_true(pattern_truth(pattern));
}

/* Tries the tangled counters from both ends inwards, which finds the extremes early, so that most
 * of the rest is pruned. Once the budget is spent, whole ranges are taken. */
static void widen(Pattern *pattern, LoopSet untried, Extent *extent, int64_t *budget) {
    Range bytes = pattern_bytes(pattern);
    if (range_holds(extent->possible, bytes) || range_is_false(pattern_truth(pattern))) {
        return;
    }
    Range *counter = untried ? &pattern->counters[outermost_of(untried)] : NULL;
    if (!counter || (*budget -= counter->most) < 0) {
        extent->possible = range_join(extent->possible, bytes);
        extent->certain =
            is_settled(pattern) ? range_join(extent->certain, bytes) : extent->certain;
        return;
    }
    Range whole = *counter;
    for (int64_t i = 0; i <= whole.most; i++) {
        counter->least = counter->most = i % 2 ? whole.most - i / 2 : i / 2;
        widen(pattern, untried & (untried - 1), extent, budget);
    }
    *counter = whole;
}

Extent sites_extent(Sites sites) {
    Extent extent = {NO_VALUES, NO_VALUES};
    int64_t budget = EXTENT_BUDGET;
    for (uint32_t i = 0; i < sites.count; i++) {
        Pattern pattern = pattern_of(sites.items[i]);
        widen(&pattern, pattern.tangled, &extent, &budget);
    }
    return extent;
}

/* A bit for each byte of the extent that is surely written. */
typedef struct {
    Range extent;
    uint64_t *bits;
    uint64_t unwritten;
    int64_t budget;
} Canvas;

static void paint_run(Canvas *canvas, int64_t start, int64_t length) {
    if (!range_holds(canvas->extent, (Range){start, start + length - 1})) {
        return;
    }
    uint64_t bit = (uint64_t)(start - canvas->extent.least), end = bit + (uint64_t)length;
    for (uint64_t count; bit < end; bit += count, canvas->budget--) {
        count = min_u64(end - bit, WORD_BITS - bit % WORD_BITS);
        uint64_t mask = UINT64_MAX >> (WORD_BITS - count) << (bit % WORD_BITS);
        canvas->unwritten -= (uint64_t)__builtin_popcountll(mask & ~canvas->bits[bit / WORD_BITS]);
        canvas->bits[bit / WORD_BITS] |= mask;
    }
}

static void paint_lattice(Canvas *canvas, const Lattice *lattice, uint32_t rank, int64_t start) {
    if (rank == 0) {
        paint_run(canvas, start, lattice->run);
        return;
    }
    Dimension dimension = lattice->dimensions[rank - 1];
    for (int64_t i = 0; i < dimension.count && canvas->budget-- > 0; i++) {
        paint_lattice(canvas, lattice, rank - 1, start + i * dimension.stride);
    }
}

static void paint_site(Canvas *canvas, Pattern *pattern, const Lattice *lattice, LoopSet untried) {
    if (untried) {
        Range *counter = &pattern->counters[outermost_of(untried)], whole = *counter;
        for (int64_t i = 0; i <= whole.most && canvas->unwritten && canvas->budget > 0; i++) {
            *counter = (Range){i, i};
            canvas->budget -= pattern->site->offset->size;
            paint_site(canvas, pattern, lattice, untried & (untried - 1));
        }
        *counter = whole;
        return;
    }
    if (is_settled(pattern)) {
        paint_lattice(canvas, lattice, lattice->dimension_count, pattern_bytes(pattern).least);
    }
}

bool sites_write_all(Sites sites, Range extent) {
    Region *scratch = region_new();
    uint64_t size = (uint64_t)(extent.most - extent.least + 1);
    Canvas canvas = {extent, NEW_ARRAY(scratch, uint64_t, size / WORD_BITS + 1), size,
                     COVER_BUDGET};
    for (uint32_t i = 0; i < sites.count && canvas.unwritten; i++) {
        if (sites.items[i]->is_write && sites.items[i]->is_certain) {
            Pattern pattern = pattern_of(sites.items[i]);
            Lattice lattice = pattern_lattice(&pattern, ~pattern.tangled);
            paint_site(&canvas, &pattern, &lattice, pattern.tangled);
        }
    }
    region_free(scratch);
    return canvas.unwritten == 0;
}

static bool is_within(const Scope *scope, const Scope *outer) {
    while (scope && scope != outer) {
        scope = scope->outer;
    }
    return scope != NULL;
}

/* The loops around both sites. False when the write is under a condition that the read is not. */
static bool find_shared_loops(const Site *write, const Site *read, LoopSet *shared) {
    const Scope *scope = write->scope;
    for (; !is_within(read->scope, scope); scope = scope->outer) {
        if (scope->condition) {
            return false;
        }
    }
    *shared = (LoopSet)((UINT64_C(1) << scope->depth) - 1);
    return true;
}

/* True when both move alike as the shared loops run, and the pieces depend on no others. */
static bool move_alike(const Pattern *write, const Pattern *read, LoopSet shared) {
    bool alike = write->piece_count == read->piece_count;
    for (uint32_t i = 0; alike && i < write->piece_count; i++) {
        alike = write->pieces[i].factor == read->pieces[i].factor &&
                !(write->pieces[i].formula->loops & ~shared) &&
                formula_equals(write->pieces[i].formula, read->pieces[i].formula);
    }
    for (uint32_t depth = 0; alike && depth < LOOP_DEPTH_LIMIT && (shared >> depth & 1); depth++) {
        alike = write->strides[depth] == read->strides[depth];
    }
    return alike;
}

static bool lattice_holds(const Lattice *outer, const Lattice *inner) {
    int64_t end = inner->start + inner->run;
    if (outer->dimension_count == 0) {
        for (uint32_t i = 0; i < inner->dimension_count; i++) {
            end += inner->dimensions[i].stride * (inner->dimensions[i].count - 1);
        }
    } else if (outer->dimension_count != inner->dimension_count ||
               memcmp(outer->dimensions, inner->dimensions,
                      outer->dimension_count * sizeof(Dimension)) != 0) {
        return false;
    }
    return outer->start <= inner->start && end <= outer->start + outer->run;
}

/* In each iteration of the loops that they share, the write comes first and covers the read. */
static bool precedes_and_covers(const Site *write, const Pattern *read) {
    LoopSet shared;
    if (!write->is_write || !write->is_certain || !find_shared_loops(write, read->site, &shared)) {
        return false;
    }
    Pattern written = pattern_of(write);
    Lattice outer = pattern_lattice(&written, ~shared), inner = pattern_lattice(read, ~shared);
    return move_alike(&written, read, shared) && lattice_holds(&outer, &inner);
}

static bool is_covered(Sites sites, uint32_t read) {
    Pattern pattern = pattern_of(sites.items[read]);
    for (uint32_t write = read; write-- > read - min_u32(read, WRITES_RECALLED);) {
        if (precedes_and_covers(sites.items[write], &pattern)) {
            return true;
        }
    }
    return false;
}

/* The sites before `read`, up to those that share a loop or a condition with it. */
static Sites finished_before(Sites sites, uint32_t read) {
    const Scope *top = sites.items[read]->scope;
    while (top->outer && top->outer->outer) {
        top = top->outer;
    }
    while (top->outer && read > 0 && is_within(sites.items[read - 1]->scope, top)) {
        read--;
    }
    return (Sites){sites.items, read};
}

bool sites_read_only_their_writes(Sites sites) {
    for (uint32_t i = 0; i < sites.count; i++) {
        if (!sites.items[i]->is_write && !is_covered(sites, i)) {
            /* The last hope: earlier loop nests have written everything. */
            return sites_write_all(finished_before(sites, i), sites_extent(sites).possible);
        }
    }
    return true;
}
