/* A line on standard error that shows a long search is alive. It appears only on a terminal, after
 * about a second, and has no effect on results. */
#ifndef SCHEDC_BASE_PROGRESS_H
#define SCHEDC_BASE_PROGRESS_H

#include "base/types.h"

/* Cheap enough to call a few thousand times a second. */
void progress_show(const char *activity, uint64_t steps_done, uint64_t step_budget);

/* Erases the line, if there is one. */
void progress_clear(void);

#endif
