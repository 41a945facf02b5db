/* A plan that was stored as a report, for the commands that take one with its graph. */
#ifndef SCHEDC_CLI_STORED_H
#define SCHEDC_CLI_STORED_H

#include "cli/job.h"

/* Sets `job->graph`, reads the report as a plan of it, and checks the plan and all that the report
 * says of it. The plan lives in the job's region. NULL after errors. */
const Plan *load_stored_plan(Job *job, const char *graph_path, const char *report_path);

#endif
