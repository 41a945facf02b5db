#include "cli/review.h"

bool open_sheet(Job *job, Sheet *sheet) {
    const Arguments *given = &job->arguments;
    uint32_t format = FORMAT_TEXT;
    if (!argument_choice(given, "format", SHEET_FORMAT_NAMES, COUNT_OF(SHEET_FORMAT_NAMES),
                         &format)) {
        return false;
    }
    const char *path = argument_text(given, "output");
    *sheet = (Sheet){.region = job->region,
                     .stream = outputs_add(&job->outputs, path ? path : "-"),
                     .format = (SheetFormat)format,
                     .row_limit = argument_text(given, "all") ? UINT32_MAX : DEFAULT_ROW_LIMIT};
    return true;
}
