/* The search driver: reruns the passes and keeps the best plan. */
#ifndef SCHEDC_PLAN_SEARCH_H
#define SCHEDC_PLAN_SEARCH_H

#include "base/diag.h"
#include "model/plan.h"

typedef struct {
    const Graph *graph;
    Options options;
    const Plan *previous; /* or NULL. Of an older graph: match its ops and buffers by name */
    Diag *diag;
} Request;

/* A plan that has been through plan_finish, or NULL after an error. */
Plan *plan_search(const Request *request);

#endif
