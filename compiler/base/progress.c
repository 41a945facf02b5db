#include "base/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { QUIET_MS = 1000, REFRESH_MS = 100 };

/* There is one terminal, so there is one of these. */
static struct {
    bool started, on_terminal, showing;
    int64_t next_ms;
} line;

static int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void progress_show(const char *activity, uint64_t steps_done, uint64_t step_budget) {
    if (!line.started) {
        line.started = true;
        line.on_terminal = isatty(STDERR_FILENO);
        line.next_ms = now_ms() + QUIET_MS;
    }
    if (!line.on_terminal || now_ms() < line.next_ms) {
        return;
    }
    double share = steps_done < step_budget ? (double)steps_done / (double)step_budget : 1.0;
    fprintf(stderr, "\r\033[Kschedc: %s, %.0f%% of the budget", activity, 100 * share);
    fflush(stderr);
    line.showing = true;
    line.next_ms = now_ms() + REFRESH_MS;
}

void progress_clear(void) {
    if (line.showing) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
        line.showing = false;
    }
}
