/* The port for one core and no operating system. Its one worker sleeps while async ops are out. */
#include "baremetal.h"

#include <string.h>

typedef struct {
    SchedcTeam team;
    SchedcWorker caller;
    volatile bool is_running;
} Core;

SCHEDC_PORT_FITS(Core);

/* A second run can come only from an interrupt or a kernel, which the first cannot outlast. One
 * that comes between the test and the store has ended before the store. */
static int32_t run(SchedcWorkers *workers, const SchedcRequest *request) {
    Core *core = schedc_port_data(workers);
    if (core->is_running) {
        return SCHEDC_ERROR_BUSY;
    }
    core->is_running = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    int32_t result = schedc_team_run(&core->team, request);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    core->is_running = false;
    return result;
}

int32_t schedc_workers_start(SchedcWorkers *workers, uint32_t count) {
    Core *core = schedc_port_data(workers);
    memset(workers, 0, sizeof *workers);
    schedc_team_init(&core->team, &core->caller);
    if (count != 1) {
        return SCHEDC_ERROR_WORKERS;
    }
    workers->run = run;
    return SCHEDC_OK;
}

void schedc_workers_stop(SchedcWorkers *workers) {
    workers->run = NULL;
}

uint32_t schedc_workers_count(SchedcWorkers *workers) {
    return workers->run != NULL;
}
