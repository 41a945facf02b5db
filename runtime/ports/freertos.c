/* The port for FreeRTOS. The application creates the tasks, and each calls schedc_worker_main.
 *
 * It needs configSUPPORT_STATIC_ALLOCATION, configUSE_MUTEXES and INCLUDE_vTaskDelay. Workers sleep
 * on semaphores of their own, which leaves task notifications to the kernels and their drivers. */
#include <string.h>

#include "FreeRTOS.h"
#include "semphr.h"
#include "task.h"

#include "../schedc_port.h"

#if !SCHEDC_HAS_HELPERS
#error "SCHEDC_ONE_WORKER goes with ports/baremetal.c"
#endif

#ifndef SCHEDC_IN_INTERRUPT
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define SCHEDC_IN_INTERRUPT() (active_exception() != 0)

static uint32_t active_exception(void) {
    uint32_t number;
    __asm__ volatile("mrs %0, ipsr" : "=r"(number));
    return number;
}
#else
#error "define SCHEDC_IN_INTERRUPT() in FreeRTOSConfig.h, true inside an interrupt handler"
#endif
#endif

/* On one core, spinning only delays the task that is being waited for. */
#if defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES > 1
enum { SPIN_POLLS = 200 };
#else
enum { SPIN_POLLS = 0 };
#endif

typedef struct {
    SchedcWorker worker;
    TaskHandle_t handle; /* for the caller's record, of the task that has the turn */
    SemaphoreHandle_t wake_up;
    StaticSemaphore_t wake_up_memory;
} Task;

typedef struct {
    SchedcTeam team;
    Task caller;
    SemaphoreHandle_t turn;
    StaticSemaphore_t turn_memory;
} Tasks;

SCHEDC_PORT_FITS(Tasks);

bool schedc_port_spin(SchedcWorker *self) {
    return SPIN_POLLS && self->polls <= SPIN_POLLS;
}

void schedc_port_sleep(SchedcWorker *self) {
    xSemaphoreTake(((Task *)self)->wake_up, portMAX_DELAY);
}

void schedc_port_wake(SchedcWorker *worker) {
    if (SCHEDC_IN_INTERRUPT()) {
        BaseType_t should_switch = pdFALSE;
        xSemaphoreGiveFromISR(((Task *)worker)->wake_up, &should_switch);
        portYIELD_FROM_ISR(should_switch);
    } else {
        xSemaphoreGive(((Task *)worker)->wake_up);
    }
}

/* taskYIELD would not let a task of lower priority run. */
void schedc_port_yield(void) {
    vTaskDelay(1);
}

void schedc_port_admit(SchedcWorker *self) {
    (void)self;
}

/* Relaxed: a task can only find its own handle if it stored that itself. */
static bool is_in_a_kernel(Tasks *tasks) {
    SchedcWorker *worker = &tasks->caller.worker;
    do {
        if (SCHEDC_LOAD(&((Task *)worker)->handle, RELAXED) == xTaskGetCurrentTaskHandle()) {
            return true;
        }
        worker = schedc_next_worker(worker);
    } while (worker->index);
    return false;
}

static int32_t run(SchedcWorkers *workers, const SchedcRequest *request) {
    Tasks *tasks = schedc_port_data(workers);
    if (SCHEDC_IN_INTERRUPT()) {
        return SCHEDC_ERROR_BUSY;
    }
    if (is_in_a_kernel(tasks)) {
        return schedc_run(NULL, request);
    }
    xSemaphoreTake(tasks->turn, portMAX_DELAY);
    SCHEDC_STORE(&tasks->caller.handle, xTaskGetCurrentTaskHandle(), RELAXED);
    int32_t result = schedc_team_run(&tasks->team, request);
    SCHEDC_STORE(&tasks->caller.handle, NULL, RELAXED);
    xSemaphoreGive(tasks->turn);
    return result;
}

int32_t schedc_workers_start(SchedcWorkers *workers, uint32_t count) {
    Tasks *tasks = schedc_port_data(workers);
    memset(workers, 0, sizeof *workers);
    if (count == 0) {
        return SCHEDC_ERROR_WORKERS;
    }
    tasks->turn = xSemaphoreCreateMutexStatic(&tasks->turn_memory);
    tasks->caller.wake_up = xSemaphoreCreateBinaryStatic(&tasks->caller.wake_up_memory);
    schedc_team_init(&tasks->team, &tasks->caller.worker);
    workers->run = run;
    return SCHEDC_OK;
}

/* The mutex outlives a stop, so a task that comes too late simply returns. */
void schedc_worker_main(SchedcWorkers *workers) {
    Tasks *tasks = schedc_port_data(workers);
    if (!tasks->turn) {
        return;
    }
    Task self = {.handle = xTaskGetCurrentTaskHandle()};
    self.wake_up = xSemaphoreCreateBinaryStatic(&self.wake_up_memory);
    xSemaphoreTake(tasks->turn, portMAX_DELAY);
    bool is_started = workers->run != NULL;
    if (is_started) {
        schedc_team_enlist(&tasks->team, &self.worker);
    }
    xSemaphoreGive(tasks->turn);
    if (is_started) {
        schedc_team_serve(&self.worker);
    }
    vSemaphoreDelete(self.wake_up);
}

void schedc_workers_stop(SchedcWorkers *workers) {
    Tasks *tasks = schedc_port_data(workers);
    if (!workers->run) {
        return;
    }
    xSemaphoreTake(tasks->turn, portMAX_DELAY);
    schedc_team_dismiss(&tasks->team);
    workers->run = NULL;
    xSemaphoreGive(tasks->turn);
}

uint32_t schedc_workers_count(SchedcWorkers *workers) {
    Tasks *tasks = schedc_port_data(workers);
    return workers->run ? SCHEDC_LOAD(&tasks->team.count, ACQUIRE) : 0;
}
