/* Decides exactly whether a Dag has a path for each of many pairs of steps.
 *
 * The earlier side of a need is a set, built by unions that others can share, so that k steps
 * before k others take 2k entries. */
#ifndef SCHEDC_VERIFY_NEEDS_H
#define SCHEDC_VERIFY_NEEDS_H

#include "model/dag.h"

/* One step's id, a union (from the Dag's `step_count` up), or NO_ID for the empty set. */
typedef uint32_t StepSet;

typedef struct {
    StepSet left, right;
    StepId least;
    StepId funnel; /* a step that every member leads to, or NO_ID when none was found nearby */
} Union;

typedef struct {
    StepSet earlier;
    StepId later;
} Need;

typedef VEC(Need) NeedVec;

/* A spanning forest, numbered so that each subtree is an interval. */
typedef struct {
    uint32_t first, size;
} Subtree;

typedef struct {
    Region *region;
    const Dag *dag;
    const Subtree *downstream; /* each step hangs from its last predecessor */
    const Subtree *upstream;   /* each step hangs from its first successor */
    VEC(Union) unions;
    NeedVec open;    /* those that no quick test has settled */
    uint64_t credit; /* how many more members of sets the quick tests may look at */
    IdVec stack;
} Needs;

Needs needs_new(Region *region, const Dag *dag);

StepSet needs_union(Needs *needs, StepSet left, StepSet right);

/* Every member of `earlier` must be `later`, or have a path to it. */
void needs_add(Needs *needs, StepSet earlier, StepId later);

/* Pairs of steps that have no path: none when every need is met, else at least one. */
NeedVec needs_unmet(Needs *needs);

static inline bool needs_is_step(const Needs *needs, StepSet set) {
    return set < needs->dag->step_count;
}

#endif
