/* The port for POSIX threads: starts and stops them, and chooses which take part in each run. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for sched_getaffinity and sched_getcpu */
#endif

#include "pthreads_wait.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The pools for which this thread is working, innermost first. */
typedef struct Employment {
    const Pool *pool;
    const struct Employment *outer;
} Employment;

static __thread const Employment *employment;

static void set_nap(Pool *pool, SchedcNanoseconds usual_run) {
    SchedcNanoseconds nap = (SchedcNanoseconds)NAP_NANOSECONDS * pool->team.count + 2 * usual_run;
    SCHEDC_STORE(&pool->nap, (uint32_t)((nap < SECOND ? nap : SECOND) / 1000), RELAXED);
}

/* Lets the first `count` workers into each run from now on. */
static void admit(Pool *pool, uint32_t count) {
    uint32_t before = SCHEDC_LOAD(&pool->admitted, RELAXED);
    if (count == before) {
        return;
    }
    SCHEDC_STORE(&pool->admitted, count, RELAXED);
    pool->team.is_lone = count == 1;
    for (SchedcWorker *helper = pool->caller.worker.next; helper->index; helper = helper->next) {
        if (helper->index >= before && helper->index < count) {
            schedc_port_wake(helper);
        }
    }
}

static int32_t run_together(Pool *pool, const SchedcRequest *request) {
    uint32_t lanes = request->schedule->lane_count;
    admit(pool, lanes > pool->regulars ? lanes : pool->regulars);
    return schedc_team_run(&pool->team, request);
}

static SchedcUpsets count_upsets(Pool *pool) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (SchedcUpsets){(uint32_t)usage.ru_nivcsw, SCHEDC_LOAD(&pool->sleeps, RELAXED)};
}

static SchedcPace *pace_of(Pool *pool, const StaticSchedule *schedule) {
    for (uint32_t i = 0; i < PACED_SCHEDULES; i++) {
        if (pool->paces[i].schedule == schedule) {
            return &pool->paces[i];
        }
    }
    SchedcPace *pace = &pool->paces[pool->next_pace++ % PACED_SCHEDULES];
    *pace = (SchedcPace){.schedule = schedule, .upsets = count_upsets(pool)};
    return pace;
}

/* Lanes cannot take in a helper halfway, so alone they are the serial loop. */
static int32_t run_as_paced(Pool *pool, const SchedcPace *pace, const SchedcRequest *request) {
    if (!pace->alone) {
        return run_together(pool, request);
    }
    if (request->schedule->engine == SCHEDC_LANES) {
        return schedc_run(NULL, request);
    }
    if (!pool->team.is_lone || !pace->runs) {
        set_nap(pool, pace->together_run);
        admit(pool, 1);
    }
    return schedc_team_run(&pool->team, request);
}

static int32_t run_in_turn(Pool *pool, const SchedcRequest *request) {
    const StaticSchedule *schedule = request->schedule;
    bool has_async_ops = schedule->async != NULL;
    if (pool->team.dismissed) {
        return SCHEDC_ERROR_WORKERS;
    }
    if (!has_async_ops && schedule->is_chain) {
        return schedc_run(NULL, request);
    }
    if (pool->has_async_ops != has_async_ops) {
        SCHEDC_STORE(&pool->has_async_ops, has_async_ops, RELAXED);
    }
    if (has_async_ops || pool->team.count == 1 || !SCHEDC_LOAD(&pool->is_paced, RELAXED)) {
        return run_together(pool, request);
    }
    SchedcPace *pace = pace_of(pool, schedule);
    if (!schedc_pace_wants_time(pace)) {
        return run_as_paced(pool, pace, request);
    }
    SchedcNanoseconds start = read_clock(CLOCK_MONOTONIC);
    int32_t result = run_as_paced(pool, pace, request);
    if (result == SCHEDC_OK && schedc_pace_add(pace, read_clock(CLOCK_MONOTONIC) - start)) {
        schedc_pace_close(pace, count_upsets(pool));
    }
    return result;
}

static int32_t run(SchedcWorkers *workers, const SchedcRequest *request) {
    Pool *pool = schedc_port_data(workers);
    const Employment here = {pool, employment};
    /* A kernel that runs another schedule would wait for its own run's turn. */
    for (const Employment *job = here.outer; job; job = job->outer) {
        if (job->pool == pool) {
            return schedc_run(NULL, request);
        }
    }
    employment = &here;
    pthread_mutex_lock(&pool->turn);
    int32_t result = run_in_turn(pool, request);
    pthread_mutex_unlock(&pool->turn);
    employment = here.outer;
    return result;
}

void schedc_workers_pace(SchedcWorkers *workers, int enabled) {
    Pool *pool = schedc_port_data(workers);
    SCHEDC_STORE(&pool->is_paced, enabled != 0, RELAXED);
}

static uint32_t count_cores(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return (uint32_t)CPU_COUNT(&allowed);
    }
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (uint32_t)online : 1;
}

/* False when the workers are stopped, or the system has no semaphore to spare. */
static bool enlist(Pool *pool, Thread *thread) {
    memset(thread, 0, sizeof *thread);
    pthread_mutex_lock(&pool->turn);
    bool is_enlisted = !pool->team.dismissed && sem_init(&thread->wake_up, 0, 0) == 0;
    if (is_enlisted) {
        if (pool->team.count == pool->regulars) {
            pool->team.last_regular = pool->caller.worker.next;
        }
        schedc_team_enlist(&pool->team, &thread->worker);
        set_nap(pool, 0);
    }
    if (pool->team.count > pool->core_count) {
        SCHEDC_STORE(&pool->spin_polls, CROWDED_SPIN_POLLS, RELAXED);
    }
    pthread_mutex_unlock(&pool->turn);
    return is_enlisted;
}

static void serve(Thread *thread) {
    const Employment here = {pool_of(&thread->worker), employment};
    int cancellation = defer_cancellation();
    employment = &here;
    schedc_team_serve(&thread->worker);
    employment = here.outer;
    sem_destroy(&thread->wake_up);
    restore_cancellation(cancellation);
}

void schedc_worker_main(SchedcWorkers *workers) {
    Thread thread;
    if (workers->run && enlist(schedc_port_data(workers), &thread)) {
        serve(&thread);
    }
}

static void *helper_main(void *argument) {
    Pool *pool = argument;
    Thread thread;
    pthread_t next;
    bool is_enlisted = enlist(pool, &thread);
    bool has_next =
        is_enlisted && --pool->unstarted > 0 && pthread_create(&next, NULL, helper_main, pool) == 0;
    if (!has_next) {
        sem_post(&pool->caller.wake_up);
    }
    if (is_enlisted) {
        serve(&thread);
    }
    if (has_next) {
        pthread_join(next, NULL);
    }
    return NULL;
}

static bool start_helpers(Pool *pool, uint32_t count) {
    int cancellation = defer_cancellation();
    pool->unstarted = count;
    pool->has_helpers = count && pthread_create(&pool->first_helper, NULL, helper_main, pool) == 0;
    while (pool->has_helpers && sem_wait(&pool->caller.wake_up) != 0) {
        /* A signal interrupted the wait. */
    }
    restore_cancellation(cancellation);
    return pool->unstarted == 0;
}

int32_t schedc_workers_start(SchedcWorkers *workers, uint32_t count) {
    Pool *pool = schedc_port_data(workers);
    memset(workers, 0, sizeof *workers);
    if (count == 0 || count > INT32_MAX || sem_init(&pool->caller.wake_up, 0, 0) != 0) {
        return SCHEDC_ERROR_WORKERS;
    }
    schedc_team_init(&pool->team, &pool->caller.worker);
    pool->turn = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pool->spin_polls = SPIN_POLLS;
    pool->core_count = count_cores();
    pool->admitted = pool->regulars = REGULARS_FOR_A_CORE * pool->core_count;
    pool->is_paced = true;
    workers->run = run;
    if (!start_helpers(pool, count - 1)) {
        schedc_workers_stop(workers);
        return SCHEDC_ERROR_WORKERS;
    }
    return SCHEDC_OK;
}

/* `workers->run` stays, so that other threads can read it without the turn. */
void schedc_workers_stop(SchedcWorkers *workers) {
    Pool *pool = schedc_port_data(workers);
    if (!workers->run) {
        return;
    }
    int cancellation = defer_cancellation();
    pthread_mutex_lock(&pool->turn);
    if (!pool->team.dismissed) {
        admit(pool, UINT32_MAX);
        schedc_team_dismiss(&pool->team);
        if (pool->has_helpers) {
            pthread_join(pool->first_helper, NULL);
        }
        sem_destroy(&pool->caller.wake_up);
    }
    pthread_mutex_unlock(&pool->turn);
    restore_cancellation(cancellation);
}

uint32_t schedc_workers_count(SchedcWorkers *workers) {
    const SchedcTeam *team = &((Pool *)schedc_port_data(workers))->team;
    return SCHEDC_LOAD(&team->dismissed, RELAXED) ? 0 : SCHEDC_LOAD(&team->count, ACQUIRE);
}
