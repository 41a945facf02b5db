/* The port for POSIX threads. Workers sleep on semaphores, which a signal handler may post. */
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <string.h>

#include "../schedc_port.h"

enum { SPIN_POLLS = 2000 };

typedef struct {
    SchedcWorker worker;
    sem_t wake_up;
} Thread;

typedef struct {
    SchedcTeam team;
    Thread caller;
    pthread_mutex_t turn;

    /* Each helper starts the next and later joins it, so no array of threads sets a cap. */
    pthread_t first_helper;
    uint32_t helper_count, unstarted;
    sem_t started;
} Pool;

SCHEDC_PORT_FITS(Pool);

bool schedc_port_spin(SchedcWorker *self) {
    schedc_relax();
    return self->polls < SPIN_POLLS;
}

void schedc_port_sleep(SchedcWorker *self) {
    sem_wait(&((Thread *)self)->wake_up);
}

void schedc_port_wake(SchedcWorker *worker) {
    int interrupted_errno = errno;
    sem_post(&((Thread *)worker)->wake_up);
    errno = interrupted_errno;
}

void schedc_port_yield(void) {
    sched_yield();
}

void schedc_port_admit(SchedcWorker *self) {
    (void)self;
}

static int32_t run(SchedcWorkers *workers, const SchedcRequest *request) {
    Pool *pool = schedc_port_data(workers);
    pthread_mutex_lock(&pool->turn);
    int32_t result = schedc_team_run(&pool->team, request);
    pthread_mutex_unlock(&pool->turn);
    return result;
}

static void enlist(Pool *pool, Thread *thread) {
    memset(thread, 0, sizeof *thread);
    sem_init(&thread->wake_up, 0, 0);
    pthread_mutex_lock(&pool->turn);
    schedc_team_enlist(&pool->team, &thread->worker);
    pthread_mutex_unlock(&pool->turn);
}

static void serve(Thread *thread) {
    schedc_team_serve(&thread->worker);
    sem_destroy(&thread->wake_up);
}

void schedc_worker_main(SchedcWorkers *workers) {
    Thread thread;
    if (workers->run) {
        enlist(schedc_port_data(workers), &thread);
        serve(&thread);
    }
}

static void *helper_main(void *argument) {
    Pool *pool = argument;
    Thread thread;
    pthread_t next;
    enlist(pool, &thread);
    bool has_next = --pool->unstarted > 0 && pthread_create(&next, NULL, helper_main, pool) == 0;
    if (!has_next) {
        sem_post(&pool->started);
    }
    serve(&thread);
    if (has_next) {
        pthread_join(next, NULL);
    }
    return NULL;
}

static bool start_helpers(Pool *pool, uint32_t count) {
    pool->unstarted = count;
    if (count > 0 && pthread_create(&pool->first_helper, NULL, helper_main, pool) == 0) {
        pool->helper_count = count;
        while (sem_wait(&pool->started) != 0) {
            /* A signal interrupted the wait. */
        }
    }
    return pool->unstarted == 0;
}

int32_t schedc_workers_start(SchedcWorkers *workers, uint32_t count) {
    Pool *pool = schedc_port_data(workers);
    memset(workers, 0, sizeof *workers);
    if (count == 0 || count > INT32_MAX || sem_init(&pool->started, 0, 0) != 0 ||
        sem_init(&pool->caller.wake_up, 0, 0) != 0 || pthread_mutex_init(&pool->turn, NULL) != 0) {
        return SCHEDC_ERROR_WORKERS;
    }
    schedc_team_init(&pool->team, &pool->caller.worker);
    workers->run = run;
    if (!start_helpers(pool, count - 1)) {
        schedc_workers_stop(workers);
        return SCHEDC_ERROR_WORKERS;
    }
    return SCHEDC_OK;
}

void schedc_workers_stop(SchedcWorkers *workers) {
    Pool *pool = schedc_port_data(workers);
    if (!workers->run) {
        return;
    }
    pthread_mutex_lock(&pool->turn);
    schedc_team_dismiss(&pool->team);
    workers->run = NULL;
    pthread_mutex_unlock(&pool->turn);
    if (pool->helper_count) {
        pthread_join(pool->first_helper, NULL);
    }
    pthread_mutex_destroy(&pool->turn);
    sem_destroy(&pool->caller.wake_up);
    sem_destroy(&pool->started);
}

uint32_t schedc_workers_count(SchedcWorkers *workers) {
    Pool *pool = schedc_port_data(workers);
    return workers->run ? SCHEDC_LOAD(&pool->team.count, ACQUIRE) : 0;
}
