/* The plans that a search has finished, and the objectives' rules for choosing among them. */
#ifndef SCHEDC_PLAN_CHOOSE_SHORTLIST_H
#define SCHEDC_PLAN_CHOOSE_SHORTLIST_H

#include "plan/place/place.h"

/* A schedule that has been placed. */
typedef struct {
    Region *region; /* owns all that is here but the flow and the plan */
    const Flow *flow;
    Schedule schedule;
    Lifetimes lifetimes;
    OverwriteVec overwrites;
    Layout layout;
    Plan *plan;  /* NULL when it does not fit */
    Cycles time; /* the makespan, counting the barriers of `levels` mode */
    bool breaks_priorities;
    bool is_reassigned; /* its lifetimes are no longer those that it was placed with */
} Candidate;

typedef struct {
    Region *region;
    Objective objective;
    VEC(Candidate *) fitting; /* none is as good as another in every way */
    Candidate *nearest_miss;  /* of those that do not fit */
    Candidate *late;          /* one that fits, but misses a deadline */
    uint64_t placing_steps;   /* spent on all candidates so far */
} Shortlist;

/* The slowest that still counts as fast enough: within 2%. */
static inline Cycles time_allowed(Cycles fastest) {
    return saturating_add(fastest, fastest / 50);
}

/* The list frees the candidate, at once if it has no use for it. */
void shortlist_add(Shortlist *list, Candidate *candidate);

/* NULL when nothing fits. */
Candidate *shortlist_best(const Shortlist *list);

/* UNLIMITED when nothing fits. */
Cycles shortlist_fastest(const Shortlist *list);

void candidate_free(Candidate *candidate);
void shortlist_free(Shortlist *list);

#endif
