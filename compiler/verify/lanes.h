/* Proves that a plan's lanes enforce its edges, and cannot deadlock on any number of workers. */
#ifndef SCHEDC_VERIFY_LANES_H
#define SCHEDC_VERIFY_LANES_H

#include "base/diag.h"
#include "model/lanes.h"

/* The plan has passed verify_plan. True when it has no lanes; false after an error. */
bool verify_lanes(const Plan *plan, Diag *diag);

#endif
