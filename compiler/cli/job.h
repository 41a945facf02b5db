/* What the commands share: a parsed command line, the graph that it names, and its plan. */
#ifndef SCHEDC_CLI_JOB_H
#define SCHEDC_CLI_JOB_H

#include "base/outputs.h"
#include "cli/arguments.h"
#include "model/plan.h"

typedef struct {
    Region *region;
    Diag diag;
    Outputs outputs;
    Arguments arguments;
    Graph *graph;    /* set by job_read_graph */
    Options options; /* likewise, because the graph has a say in `workers` */
    Plan *plan;      /* freed with the job */
} Job;

/* Reads, expands and completes the graph at `path`, then applies --capacity and --profile. */
bool job_read_graph(Job *job, const char *path);

/* Plans the graph with `job->options`, and verifies the plan. */
bool job_plan(Job *job);

#endif
