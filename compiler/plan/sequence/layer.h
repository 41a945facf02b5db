/* One layer of a beam search: partial sequences with the same number of jobs. Advancing it keeps
 * those that have wasted the least time and left the least urgent work. */
#ifndef SCHEDC_PLAN_SEQUENCE_LAYER_H
#define SCHEDC_PLAN_SEQUENCE_LAYER_H

#include "base/sort.h"
#include "plan/sequence/stretch.h"

enum { SLOT_WORDS = 3, LAYER_SLOTS = 64 * SLOT_WORDS };

typedef struct {
    uint64_t words[SLOT_WORDS];
} SlotSet;

typedef struct {
    Cursor cursor;
    SlotSet pending; /* the slots whose jobs it lacks */
    uint32_t job;    /* its last */
    uint32_t trail;  /* that job's entry in `trails`. Until it is kept, its parent's */
} Partial;

typedef struct {
    uint32_t job, previous;
} Trail;

typedef struct {
    Region *region;
    const Stretch *stretch;
    uint64_t steps;
    const bool *is_placed; /* by job: it comes before every partial */
    uint32_t *blame;       /* by job: how often the search has died on it */
    uint32_t urgency;      /* the price of each cycle of a pending job, divided among its chances */
    Cycles mean_work;

    /* A job goes from `next_release` to `released`, and on to a slot until no partial lacks it. */
    uint32_t next_release;
    Heap released;
    uint32_t slots[LAYER_SLOTS];
    JobWindow windows[LAYER_SLOTS];
    uint64_t prices[LAYER_SLOTS];

    VEC(Partial) partials, children; /* `partials` has the best first */
    VEC(Keyed) scores;               /* of `children` */
    VEC(Trail) trails;
    IdVec seen; /* a hash table of `partials` */
} Layer;

Layer layer_new(Region *region, const Stretch *stretch, const bool *is_placed);

/* Starts again from one empty partial. Every job before `first_unplaced` is placed. */
void layer_restart(Layer *layer, Cursor cursor, uint32_t first_unplaced);

/* Adds a job to each partial in every useful way, and keeps `width` of the results. False, leaving
 * the partials as they were, when there are none. */
bool layer_advance(Layer *layer, uint32_t width);

/* After a failure to advance: the job that the best partial can least afford to leave. */
uint32_t layer_most_urgent(const Layer *layer);

/* Writes the best partial's jobs, which number `count`. */
void layer_best(const Layer *layer, uint32_t *jobs, uint32_t count);

#endif
