/* Dependence distances, in closed form, and the loops that they leave free.
 *
 * Loops that the written reference does not use repeat its writes. From one write of an element to
 * the next they count like an odometer: the outermost moves by 0 or 1 and the others can step
 * back, which keeps those others out of the permutable band. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/sort.h"
#include "expand/nest/steps.h"

static const Reference *reference_at(const Statement *statement, uint32_t reference) {
    return &statement->references.items[reference];
}

bool reads_written_range(const Statement *statement, uint32_t reference) {
    const Reference *read = reference_at(statement, reference);
    const Reference *written = reference_at(statement, WRITTEN_REFERENCE);
    if (read->array != written->array || statement_reads(statement, reference) == 0) {
        return false;
    }
    for (uint32_t dimension = 0; dimension < NEST_RANK_LIMIT; dimension++) {
        Interval ours = subscript_values(statement, &read->subscripts[dimension]);
        Interval theirs = subscript_values(statement, &written->subscripts[dimension]);
        if (ours.most < theirs.least || theirs.most < ours.least) {
            return false;
        }
    }
    return true;
}

/* The loops, of those that run more than once, that a reference does not use. */
static LoopSet unused_loops(const Statement *statement, uint32_t reference) {
    LoopSet loops = 0;
    for (LoopId loop = 0; loop < statement->loops.count; loop++) {
        loops |= (LoopSet)(statement->loops.items[loop].extent > 1) << loop;
    }
    return loops & ~reference_loops(reference_at(statement, reference));
}

static bool is_old_value(const Statement *statement, uint32_t term) {
    return statement->terms.items[term].kind == TERM_REFERENCE &&
           statement->terms.items[term].reference == WRITTEN_REFERENCE;
}

/* True for `X = X op term` where the terms may be combined first, in any order. */
static bool has_fold_form(const Statement *statement) {
    const Term *root = statement_root(statement);
    if (root->right == NO_ID || root->kind == TERM_DIVIDE ||
        statement_reads(statement, WRITTEN_REFERENCE) != 1) {
        return false;
    }
    bool is_left = is_old_value(statement, root->left);
    if (!is_left && (root->kind == TERM_SUBTRACT || !is_old_value(statement, root->right))) {
        return false;
    }
    /* Wrapping commutes with sums and products, but not with comparisons. */
    Scalar stored = statement_array(statement, WRITTEN_REFERENCE)->type;
    Scalar term = statement->terms.items[is_left ? root->right : root->left].type;
    return (root->kind != TERM_MIN && root->kind != TERM_MAX) || root->type == stored ||
           term == stored;
}

/* True when the subscript's value gives its loops' counters, as a number gives its digits. */
static bool has_distinct_values(const Statement *statement, const Subscript *subscript) {
    Keyed digits[NEST_LOOP_LIMIT];
    for (LoopId loop = 0; loop < statement->loops.count; loop++) {
        digits[loop] = (Keyed){(uint64_t)llabs(subscript->factors[loop]), loop};
    }
    sort_keyed(digits, statement->loops.count);
    uint64_t reach = 0;
    for (uint32_t index = 0; index < statement->loops.count; index++) {
        if (digits[index].key != 0 && digits[index].key <= reach) {
            return false;
        }
        reach +=
            digits[index].key * (uint64_t)(statement->loops.items[digits[index].id].extent - 1);
    }
    return true;
}

static bool writes_each_element_once(const Statement *statement) {
    const Reference *written = reference_at(statement, WRITTEN_REFERENCE);
    LoopSet known = 0;
    for (uint32_t step = 0; step < NEST_RANK_LIMIT * NEST_RANK_LIMIT; step++) {
        Subscript rest = written->subscripts[step % NEST_RANK_LIMIT];
        for (LoopId loop = 0; loop < statement->loops.count; loop++) {
            rest.factors[loop] = loop_is_in(known, loop) ? 0 : rest.factors[loop];
        }
        known |= has_distinct_values(statement, &rest) ? subscript_loops(&rest) : 0;
    }
    return known == reference_loops(written) && !unused_loops(statement, WRITTEN_REFERENCE);
}

static UpdateKind classify(const Statement *statement) {
    for (uint32_t reference = 1; reference < statement->references.count; reference++) {
        if (reads_written_range(statement, reference)) {
            return UPDATE_RECURRENCE;
        }
    }
    if (has_fold_form(statement)) {
        return UPDATE_FOLD;
    }
    bool is_fresh = statement_reads(statement, WRITTEN_REFERENCE) == 0;
    return is_fresh && writes_each_element_once(statement) ? UPDATE_ASSIGN : UPDATE_RECURRENCE;
}

static bool has_one_loop_a_subscript(const Reference *reference) {
    LoopSet seen = 0;
    for (uint32_t dimension = 0; dimension < NEST_RANK_LIMIT; dimension++) {
        LoopSet loops = subscript_loops(&reference->subscripts[dimension]);
        if (__builtin_popcount(loops) > 1 || (loops & seen)) {
            return false;
        }
        seen |= loops;
    }
    return true;
}

static bool check_recurrence(const Statement *statement, Diag *diag) {
    const Reference *written = reference_at(statement, WRITTEN_REFERENCE);
    const char *name = statement_array(statement, WRITTEN_REFERENCE)->name;
    for (uint32_t reference = 1; reference < statement->references.count; reference++) {
        const Reference *read = reference_at(statement, reference);
        if (reads_written_range(statement, reference) && !references_are_uniform(read, written)) {
            diag_error(diag, read->position,
                       "this dependence allows no systolic array: its distance from the write of "
                       "'%s' is not constant",
                       name);
            return false;
        }
    }
    if (!has_one_loop_a_subscript(written)) {
        diag_error(diag, written->position,
                   "this dependence allows no systolic array: the order of the writes to '%s' "
                   "matters, so each of its subscripts needs a loop to itself",
                   name);
        return false;
    }
    return true;
}

/* Sets the distances on loops that repeat a write. Those before `settled` count like an odometer;
 * after it, an earlier loop has already moved on, so they can be anywhere. */
static void add_repeats(const Statement *statement, LoopId settled, Dependence *dependence) {
    LoopSet repeats = unused_loops(statement, WRITTEN_REFERENCE);
    for (LoopId loop = 0; loop < statement->loops.count; loop++) {
        int64_t last = statement->loops.items[loop].extent - 1;
        if (!loop_is_in(repeats, loop)) {
            continue;
        }
        bool is_outermost = (repeats & ((1U << loop) - 1)) == 0;
        bool always_moves = repeats == 1U << loop && settled == NO_ID;
        dependence->distances[loop] = loop > settled ? (Interval){-last, last}
                                      : is_outermost ? (Interval){always_moves, 1}
                                                     : (Interval){-last, 1};
    }
}

/* The iterations from a write to the read of the same element, on the loops that the subscripts
 * use. False when the two never meet, as with W[2 * i] and W[2 * i + 1]. */
static bool solve_distances(const Statement *statement, uint32_t reference, int64_t *distances) {
    const Reference *written = reference_at(statement, WRITTEN_REFERENCE);
    for (uint32_t dimension = 0; dimension < NEST_RANK_LIMIT; dimension++) {
        const Subscript *subscript = &written->subscripts[dimension];
        int64_t gap =
            subscript->offset - reference_at(statement, reference)->subscripts[dimension].offset;
        if (gap != 0) {
            int loop = __builtin_ctz(subscript_loops(subscript));
            if (gap % subscript->factors[loop] != 0) {
                return false;
            }
            distances[loop] = gap / subscript->factors[loop];
        }
    }
    return true;
}

static void add_recurrence(Region *region, Nest *nest, uint32_t reference) {
    const Statement *statement = &nest->statement;
    int64_t distances[NEST_LOOP_LIMIT] = {0};
    if (!solve_distances(statement, reference, distances)) {
        return;
    }
    LoopId leader = 0;
    while (distances[leader] == 0) {
        leader++;
    }
    /* Inside a loop that repeats the writes, the read follows one write and precedes another. */
    bool is_repeated = unused_loops(statement, WRITTEN_REFERENCE) & ((1U << leader) - 1);
    for (int64_t sign = 1; sign >= -1; sign -= 2) {
        Dependence dependence = {.kind = sign > 0 ? DEPENDENCE_FLOW : DEPENDENCE_ANTI,
                                 .reference = reference};
        for (LoopId loop = 0; loop < statement->loops.count; loop++) {
            dependence.distances[loop] = (Interval){sign * distances[loop], sign * distances[loop]};
        }
        add_repeats(statement, leader, &dependence);
        if (is_repeated || sign * distances[leader] > 0) {
            VEC_PUSH(region, &nest->dependences, dependence);
        }
    }
}

static void add_reuse(Region *region, Nest *nest, uint32_t reference) {
    LoopSet unused = unused_loops(&nest->statement, reference);
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        if (loop_is_in(unused, loop)) {
            Dependence reuse = {.kind = DEPENDENCE_REUSE, .reference = reference};
            reuse.distances[loop] = (Interval){1, 1};
            VEC_PUSH(region, &nest->dependences, reuse);
        }
    }
}

static void list_dependences(Region *region, Nest *nest) {
    const Statement *statement = &nest->statement;
    for (uint32_t reference = 1; reference < statement->references.count; reference++) {
        if (reads_written_range(statement, reference)) {
            add_recurrence(region, nest, reference);
        } else {
            add_reuse(region, nest, reference);
        }
    }
    if (unused_loops(statement, WRITTEN_REFERENCE)) {
        Dependence repeat = {.kind = nest->update == UPDATE_FOLD ? DEPENDENCE_REDUCTION
                                                                 : DEPENDENCE_FLOW};
        add_repeats(statement, NO_ID, &repeat);
        VEC_PUSH(region, &nest->dependences, repeat);
    }
}

/* The first dependence whose distance on the loop can be negative, or over `most`. */
static const Dependence *find_obstacle(const Nest *nest, LoopId loop, int64_t most) {
    for (uint32_t index = 0; index < nest->dependences.count; index++) {
        Interval distance = nest->dependences.items[index].distances[loop];
        if (distance.least < 0 || distance.most > most) {
            return &nest->dependences.items[index];
        }
    }
    return NULL;
}

static void note_obstacle(const Nest *nest, LoopId loop, const Dependence *obstacle, Diag *diag) {
    Interval distance = obstacle->distances[loop];
    diag_note(diag, reference_at(&nest->statement, obstacle->reference)->position,
              "the dependence through this reference has a distance of %" PRId64 " on '%s'",
              distance.least < 0 ? distance.least : distance.most,
              nest->statement.loops.items[loop].name);
}

bool refuse_loop(const Nest *nest, LoopId loop, bool as_space, Position position, Diag *diag) {
    const Dependence *obstacle = find_obstacle(nest, loop, as_space ? 1 : INT64_MAX);
    if (obstacle) {
        diag_error(diag, position,
                   as_space ? "'%s' cannot be a space loop: every distance on one must be 0 or 1"
                            : "'%s' cannot be cut into tiles: a distance on it is negative",
                   nest->statement.loops.items[loop].name);
        note_obstacle(nest, loop, obstacle, diag);
    }
    return obstacle != NULL;
}

static void list_space_choices(Region *region, Nest *nest) {
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        nest->band |= (LoopSet)!find_obstacle(nest, loop, INT64_MAX) << loop;
        if (!find_obstacle(nest, loop, 1)) {
            VEC_PUSH(region, &nest->space_choices, (Space){1, {loop}});
        }
    }
    uint32_t singles = nest->space_choices.count;
    for (uint32_t first = 0; first < singles; first++) {
        for (uint32_t second = first + 1; second < singles; second++) {
            const Space *choices = nest->space_choices.items;
            Space pair = {2, {choices[first].loops[0], choices[second].loops[0]}};
            VEC_PUSH(region, &nest->space_choices, pair);
        }
    }
}

static void report_no_choice(const Nest *nest, Diag *diag) {
    const Dependence *obstacle = find_obstacle(nest, 0, 1);
    diag_error(diag, reference_at(&nest->statement, obstacle->reference)->position,
               "this dependence allows no systolic array: no loop has only distances of 0 or 1");
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        note_obstacle(nest, loop, find_obstacle(nest, loop, 1), diag);
    }
}

static LoopSet find_carriers(const Nest *nest) {
    LoopSet carriers = 0;
    for (uint32_t index = 0; index < nest->dependences.count; index++) {
        const Dependence *dependence = &nest->dependences.items[index];
        for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
            bool carries =
                dependence->kind == DEPENDENCE_FLOW && dependence->distances[loop].most > 0;
            carriers |= (LoopSet)carries << loop;
        }
    }
    return carriers;
}

/* Reductions go innermost, so that a partial result is finished before the next is begun. */
static void order_tiles(Nest *nest) {
    uint32_t count = nest->statement.loops.count;
    uint32_t placed = 0;
    const LoopSet sets[] = {~nest->reductions, nest->reductions};
    for (size_t index = 0; index < COUNT_OF(sets); index++) {
        for (LoopId loop = 0; loop < count; loop++) {
            if (loop_is_in(sets[index], loop)) {
                nest->tile_order[placed++] = loop;
            }
        }
    }
    nest->simd_loop = nest->reductions ? (LoopId)__builtin_ctz(nest->reductions) : count - 1;
}

bool find_dependences(Region *region, Nest *nest, Diag *diag) {
    nest->update = classify(&nest->statement);
    if (nest->update == UPDATE_RECURRENCE && !check_recurrence(&nest->statement, diag)) {
        return false;
    }
    if (nest->update == UPDATE_FOLD) {
        nest->reductions = unused_loops(&nest->statement, WRITTEN_REFERENCE);
    }
    list_dependences(region, nest);
    list_space_choices(region, nest);
    if (nest->space_choices.count == 0) {
        report_no_choice(nest, diag);
        return false;
    }
    nest->carriers = find_carriers(nest);
    order_tiles(nest);
    return true;
}
