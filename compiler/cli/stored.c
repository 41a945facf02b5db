#include "cli/stored.h"

#include "emit/report.h"
#include "plan/depend.h"
#include "plan/timeline/timeline.h"
#include "read/report.h"
#include "verify/verify.h"

/* Mistakes in the flow of data are found while planning, which a stored plan skips. */
static bool flow_is_valid(Job *job, const Plan *plan) {
    Region *scratch = region_new();
    bool valid = depend(scratch, job->graph, plan->options.replan, &job->diag) != NULL;
    region_free(scratch);
    return valid;
}

static bool summary_is_true(const Plan *plan, const Node *stored, Region *scratch, Diag *diag) {
    Outputs memory = {.region = scratch};
    emit_report_summary(outputs_add(&memory, "summary.json"), plan);
    outputs_close(&memory);
    const Output *summary = memory.files.items[0];
    const Node *expected =
        tree_read(scratch, &(Source){summary->path, summary->text, summary->size}, diag);
    return expected && report_agrees(stored, expected, diag);
}

static bool plan_is_right(Job *job, Plan *plan) {
    if (job->graph->timeline) {
        Cycles bound = plan->makespan_lower_bound; /* another release may have found another */
        plan_syncs(plan);
        plan->makespan_lower_bound = bound;
    }
    return flow_is_valid(job, plan) && verify_plan(plan, &job->diag);
}

const Plan *load_stored_plan(Job *job, const char *graph_path, const char *report_path) {
    const Source *source = source_load(job->region, &job->diag, report_path);
    Region *scratch = region_new(), *lists = region_new();
    const Node *root = source ? read_report_tree(scratch, lists, source, &job->diag) : NULL;
    job->options.workers = report_workers(root); /* a loop nest is expanded for them */
    Plan *plan = root && job_read_graph(job, graph_path)
                     ? read_report(job->region, root, job->graph, &job->diag)
                     : NULL;
    region_free(lists);
    bool is_right = plan && plan_is_right(job, plan);
    if (plan && !is_right) {
        diag_note(&job->diag, (Position){source, NO_ID},
                  "this plan is not right for the graph; if it was made with --capacity or "
                  "--profile, give the same here");
    }
    is_right = is_right && summary_is_true(plan, root, scratch, &job->diag);
    region_free(scratch);
    return is_right ? plan : NULL;
}
