/* Places a schedule, finishes the plan and puts it on the shortlist. */
#ifndef SCHEDC_PLAN_CHOOSE_OFFER_H
#define SCHEDC_PLAN_CHOOSE_OFFER_H

#include "plan/choose/planner.h"

typedef struct {
    const Schedule *schedule;
    Reuse reuse;
    uint64_t pack_steps;
    bool follows_priorities;
    bool packs_freely; /* see PlaceRequest */
} Offer;

/* What became of an offer. */
typedef struct {
    bool fits;
    Bytes size;  /* of all pools, each rounded up as the accounts round */
    Cycles time; /* UNLIMITED when it does not fit */
    uint64_t steps;
} Verdict;

Verdict offer(Planner *planner, Offer offer);

/* A candidate with a copy of the schedule, but no lifetimes or layout yet. */
Candidate *candidate_new(const Planner *planner, const Schedule *schedule);

/* For placing a candidate that has its lifetimes. */
PlaceRequest candidate_request(const Planner *planner, const Candidate *candidate, uint64_t steps);

/* Gives a candidate whose layout fits its plan and its time. */
void candidate_finish(Candidate *candidate, const Options *options);

/* Moves its buffers where they add fewer edges, unless that makes it larger or slower. */
void candidate_loosen(const Planner *planner, Candidate *candidate);

#endif
