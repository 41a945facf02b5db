/* The port for POSIX threads. Workers sleep on semaphores, which a signal handler may post. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for sched_getaffinity */
#endif

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "../schedc_port.h"
#include "pthreads_pace.h"

#if !SCHEDC_HAS_HELPERS
#error "SCHEDC_ONE_WORKER goes with ports/baremetal.c"
#endif

enum {
    /* A worker spins for about as long as a wake-up would take, unless that keeps another worker
     * off its core. */
    SPIN_POLLS = 2000,
    CROWDED_SPIN_POLLS = 100,

    PACED_SCHEDULES = 8,
    NAP_NANOSECONDS = 250000, /* for each worker, so that many cost no more than few */
    IDLE_NAPS = 16,           /* with no run, before a helper sleeps for good */
    SECOND = 1000000000,

    /* A helper that must share a core gives up its lanes after this many stints in a row, each far
     * shorter than the switch to it, and each close behind the last. */
    BRIEF_STINTS = 4,
    BRIEF_STINT = 15000,
    STINT_INTERVAL = 500000,
};

typedef struct {
    SchedcWorker worker;
    sem_t wake_up;
    int waker_core;

    /* Since it last woke in a run. */
    SchedcNanoseconds woken_at;
    uint32_t moves;
    bool is_in_stint;
    uint32_t brief_stints; /* in a row */
} Thread;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): each line has its own writers. */
typedef struct {
    SchedcTeam team;
    Thread caller;

    SCHEDC_OWN_LINE uint32_t spin_polls;
    uint32_t nap;    /* in microseconds, while the caller runs alone; else 0 */
    uint32_t sleeps; /* in the middle of runs */
    bool is_paced;

    /* The holder of the turn has these to itself. */
    SCHEDC_OWN_LINE pthread_mutex_t turn;
    long core_count;
    uint32_t next_pace;
    SchedcPace paces[PACED_SCHEDULES];

    /* Each helper starts the next and later joins it, so no array of threads sets a cap. */
    pthread_t first_helper;
    uint32_t helper_count, unstarted;
    sem_t started;
} Pool;

SCHEDC_PORT_FITS(Pool);

/* The pools for which this thread is working, innermost first. */
typedef struct Employment {
    const Pool *pool;
    const struct Employment *outer;
} Employment;

static __thread const Employment *employment;

/* The pool's own words only steer timing, so relaxed accesses do for all of them. */
static Pool *pool_of(const SchedcWorker *worker) {
    return (Pool *)worker->team;
}

static SchedcNanoseconds read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (SchedcNanoseconds)time.tv_sec * SECOND + time.tv_nsec;
}

/* -1 where the system does not say. */
static int current_core(void) {
#ifdef __linux__
    return sched_getcpu();
#else
    return -1;
#endif
}

static bool is_crowded(const Pool *pool) {
    return SCHEDC_LOAD(&pool->spin_polls, RELAXED) == CROWDED_SPIN_POLLS;
}

/* A stint ends when the worker must wait again. Waking to find nothing to do is none. */
static void end_stint(Thread *thread) {
    if (thread->worker.moves != thread->moves) {
        bool is_brief = read_clock(CLOCK_MONOTONIC) - thread->woken_at < BRIEF_STINT;
        thread->brief_stints = is_brief ? thread->brief_stints + 1 : 0;
        thread->worker.is_spare = thread->brief_stints >= BRIEF_STINTS;
    }
}

static void begin_stint(Thread *thread) {
    SchedcNanoseconds now = read_clock(CLOCK_MONOTONIC);
    int core = current_core();
    bool shares_core = is_crowded(pool_of(&thread->worker)) ||
                       (core >= 0 && core == SCHEDC_LOAD(&thread->waker_core, RELAXED));
    if (!shares_core || now - thread->woken_at > STINT_INTERVAL) {
        thread->brief_stints = 0;
    }
    thread->woken_at = now;
    thread->moves = thread->worker.moves;
    thread->is_in_stint = true;
}

bool schedc_port_spin(SchedcWorker *self) {
    Thread *thread = (Thread *)self;
    if (thread->is_in_stint) {
        thread->is_in_stint = false;
        end_stint(thread);
    }
    schedc_relax();
    return self->polls < SCHEDC_LOAD(&pool_of(self)->spin_polls, RELAXED);
}

void schedc_port_sleep(SchedcWorker *self) {
    Pool *pool = pool_of(self);
    bool is_in_run = SCHEDC_LOAD(&pool->team.turn, RELAXED) & 1;
    if (is_in_run) {
        SCHEDC_ADD(&pool->sleeps, 1, RELAXED);
    }
    sem_wait(&((Thread *)self)->wake_up);
    if (is_in_run && SCHEDC_LOAD(&pool->is_paced, RELAXED)) {
        begin_stint((Thread *)self);
    }
}

void schedc_port_wake(SchedcWorker *worker) {
    int interrupted_errno = errno;
    SCHEDC_STORE(&((Thread *)worker)->waker_core, current_core(), RELAXED);
    sem_post(&((Thread *)worker)->wake_up);
    errno = interrupted_errno;
}

/* sched_yield would starve a thread of lower real-time priority. */
void schedc_port_yield(void) {
    nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
}

static bool nap_in_full(Thread *thread, uint32_t microseconds) {
    SchedcNanoseconds end = read_clock(CLOCK_REALTIME) + (SchedcNanoseconds)microseconds * 1000;
    struct timespec until = {.tv_sec = (time_t)(end / SECOND), .tv_nsec = (long)(end % SECOND)};
    return sem_timedwait(&thread->wake_up, &until) != 0 && errno != EINTR;
}

/* While the caller runs alone, a helper keeps off its cache lines, and only looks in between naps.
 * It joins a run that outlasts a whole nap, so work that has grown is still shared. */
void schedc_port_admit(SchedcWorker *self) {
    Pool *pool = pool_of(self);
    self->is_spare = false;
    ((Thread *)self)->brief_stints = 0;
    for (uint32_t poll = 0; poll < CROWDED_SPIN_POLLS && SCHEDC_LOAD(&pool->nap, RELAXED); poll++) {
        schedc_relax();
    }
    uint32_t idle_naps = 0;
    for (uint32_t nap; (nap = SCHEDC_LOAD(&pool->nap, RELAXED));) {
        uint32_t turn = SCHEDC_LOAD(&pool->team.turn, RELAXED);
        if (!nap_in_full((Thread *)self, nap)) {
            continue;
        }
        idle_naps = SCHEDC_LOAD(&pool->team.turn, RELAXED) == turn ? idle_naps + 1 : 0;
        if (idle_naps >= (turn & 1 ? 1 : IDLE_NAPS)) {
            return;
        }
    }
}

static void set_nap(Pool *pool, uint32_t microseconds) {
    if (SCHEDC_LOAD(&pool->nap, RELAXED) == microseconds) {
        return;
    }
    SCHEDC_STORE(&pool->nap, microseconds, RELAXED);
    SchedcWorker *caller = &pool->caller.worker;
    for (SchedcWorker *helper = caller->next; !microseconds && helper != caller;
         helper = helper->next) {
        schedc_port_wake(helper);
    }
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
    if (pace->alone && request->schedule->engine == SCHEDC_LANES) {
        return schedc_run(NULL, request);
    }
    SchedcNanoseconds nap =
        (SchedcNanoseconds)NAP_NANOSECONDS * pool->team.count + 2 * pace->together_run;
    set_nap(pool, !pace->alone ? 0 : (uint32_t)((nap < SECOND ? nap : SECOND) / 1000));
    return schedc_team_run(&pool->team, request);
}

static int32_t run_in_turn(Pool *pool, const SchedcRequest *request) {
    const StaticSchedule *schedule = request->schedule;
    if (!schedule->async && schedule->is_chain) {
        return schedc_run(NULL, request);
    }
    if (!pool->is_paced || pool->team.count == 1 || schedule->async) {
        set_nap(pool, 0);
        return schedc_team_run(&pool->team, request);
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
    if (workers->run) {
        pthread_mutex_lock(&pool->turn);
        SCHEDC_STORE(&pool->is_paced, enabled != 0, RELAXED);
        pthread_mutex_unlock(&pool->turn);
    }
}

static long count_cores(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return CPU_COUNT(&allowed);
    }
#endif
    return sysconf(_SC_NPROCESSORS_ONLN);
}

static void enlist(Pool *pool, Thread *thread) {
    memset(thread, 0, sizeof *thread);
    sem_init(&thread->wake_up, 0, 0);
    pthread_mutex_lock(&pool->turn);
    schedc_team_enlist(&pool->team, &thread->worker);
    if ((long)pool->team.count > pool->core_count) {
        SCHEDC_STORE(&pool->spin_polls, CROWDED_SPIN_POLLS, RELAXED);
    }
    pthread_mutex_unlock(&pool->turn);
}

static void serve(Thread *thread) {
    const Employment here = {pool_of(&thread->worker), employment};
    employment = &here;
    schedc_team_serve(&thread->worker);
    employment = here.outer;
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
    pool->spin_polls = SPIN_POLLS;
    pool->core_count = count_cores();
    pool->is_paced = true;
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
    set_nap(pool, 0);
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
