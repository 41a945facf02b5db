/* `schedc diff`: compares two reports, and fails when a cost has grown too much. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "cli/command.h"
#include "cli/review.h"
#include "emit/review/diff.h"
#include "read/fields.h"
#include "read/report.h"

static const Flag FLAGS[] = {
    {"fail-above", 0, "[FIGURE=]LIMIT",
     "Fail if makespan, traffic or a pool grows by more than N or N%; may repeat"},
    SHEET_FLAGS,
    {0},
};

enum { PERCENT = 10000 }; /* a relative allowance counts millionths, so that it compares exactly */

typedef struct {
    const char *figure; /* NULL: every one */
    const char *text;
    uint64_t allowance;
    bool is_relative;
} Threshold;

typedef VEC(Threshold) ThresholdVec;

static bool parse_percentage(const char *text, uint64_t *allowance) {
    char *end = NULL;
    double percent = strtod(text, &end);
    if (end == text || end != text + strspn(text, "0123456789.") || strcmp(end, "%") != 0) {
        usage_error("--fail-above takes a percentage such as 2.5%%, not '%s'", text);
        return false;
    }
    *allowance = (uint64_t)llround(fmin(percent * PERCENT, (double)TOTAL_LIMIT));
    return true;
}

static bool parse_thresholds(Job *job, ThresholdVec *thresholds) {
    for (uint32_t i = 0; i < job->arguments.flags.count; i++) {
        GivenFlag flag = job->arguments.flags.items[i];
        if (strcmp(flag.name, "fail-above") != 0) {
            continue;
        }
        Threshold threshold = {.figure = flag_take_name(job->region, &flag)};
        threshold.text = flag.value;
        threshold.is_relative = strchr(threshold.text, '%') != NULL;
        if (threshold.is_relative ? !parse_percentage(threshold.text, &threshold.allowance)
                                  : !flag_number(flag, 0, TOTAL_LIMIT, &threshold.allowance)) {
            return false;
        }
        VEC_PUSH(job->region, thresholds, threshold);
    }
    return true;
}

/* A threshold with a misspelt name would never fail. */
static bool names_are_known(Job *job, ThresholdVec thresholds, FigureVec figures) {
    NameTable known = {0};
    names_add(job->region, &known, "pools", 0);
    for (uint32_t i = 0; i < figures.count; i++) {
        names_add(job->region, &known, figures.items[i].name, 0);
    }
    for (uint32_t i = 0; i < thresholds.count; i++) {
        const char *name = thresholds.items[i].figure;
        if (name && names_find(&known, name) == NO_ID) {
            report_unknown_name(&job->diag, NO_POSITION, &known, "figure or pool", name);
            return false;
        }
    }
    return true;
}

/* How closely the threshold names the figure; 0 when it does not apply. */
static int closeness(const Threshold *threshold, const Figure *figure) {
    if (!threshold->figure) {
        return 1;
    }
    if (strcmp(threshold->figure, figure->name) == 0) {
        return 3;
    }
    return figure->is_pool && strcmp(threshold->figure, "pools") == 0 ? 2 : 0;
}

/* The closest, and of those the last; or NULL. */
static const Threshold *threshold_for(ThresholdVec thresholds, const Figure *figure) {
    const Threshold *best = NULL;
    for (uint32_t i = 0; i < thresholds.count; i++) {
        if (closeness(&thresholds.items[i], figure) >= (best ? closeness(best, figure) : 1)) {
            best = &thresholds.items[i];
        }
    }
    return best;
}

static bool exceeds(const Figure *figure, const Threshold *threshold) {
    uint64_t growth = figure->new - min_u64(figure->old, figure->new);
    return threshold->is_relative ? (double)growth * (100.0 * PERCENT) >
                                        (double)threshold->allowance * (double)figure->old
                                  : growth > threshold->allowance;
}

static const char *describe_regression(const Sheet *sheet, const Figure *figure,
                                       const Threshold *threshold) {
    return region_printf(sheet->region, "%s grew by %s, and %s is allowed",
                         figure_title(sheet, figure), sheet_change(sheet, figure->old, figure->new),
                         threshold->text);
}

/* The page is written even so, since it says what grew. */
static ExitStatus judge(Job *job, Sheet *sheet, ThresholdVec thresholds, FigureVec figures) {
    VEC(const char *) regressions = {0};
    for (const Figure *figure = figures.items; figure < figures.items + figures.count; figure++) {
        const Threshold *threshold = threshold_for(thresholds, figure);
        if (threshold && exceeds(figure, threshold)) {
            sheet_paragraph(sheet, "Regression: %s.",
                            describe_regression(sheet, figure, threshold));
            VEC_PUSH(job->region, &regressions,
                     describe_regression(&(Sheet){.region = job->region}, figure, threshold));
        }
    }
    if (regressions.count) {
        outputs_write(&job->outputs, &job->diag);
    }
    for (uint32_t i = 0; i < regressions.count; i++) {
        diag_error(&job->diag, NO_POSITION, "%s", regressions.items[i]);
    }
    return regressions.count ? STATUS_FAILED : STATUS_DONE;
}

static const Plan *load_report(Job *job, const char *path) {
    const Source *source = source_load(job->region, &job->diag, path);
    return source ? read_lone_report(job->region, source, &job->diag) : NULL;
}

static ExitStatus diff(Job *job) {
    ThresholdVec thresholds = {0};
    Sheet sheet;
    if (!parse_thresholds(job, &thresholds) || !open_sheet(job, &sheet)) {
        return STATUS_USAGE;
    }
    const Plan *old = load_report(job, job->arguments.operands.items[0]);
    const Plan *new = load_report(job, job->arguments.operands.items[1]);
    if (!old || !new) {
        return STATUS_FAILED;
    }
    FigureVec figures = diff_figures(job->region, old, new);
    if (!names_are_known(job, thresholds, figures)) {
        return STATUS_USAGE;
    }
    emit_diff(&sheet, old, new);
    return judge(job, &sheet, thresholds, figures);
}

const Command DIFF_COMMAND = {
    .name = "diff",
    .operands = "OLD.json NEW.json",
    .summary = "Compares two reports: pool sizes, makespan, traffic, ops, edges and buffers.",
    .least_operands = 2,
    .most_operands = 2,
    .flags = FLAGS,
    .run = diff,
};
