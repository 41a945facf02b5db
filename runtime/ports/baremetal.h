/* How a core with no operating system waits: the part of the port that baremetal.c and multicore.c
 * share. Only one of them is linked, and it includes this once.
 *
 * An Arm core sleeps on its event register, which keeps a signal that comes early. Other cores
 * poll. A board can define both macros, as it must if its cores' events are not wired to each
 * other. */
#ifndef SCHEDC_BAREMETAL_H
#define SCHEDC_BAREMETAL_H

#include "../schedc_port.h"

#ifndef SCHEDC_WAIT_FOR_EVENT
#if defined(__arm__) || defined(__aarch64__)
#define SCHEDC_WAIT_FOR_EVENT() __asm__ volatile("wfe" ::: "memory")
#define SCHEDC_SEND_EVENT() __asm__ volatile("dsb sy\n\tsev" ::: "memory")
#else
#define SCHEDC_WAIT_FOR_EVENT() schedc_relax()
#define SCHEDC_SEND_EVENT() ((void)0)
#endif
#endif

/* An event is as quick as a poll. */
bool schedc_port_spin(SchedcWorker *self) {
    (void)self;
    return false;
}

void schedc_port_sleep(SchedcWorker *self) {
    (void)self;
    SCHEDC_WAIT_FOR_EVENT();
}

void schedc_port_wake(SchedcWorker *worker) {
    (void)worker;
    SCHEDC_SEND_EVENT();
}

void schedc_port_yield(void) {
    schedc_relax();
}

void schedc_port_admit(SchedcWorker *self) {
    (void)self;
}

#endif
