/* `schedc explain`: why a plan is as slow and as large as it is. */
#include "cli/explain/explain.h"

#include <string.h>

#include "cli/command.h"
#include "cli/review.h"
#include "cli/stored.h"
#include "emit/labels.h"
#include "read/fields.h"

static const Flag FLAGS[] = {
    {"plan", 0, "PLAN.json", "Explain this stored plan instead of making one"},
    {"critical-path", 0, NULL, "Show what makes the critical path"},
    {"peak", 0, "[POOL]", "Show what is live at each pool's peak, or at this one's"},
    {"advice", 0, NULL, "Show which change would help most, by planning again"},
    SHEET_FLAGS,
    {0},
};

enum { UNASKED_ADVICE_STEPS = 5000 }; /* past this, a dozen more plans are a long wait */

/* The first planning flag given that a stored plan would overrule, or NULL. */
static const char *find_overruled_flag(const Arguments *given) {
    for (const Flag *flag = PLAN_FLAGS; flag->name; flag++) {
        bool changes_graph =
            strcmp(flag->name, "capacity") == 0 || strcmp(flag->name, "profile") == 0;
        if (!changes_graph && argument_text(given, flag->name)) {
            return flag->name;
        }
    }
    return NULL;
}

static Explanation start_explanation(Sheet *sheet, const Plan *plan) {
    Region *region = sheet->region;
    Explanation explanation = {.region = region,
                               .sheet = sheet,
                               .plan = plan,
                               .layout = layout_new(region, plan),
                               .labels = step_labels(region, plan),
                               .stays = plan_stays(region, plan)};
    explanation.peaks = plan_peaks(region, plan, explanation.stays);
    find_critical_path(&explanation);
    return explanation;
}

static bool explain_ops(Job *job, const Explanation *explanation) {
    const Plan *plan = explanation->plan;
    NameTable names = {0};
    for (StepId id = 0; id < plan->steps.count; id++) {
        if (plan->steps.items[id].kind != STEP_JOIN) {
            names_add(job->region, &names, op_label(plan, explanation->labels, id), id);
            names_add(job->region, &names, explanation->labels[id], id);
        }
    }
    StepId steps[2] = {NO_ID, NO_ID};
    for (uint32_t i = 1; i < job->arguments.operands.count; i++) {
        const char *name = job->arguments.operands.items[i];
        steps[i - 1] = names_find(&names, name);
        if (steps[i - 1] == NO_ID) {
            report_unknown_name(&job->diag, NO_POSITION, &names, "op", name);
            if (strstr(name, ".json")) {
                diag_note(&job->diag, NO_POSITION, "a stored plan is given with --plan");
            }
            return false;
        }
    }
    if (steps[1] == NO_ID || steps[1] == steps[0]) {
        explain_step(explanation, steps[0]);
    } else {
        explain_pair(explanation, steps[0], steps[1]);
    }
    return true;
}

/* An empty `wanted` asks for every pool. */
static bool explain_pools(Job *job, const Explanation *explanation, const char *wanted) {
    if (*wanted) {
        PoolId pool = job_find_pool(job, wanted);
        if (pool != NO_ID) {
            explain_peak(explanation, pool);
        }
        return pool != NO_ID;
    }
    for (PoolId pool = 0; pool < job->graph->pools.count; pool++) {
        if (explanation->plan->pools[pool].size > 0) {
            explain_peak(explanation, pool);
        }
    }
    return true;
}

static void advise(const Job *job, const Explanation *explanation, bool was_asked) {
    const Plan *plan = explanation->plan;
    if (plan->graph->timeline || plan->options.order_only) {
        if (was_asked) {
            sheet_paragraph(explanation->sheet, "There is no advice for %s.",
                            plan->graph->timeline ? "a timeline, whose events are fixed"
                                                  : "an order alone");
        }
    } else if (was_asked || plan->steps.count <= UNASKED_ADVICE_STEPS) {
        explain_advice(explanation, plan != job->plan);
    } else {
        sheet_paragraph(explanation->sheet, "--advice shows which change would help most.");
    }
}

static bool explain_sections(Job *job, const Explanation *explanation) {
    const Arguments *given = &job->arguments;
    bool wants_path = argument_text(given, "critical-path") != NULL;
    bool wants_advice = argument_text(given, "advice") != NULL;
    const char *pool = argument_text(given, "peak");
    bool wants_all = given->operands.count == 1 && !wants_path && !pool && !wants_advice;
    if (given->operands.count > 1 && !explain_ops(job, explanation)) {
        return false;
    }
    if (wants_all || wants_path) {
        explain_critical_path(explanation);
    }
    if ((wants_all || pool) && !explain_pools(job, explanation, pool ? pool : "")) {
        return false;
    }
    if (wants_all || wants_advice) {
        advise(job, explanation, wants_advice);
    }
    return true;
}

static ExitStatus explain(Job *job) {
    const char *stored = argument_text(&job->arguments, "plan");
    const char *overruled = stored ? find_overruled_flag(&job->arguments) : NULL;
    if (overruled) {
        return usage_error("--%s cannot be used with --plan, whose report has its own options",
                           overruled);
    }
    Sheet sheet;
    if (!open_sheet(job, &sheet)) {
        return STATUS_USAGE;
    }
    const char *path = job->arguments.operands.items[0];
    const Plan *plan = stored ? load_stored_plan(job, path, stored)
                       : job_read_graph(job, path) && job_plan(job) ? job->plan
                                                                    : NULL;
    if (!plan) {
        return STATUS_FAILED;
    }
    Explanation explanation = start_explanation(&sheet, plan);
    return explain_sections(job, &explanation) ? STATUS_DONE : STATUS_FAILED;
}

const Command EXPLAIN_COMMAND = {
    .name = "explain",
    .operands = "GRAPH [OP [OTHER_OP]]",
    .summary = "Says why a plan is slow or large, or why one op waits for another.",
    .least_operands = 1,
    .most_operands = 3,
    .flags = FLAGS,
    .plans = true,
    .run = explain,
};
