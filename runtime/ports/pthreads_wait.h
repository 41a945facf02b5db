/* How POSIX threads wait: the pool's state, and the five functions of schedc_port.h. pthreads.c
 * includes this once. Workers sleep on semaphores, which a signal handler may post. */
#ifndef SCHEDC_PTHREADS_WAIT_H
#define SCHEDC_PTHREADS_WAIT_H

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <time.h>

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
    uint32_t regulars; /* how many workers can be, before the reserves */
    uint32_t admitted; /* workers that enter each run; the others nap */
    uint32_t nap;      /* in microseconds */
    uint32_t sleeps;   /* in the middle of runs */
    uint32_t sleepers; /* now, in the middle of a run */
    bool is_paced;
    bool has_async_ops; /* in the current run, so a signal handler may wake workers */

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
    /* A dismissed helper announces no sleep, and its pool may be gone already. */
    bool is_in_run =
        SCHEDC_LOAD(&self->asleep, RELAXED) && SCHEDC_LOAD(&pool->team.turn, RELAXED) & 1;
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

/* POSIX times it on the wall clock, so setting that back prolongs it, until the next wake-up. */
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

#endif
