/* A sweep slides a window over a draft. It anneals the window's first two strides, judges them at
 * the end of the third, settles the first and moves on. */
#ifndef SCHEDC_PLAN_SPILL_SWEEP_H
#define SCHEDC_PLAN_SPILL_SWEEP_H

#include "plan/spill/seeker.h"

typedef struct {
    uint32_t stride; /* in leads */
    uint64_t steps;
    double heat;          /* how far a change may set back, in typical tiles or leads, at first */
    double traffic_price; /* for OBJECTIVE_TIME: of a byte, in the time that it takes to copy */
    Bytes peak_goal;      /* for OBJECTIVE_PEAK */
} Sweep;

typedef struct Sweeper Sweeper;

Sweeper *sweeper_new(Region *region, Seeker *seeker);

/* Changes the draft, usually for the better, and leaves its run settled in the seeker's window. */
Cost run_sweep(Sweeper *sweeper, Draft *draft, const Sweep *sweep);

#endif
