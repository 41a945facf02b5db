/* What a platform provides. A port also defines the four schedc_worker* functions of schedc.h on
 * top of schedc_team.h, and makes runs take turns. docs/porting.md walks through one. */
#ifndef SCHEDC_PORT_H
#define SCHEDC_PORT_H

#include "schedc_team.h"

/* Follows a failed poll; `self->polls` counts those before it. Pauses for a moment and returns
 * true, or returns false when it is time to sleep. */
bool schedc_port_spin(SchedcWorker *self);

/* A wake-up ends the worker's sleep, or else its next one. A sleep may also end for no reason.
 * Interrupts call schedc_port_wake. A helper's last sleep, in which `self->asleep` is 0, can
 * outlast the stop, so it and schedc_port_yield must not touch the workers. */
void schedc_port_sleep(SchedcWorker *self);
void schedc_port_wake(SchedcWorker *worker);

/* Lets every other thread run, whatever its priority. Used for waits that no wake-up will end. */
void schedc_port_yield(void);

/* Called before a helper enters a run. A port may hold it back here while the others do better
 * without it, except from a run in which it has a lane. */
void schedc_port_admit(SchedcWorker *self);

/* Where in a SchedcWorkers the port keeps its own structure. */
static inline void *schedc_port_data(SchedcWorkers *workers) {
    uintptr_t slack = SCHEDC_LINE > sizeof(uint64_t) ? SCHEDC_LINE - 1 : 0;
    return (void *)(((uintptr_t)workers->port.bytes + slack) & ~slack);
}

#define SCHEDC_PORT_FITS(Type)                                                                     \
    __extension__ _Static_assert(sizeof(Type) + SCHEDC_LINE <= SCHEDC_WORKERS_BYTES,               \
                                 "SchedcWorkers is too small for this port")

/* Tells the core that this is a spin loop. */
static inline void schedc_relax(void) {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__) || (defined(__ARM_ARCH) && __ARM_ARCH >= 7)
    __asm__ volatile("yield");
#endif
}

#endif
