/* What `diff` and `explain` share: the flags that shape the page they print. */
#ifndef SCHEDC_CLI_REVIEW_H
#define SCHEDC_CLI_REVIEW_H

#include "cli/job.h"
#include "emit/review/sheet.h"

/* clang-format off */
#define SHEET_FLAGS                                                                                \
    {"output", 'o', "FILE", "Write to this file instead of standard output"},                      \
    {"format", 0, "text|markdown", "How to lay it out (default: text)"},                           \
    {"all", 0, NULL, "Show every row of long lists"}
/* clang-format on */

/* Adds the page to the job's outputs. False after a usage error. */
bool open_sheet(Job *job, Sheet *sheet);

#endif
