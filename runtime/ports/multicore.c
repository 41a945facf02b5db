/* The port for cores that share coherent memory and have no operating system. One core starts the
 * workers, and then releases the others into schedc_worker_main. */
#include "baremetal.h"

#include <string.h>

#if !SCHEDC_HAS_HELPERS
#error "SCHEDC_ONE_WORKER goes with ports/baremetal.c"
#endif

typedef struct {
    SchedcTeam team;
    SchedcWorker caller;
    uint32_t next_ticket, now_serving;
} Cores;

SCHEDC_PORT_FITS(Cores);

/* Cores with no read-modify-write have no lock, unless the board defines these two. Without one,
 * only one core may call runs, and the others must enter schedc_worker_main one at a time. */
#ifndef SCHEDC_LOCK
#if SCHEDC_HAS_RMW
#define SCHEDC_LOCK() take_ticket(cores)
#define SCHEDC_UNLOCK() SCHEDC_ADD(&cores->now_serving, 1, RELEASE)

/* Tickets, so that runs back to back cannot keep a core from joining. The ticket itself carries no
 * data; acquiring `now_serving` takes over what the last holder released. */
static void take_ticket(Cores *cores) {
    uint32_t ticket = SCHEDC_ADD(&cores->next_ticket, 1, RELAXED) - 1;
    while (SCHEDC_LOAD(&cores->now_serving, ACQUIRE) != ticket) {
        schedc_relax();
    }
}
#else
#define SCHEDC_LOCK() ((void)0)
#define SCHEDC_UNLOCK() ((void)0)
#endif
#endif

static int32_t run(SchedcWorkers *workers, const SchedcRequest *request) {
    Cores *cores = schedc_port_data(workers);
    SCHEDC_LOCK();
    int32_t result = schedc_team_run(&cores->team, request);
    SCHEDC_UNLOCK();
    return result;
}

int32_t schedc_workers_start(SchedcWorkers *workers, uint32_t count) {
    Cores *cores = schedc_port_data(workers);
    memset(workers, 0, sizeof *workers);
    if (count == 0) {
        return SCHEDC_ERROR_WORKERS;
    }
    schedc_team_init(&cores->team, &cores->caller);
    workers->run = run;
    return SCHEDC_OK;
}

void schedc_worker_main(SchedcWorkers *workers) {
    Cores *cores = schedc_port_data(workers);
    SchedcWorker self = {0};
    SCHEDC_LOCK();
    bool is_started = workers->run != NULL;
    if (is_started) {
        schedc_team_enlist(&cores->team, &self);
    }
    SCHEDC_UNLOCK();
    if (is_started) {
        schedc_team_serve(&self);
    }
}

void schedc_workers_stop(SchedcWorkers *workers) {
    Cores *cores = schedc_port_data(workers);
    SCHEDC_LOCK();
    if (workers->run) {
        workers->run = NULL;
        schedc_team_dismiss(&cores->team);
    }
    SCHEDC_UNLOCK();
}

uint32_t schedc_workers_count(SchedcWorkers *workers) {
    Cores *cores = schedc_port_data(workers);
    return workers->run ? SCHEDC_LOAD(&cores->team.count, ACQUIRE) : 0;
}
