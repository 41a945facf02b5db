#include "cli/job.h"

#include "cli/load.h"
#include "expand/complete.h"
#include "plan/finish.h"
#include "plan/lanes.h"
#include "read/fields.h"
#include "read/profile.h"
#include "read/report.h"
#include "verify/lanes.h"
#include "verify/verify.h"

PoolId job_find_pool(Job *job, const char *name) {
    NameTable pools = {0};
    for (PoolId pool = 0; pool < job->graph->pools.count; pool++) {
        names_add(job->region, &pools, job->graph->pools.items[pool].name, pool);
    }
    PoolId pool = names_find(&pools, name);
    if (pool == NO_ID) {
        report_unknown_name(&job->diag, NO_POSITION, &pools, "pool", name);
    }
    return pool;
}

static bool apply_capacities(Job *job) {
    for (uint32_t i = 0; i < job->capacities.count; i++) {
        Capacity capacity = job->capacities.items[i];
        PoolId pool = capacity.pool ? job_find_pool(job, capacity.pool) : 0;
        if (pool == NO_ID) {
            diag_note(&job->diag, NO_POSITION, "it is named by --capacity");
            return false;
        }
        job->graph->pools.items[pool].capacity = capacity.bytes;
    }
    return true;
}

static bool apply_profile(Job *job) {
    const char *path = argument_text(&job->arguments, "profile");
    if (path && job->graph->timeline) {
        diag_error(&job->diag, job->graph->position,
                   "--profile does not apply to a timeline, whose cycles are exact");
        return false;
    }
    return !path || (read_profile(job->graph, path, &job->diag) &&
                     graph_check_totals(job->graph, &job->diag));
}

bool job_read_graph(Job *job, const char *path) {
    job->graph = load_graph(job->region, path, job->options.workers, &job->diag);
    if (job->graph && job->options.workers == 0) {
        job->options.workers = job->graph->workers;
    }
    return job->graph && apply_capacities(job) && apply_profile(job);
}

Plan *plan_and_verify(const Request *request) {
    Plan *plan = plan_search(request);
    if (!plan) {
        return NULL;
    }
    plan_link_ops(plan);
    plan_lanes(plan);
    if (!verify_plan(plan, request->diag) || !verify_lanes(plan, request->diag)) {
        diag_error(request->diag, NO_POSITION,
                   "internal error: the plan failed verification, so nothing is written; please "
                   "report this with the input and the options");
        plan_free(plan);
        return NULL;
    }
    return plan;
}

bool job_plan(Job *job) {
    Request request = {job->graph, job->options, .diag = &job->diag};
    const char *previous = argument_text(&job->arguments, "previous");
    if (previous) {
        request.previous = read_previous(job->region, previous, &job->diag);
        if (!request.previous) {
            return false;
        }
        /* Only the new report may take its place. */
        const char *report = argument_text(&job->arguments, "report");
        if (!report || !paths_name_one_file(previous, report)) {
            source_protect(job->region, &job->diag, previous);
        }
    }
    job->plan = plan_and_verify(&request);
    return job->plan != NULL;
}
