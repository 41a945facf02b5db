/* The main command: a graph in, tables and other views of its plan out. */
#include "cli/command.h"
#include "cli/stale.h"
#include "emit/depfile.h"
#include "emit/hls/hls.h"
#include "emit/npu_plan.h"
#include "emit/report.h"
#include "emit/tables.h"
#include "emit/view/view.h"

static const Flag FLAGS[] = {
    {"output", 'o', "FILE.c", "Write the tables, and FILE.gen.h beside them"},
    {"report", 0, "FILE", "Write the plan as JSON"},
    {"html", 0, "FILE", "Write a page with the timeline, memory map and graph"},
    {"trace", 0, "FILE", "Write the planned run as a Chrome trace, for Perfetto"},
    {"dot", 0, "FILE", "Write the graph for Graphviz"},
    {"npu-plan", 0, "DIR", "Write schedule.txt, memory.txt and spill.txt"},
    {"contest-names", 0, NULL, "Name those files <case>_schedule.txt and so on"},
    {"hls", 0, "FILE.cpp", "Write a loop nest as HLS C++, with a test bench"},
    {"depfile", 0, "FILE", "Write a make rule for the outputs"},
    {"check", 0, NULL, "Write nothing; fail if the outputs are stale"},
    {0},
};

/* The outputs that are one file, and that any plan has. */
static const struct {
    const char *flag;
    void (*emit)(FILE *stream, const Plan *plan);
} VIEWS[] = {
    {"report", emit_report}, {"html", emit_html}, {"trace", emit_trace}, {"dot", emit_dot}};

static bool asks_for_output(const Arguments *given) {
    bool asks = argument_text(given, "output") || argument_text(given, "npu-plan") ||
                argument_text(given, "hls");
    for (size_t i = 0; i < COUNT_OF(VIEWS); i++) {
        asks |= argument_text(given, VIEWS[i].flag) != NULL;
    }
    return asks;
}

static bool emit_outputs(Job *job) {
    const Arguments *given = &job->arguments;
    const char *tables = argument_text(given, "output");
    if (tables && !emit_tables(&job->outputs, job->plan, tables, &job->diag)) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(VIEWS); i++) {
        const char *path = argument_text(given, VIEWS[i].flag);
        if (path) {
            VIEWS[i].emit(outputs_add(&job->outputs, path), job->plan);
        }
    }
    const char *hls = argument_text(given, "hls");
    if (hls && !emit_hls(&job->outputs, job->plan, hls, &job->diag)) {
        return false;
    }
    const char *folder = argument_text(given, "npu-plan");
    bool contest_names = argument_text(given, "contest-names") != NULL;
    return !folder || emit_npu_plan(&job->outputs, job->plan, folder, contest_names, &job->diag);
}

/* Why the flags cannot go together, or NULL. */
static const char *find_misuse(const Job *job) {
    const Arguments *given = &job->arguments;
    if (!asks_for_output(given)) {
        return "no output was asked for; give -o sched.c, --report plan.json or another";
    }
    if (job->options.order_only && argument_text(given, "output")) {
        return "--objective peak with --npu-plan gives an order alone, so -o cannot be used";
    }
    if (argument_text(given, "contest-names") && !argument_text(given, "npu-plan")) {
        return "--contest-names needs --npu-plan, whose files it names";
    }
    return NULL;
}

static ExitStatus compile(Job *job) {
    const Arguments *given = &job->arguments;
    const char *misuse = find_misuse(job);
    if (misuse) {
        return usage_error("%s", misuse);
    }
    if (!job_read_graph(job, given->operands.items[0]) || !job_plan(job) || !emit_outputs(job)) {
        return STATUS_FAILED;
    }
    if (argument_text(given, "check")) {
        bool is_fresh = check_fresh(&job->outputs, &job->diag);
        job->outputs = (Outputs){.region = job->region};
        return is_fresh ? STATUS_DONE : STATUS_FAILED;
    }
    const char *depfile = argument_text(given, "depfile");
    return !depfile || emit_depfile(&job->outputs, depfile, &job->diag) ? STATUS_DONE
                                                                        : STATUS_FAILED;
}

const Command COMPILE_COMMAND = {
    .name = "compile",
    .operands = "GRAPH",
    .summary = "Plans a graph of ops and buffers, verifies the plan, and writes it as C tables.",
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS,
    .plans = true,
    .run = compile,
};
