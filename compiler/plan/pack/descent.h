/* Depth-first search for a packing under a ceiling. It fills valleys, and after a dead end goes
 * back to the last choice that touched the sections at fault. */
#ifndef SCHEDC_PLAN_PACK_DESCENT_H
#define SCHEDC_PLAN_PACK_DESCENT_H

#include "base/random.h"
#include "plan/pack/valley.h"

typedef enum {
    SEARCH_FOUND,
    SEARCH_REFUTED, /* no packing exists under the ceiling */
    SEARCH_GAVE_UP
} SearchOutcome;

/* A step that the search took: a choice, or a deduction from the state of `basis`. */
typedef struct {
    Stretch effect, basis;
    uint32_t chosen_tile; /* NO_ID for a deduction */
    uint32_t log_count;   /* of the outline, before it */
} Move;

typedef struct {
    Outline outline; /* has the origins after SEARCH_FOUND */
    Tactics tactics;
    Surveyor surveyor;
    VEC(Valley) valleys; /* those that wait for a choice */
    VEC(Move) moves;
    Stretch conflict;       /* no packing agrees with the state of these sections */
    double *trouble_before; /* by section: a running sum */
} Descent;

/* False when the instance would take too much memory, or its sums could overflow. */
bool descent_is_affordable(const Instance *instance, Bytes ceiling);

Descent *descent_new(Region *region, const Instance *instance);

/* Searches afresh with random tactics, guided by where earlier attempts failed. It gives up after
 * `dead_end_limit` dead ends without progress, or once `*steps`, which it adds to, reaches
 * `step_limit`. With shaped blocks it passes over some packings, so it never refutes. */
SearchOutcome descent_attempt(Descent *descent, Random *random, Bytes ceiling,
                              uint64_t dead_end_limit, uint64_t *steps, uint64_t step_limit);

#endif
