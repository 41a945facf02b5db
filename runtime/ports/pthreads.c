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

    /* Workers past this many for each core are reserves. If each were woken for every ready step,
     * the cores would do little else. */
    REGULARS_FOR_A_CORE = 16,

    PACED_SCHEDULES = 8,
    NAP_NANOSECONDS = 250000, /* for each worker, so that many cost no more than few */
    IDLE_NAPS = 16,           /* with no run, before a helper sleeps for good */
    SECOND = 1000000000,
};

typedef struct {
    SchedcWorker worker;
    sem_t wake_up;
    bool is_posted; /* and not yet taken, so that wake-ups do not pile up */
    int waker_core;
    SchedcStints stints;
} Thread;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): each line has its own writers. */
typedef struct {
    SchedcTeam team;
    Thread caller;

    SCHEDC_OWN_LINE uint32_t spin_polls;
    uint32_t regulars;
    uint32_t admitted; /* workers that enter each run; the others nap */
    uint32_t nap;      /* in microseconds */
    uint32_t sleeps;   /* in the middle of runs */
    uint32_t sleepers; /* of those, the ones that go on now */
    bool is_paced;
    bool has_async_ops; /* the current run has, so a signal handler may wake workers */

    /* The holder of the turn has these to itself. The mutex is never destroyed, since a run or a
     * task that comes too late may be waiting for it at the stop. */
    SCHEDC_OWN_LINE pthread_mutex_t turn;
    uint32_t core_count;
    uint32_t next_pace;
    SchedcPace paces[PACED_SCHEDULES];

    /* Each helper starts the next and later joins it, so no array of threads sets a cap. */
    pthread_t first_helper;
    bool has_helpers;
    uint32_t unstarted;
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

/* -1 where the system does not say, or where asking would not be safe in a signal handler. */
static int current_core(const Pool *pool) {
#ifdef __linux__
    return SCHEDC_LOAD(&pool->has_async_ops, RELAXED) ? -1 : sched_getcpu();
#else
    (void)pool;
    return -1;
#endif
}

/* Every wait is a cancellation point, and a thread that ended in one would leave the others with
 * its turn held or its record gone. Returns the state to restore. */
static int defer_cancellation(void) {
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

static void restore_cancellation(int state) {
    pthread_setcancelstate(state, &state);
}

/* Takes the result of a wait on the thread's semaphore, and returns true for a wake-up. Acquire
 * and release: a waker that finds the flag still raised relies on the thread to look afresh. */
static bool take_wake_up(Thread *thread, int result) {
    return result == 0 && SCHEDC_SWAP(&thread->is_posted, false, ACQ_REL);
}

bool schedc_port_spin(SchedcWorker *self) {
    SchedcStints *stints = &((Thread *)self)->stints;
    if (schedc_stint_end(stints, self->moves)) {
        self->is_spare = schedc_stints_are_brief(stints, read_clock(CLOCK_MONOTONIC));
    }
    schedc_relax();
    return self->polls < SCHEDC_LOAD(&pool_of(self)->spin_polls, RELAXED);
}

static bool shares_core(const Thread *thread) {
    const Pool *pool = pool_of(&thread->worker);
    int core = current_core(pool);
    return SCHEDC_LOAD(&pool->spin_polls, RELAXED) == CROWDED_SPIN_POLLS ||
           (core >= 0 && core == SCHEDC_LOAD(&thread->waker_core, RELAXED));
}

void schedc_port_sleep(SchedcWorker *self) {
    Thread *thread = (Thread *)self;
    Pool *pool = pool_of(self);
    bool is_in_run = SCHEDC_LOAD(&pool->team.turn, RELAXED) & 1;
    if (is_in_run) {
        SCHEDC_ADD(&pool->sleeps, 1, RELAXED);
        SCHEDC_ADD(&pool->sleepers, 1, RELAXED);
    }
    int cancellation = defer_cancellation();
    take_wake_up(thread, sem_wait(&thread->wake_up));
    restore_cancellation(cancellation);
    if (is_in_run) {
        SCHEDC_ADD(&pool->sleepers, UINT32_MAX, RELAXED);
    }
    if (is_in_run && !schedc_is_caller(self) && SCHEDC_LOAD(&pool->is_paced, RELAXED)) {
        schedc_stint_begin(&thread->stints, read_clock(CLOCK_MONOTONIC), self->moves,
                           shares_core(thread));
    }
}

void schedc_port_wake(SchedcWorker *worker) {
    Thread *thread = (Thread *)worker;
    if (!SCHEDC_SWAP(&thread->is_posted, true, ACQ_REL)) {
        int interrupted_errno = errno;
        SCHEDC_STORE(&thread->waker_core, current_core(pool_of(worker)), RELAXED);
        sem_post(&thread->wake_up);
        errno = interrupted_errno;
    }
}

/* sched_yield would starve a thread of lower real-time priority. */
void schedc_port_yield(void) {
    int cancellation = defer_cancellation();
    nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
    restore_cancellation(cancellation);
}

/* The deadline is on the wall clock. Setting that back lengthens a nap, but no run needs its end.
 */
static bool nap_in_full(Thread *thread, uint32_t microseconds) {
    SchedcNanoseconds end = read_clock(CLOCK_REALTIME) + (SchedcNanoseconds)microseconds * 1000;
    struct timespec until = {.tv_sec = (time_t)(end / SECOND), .tv_nsec = (long)(end % SECOND)};
    return !take_wake_up(thread, sem_timedwait(&thread->wake_up, &until)) && errno != EINTR;
}

static bool is_admitted(const SchedcWorker *worker) {
    return worker->index < SCHEDC_LOAD(&pool_of(worker)->admitted, RELAXED);
}

/* A helper that is not admitted keeps off the others' cache lines, and only looks in between naps.
 * It joins a run that outlasts a whole nap, so work that has grown is still shared; but a reserve
 * stays out while other workers sleep for want of work. */
void schedc_port_admit(SchedcWorker *self) {
    Pool *pool = pool_of(self);
    self->is_spare = false;
    ((Thread *)self)->stints = (SchedcStints){0};
    for (uint32_t poll = 0; poll < CROWDED_SPIN_POLLS && !is_admitted(self); poll++) {
        schedc_relax();
    }
    for (uint32_t idle_naps = 0; !is_admitted(self);) {
        uint32_t turn = SCHEDC_LOAD(&pool->team.turn, RELAXED);
        if (!nap_in_full((Thread *)self, SCHEDC_LOAD(&pool->nap, RELAXED))) {
            continue;
        }
        idle_naps = SCHEDC_LOAD(&pool->team.turn, RELAXED) == turn ? idle_naps + 1 : 0;
        bool is_needless = self->is_reserve && SCHEDC_LOAD(&pool->sleepers, RELAXED);
        if (turn & 1 ? idle_naps && !is_needless : idle_naps >= IDLE_NAPS) {
            self->is_spare = self->is_reserve;
            return;
        }
    }
}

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
