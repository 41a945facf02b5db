/* Times generated tables. Usage: PROGRAM WORKERS PACED MILLISECONDS TURNS... */
#include <stdlib.h>

#include "schedc.h"
#include "timing.h"

/* Declared here, so that one object serves every shape. None has a buffer. */
int32_t shape_run(SchedcWorkers *workers, const void *io);

static void run(void *workers) {
    if (shape_run(workers, NULL) != 0) {
        abort();
    }
}

int main(int count, char **words) {
    static SchedcWorkers workers;
    uint32_t worker_count = count > 4 ? (uint32_t)strtoul(words[1], NULL, 10) : 0;
    if (count <= 4 || (worker_count && schedc_workers_start(&workers, worker_count) != 0)) {
        return 1;
    }
    schedc_workers_pace(&workers, words[2][0] == '1');
    time_runs(run, worker_count ? &workers : NULL, words + 3);
    schedc_workers_stop(&workers);
    return 0;
}
