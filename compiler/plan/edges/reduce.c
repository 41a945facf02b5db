#include "plan/edges/reduce.h"

#include <string.h>

#include "base/arith.h"
#include "base/bits.h"

enum { WINDOW_WORDS = 32 };

/* For each recent step, a bit for each step of the window before it that leads to it. Steps are
 * counted by rank, which skips those that have no edges. Rows are reused in a ring. */
typedef struct {
    uint32_t *ranks;
    uint64_t *rows;
    uint32_t row_words, row_count;
} Window;

/* The forest in which a step's parent is its last predecessor, numbered in preorder. */
typedef struct {
    uint32_t *first, *size;
} Forest;

static Window window_new(Region *region, const Dag *dag) {
    Window window = {.ranks = NEW_ARRAY(region, uint32_t, dag->step_count)};
    uint32_t count = 0;
    for (StepId step = 0; step < dag->step_count; step++) {
        window.ranks[step] = count;
        count += dag_predecessor_count(dag, step) || dag_successor_count(dag, step);
    }
    window.row_words = count <= EXACT_REDUCTION_LIMIT ? count / WORD_BITS + 1 : WINDOW_WORDS;
    window.row_count = window.row_words * WORD_BITS;
    window.rows = NEW_ARRAY(region, uint64_t, (uint64_t)window.row_count * window.row_words);
    return window;
}

static uint32_t first_word_of(const Window *window, uint32_t rank) {
    uint32_t end = rank / WORD_BITS + 1;
    return end - min_u32(end, window->row_words);
}

static uint64_t *row_of(const Window *window, uint32_t rank) {
    return window->rows + (size_t)(rank % window->row_count) * window->row_words;
}

static void clear_row(const Window *window, uint32_t rank) {
    size_t words = rank / WORD_BITS + 1 - first_word_of(window, rank);
    memset(row_of(window, rank), 0, words * sizeof(uint64_t));
}

static void merge_words(uint64_t *restrict into, const uint64_t *restrict from, uint32_t count) {
    uint32_t word = 0;
    for (; word + 2 <= count; word += 2) { /* pairs, which gcc vectorises at -O2 */
        into[word] |= from[word];
        into[word + 1] |= from[word + 1];
    }
    if (word < count) {
        into[word] |= from[word];
    }
}

/* Records the edge, and says whether a path was known already. */
static bool learn_edge(const Window *window, const Edge *edge) {
    uint32_t from = window->ranks[edge->from], to = window->ranks[edge->to];
    uint32_t first_word = first_word_of(window, to);
    if (from / WORD_BITS < first_word) {
        return false;
    }
    uint64_t *row = row_of(window, to), bit = UINT64_C(1) << (from % WORD_BITS);
    uint32_t word = from / WORD_BITS - first_word;
    if (row[word] & bit) {
        return true;
    }
    merge_words(row, row_of(window, from) + (first_word - first_word_of(window, from)), word + 1);
    row[word] |= bit;
    return false;
}

static StepId parent_of(const Dag *dag, StepId step) {
    return dag_predecessor_count(dag, step) ? dag->edges[dag->first_edge[step + 1] - 1].from
                                            : dag->step_count;
}

/* One more node, after the steps, is the parent of every root. */
static Forest forest_new(Region *region, const Dag *dag) {
    size_t count = (size_t)dag->step_count + 1;
    Forest forest = {NEW_ARRAY(region, uint32_t, count), NEW_ARRAY(region, uint32_t, count)};
    for (StepId step = dag->step_count; step-- > 0;) {
        forest.size[parent_of(dag, step)] += ++forest.size[step];
    }
    uint32_t *next = NEW_ARRAY(region, uint32_t, count);
    for (StepId step = 0; step < dag->step_count; step++) {
        StepId parent = parent_of(dag, step);
        forest.first[step] = next[parent];
        next[parent] += forest.size[step];
        next[step] = forest.first[step] + 1;
    }
    return forest;
}

static bool descends_from(const Forest *forest, StepId step, StepId ancestor) {
    return forest->first[step] - forest->first[ancestor] < forest->size[ancestor];
}

Dag reduce_edges(Region *region, const Dag *dag) {
    Region *scratch = region_new();
    Window window = window_new(scratch, dag);
    Forest forest = forest_new(scratch, dag);
    Edge *kept = NEW_ARRAY(scratch, Edge, dag->edge_count);
    bool *is_implied = NEW_ARRAY(scratch, bool, dag->edge_count);
    for (StepId step = 0; step < dag->step_count; step++) {
        clear_row(&window, window.ranks[step]);
        /* Only a later predecessor can imply an earlier one. */
        for (uint32_t i = dag->first_edge[step + 1]; i-- > dag->first_edge[step];) {
            const Edge *edge = &dag->edges[i];
            is_implied[i] = learn_edge(&window, edge) || (edge->from != parent_of(dag, step) &&
                                                          descends_from(&forest, step, edge->from));
        }
    }
    uint32_t kept_count = 0;
    for (uint32_t i = 0; i < dag->edge_count; i++) {
        if (!is_implied[i]) {
            kept[kept_count++] = dag->edges[i];
        }
    }
    Dag reduced = dag_new(region, dag->step_count, kept, kept_count);
    region_free(scratch);
    return reduced;
}
