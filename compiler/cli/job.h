/* What the commands share: a parsed command line, the graph that it names, and its plan. */
#ifndef SCHEDC_CLI_JOB_H
#define SCHEDC_CLI_JOB_H

#include "base/outputs.h"
#include "cli/arguments.h"
#include "plan/search.h"

typedef struct {
    const char *pool; /* NULL: the first */
    Bytes bytes;
} Capacity;

typedef struct {
    Region *region;
    Diag diag;
    Outputs outputs;
    Arguments arguments;
    VEC(Capacity) capacities; /* from --capacity */
    Graph *graph;             /* set by job_read_graph */
    Options options;          /* whole only after that, because the graph has a say in `workers` */
    Plan *plan;               /* freed with the job */
} Job;

/* The flags that shape a plan. */
extern const Flag PLAN_FLAGS[];

/* Sets `options` and `capacities` from those flags, leaving `workers` 0 if not given. False after
 * a usage error. */
bool job_read_options(Job *job);

/* Reads, expands and completes the graph at `path`, then applies --capacity and --profile. */
bool job_read_graph(Job *job, const char *path);

/* The graph's pool of that name, or NO_ID after an error. */
PoolId job_find_pool(Job *job, const char *name);

/* Plans the graph with `job->options`, and verifies the plan. */
bool job_plan(Job *job);

/* The same with other options or a changed graph, leaving the job's own plan alone. The caller
 * frees the result. NULL after an error. */
Plan *plan_and_verify(const Request *request);

#endif
