/* Runs each schedule on all of a board's cores, and prints a line for each. */
#include "firmware.h"

#include <stdio.h>
#include <stdlib.h>

#include "board.h"

#ifndef CORES
#define CORES 1
#endif

enum { LEAST_RUNS = 5, MOST_RUNS = 200, BAND_TURNS = 20000, BAD_SAMPLE = 999, BAD_STATUS = 7 };

static SchedcWorkers workers;
static volatile uint32_t calls_on[CORES], interrupts;

static volatile struct {
    const uint32_t *from;
    uint32_t *to;
    void *token;
} transfer;

int32_t fetch_now(const uint32_t *from, uint32_t *to) {
    *to = *from;
    return *from == BAD_SAMPLE ? BAD_STATUS : 0;
}

int32_t fetch_later(const uint32_t *from, uint32_t *to, void *token) {
    transfer.from = from;
    transfer.to = to;
    transfer.token = token;
    board_start_timer();
    return 0;
}

void firmware_timer(void) {
    interrupts++;
    schedc_complete(transfer.token, fetch_now(transfer.from, transfer.to));
}

static uint32_t churn(uint32_t value) {
    for (int turn = 0; turn < BAND_TURNS; turn++) {
        value = (value ^ value >> 7) * 0x9e3779b1u + 1;
    }
    return value;
}

int32_t band(const uint32_t *sample, uint32_t *result, int32_t index) {
    calls_on[board_core()]++;
    *result = churn(*sample + (uint32_t)index);
    return 0;
}

int32_t mix(const uint32_t *bands, uint32_t *total, uint32_t *output) {
    for (int i = 0; i < BAND_COUNT; i++) {
        *total = *total * 3 + bands[i];
    }
    *output = *total;
    return 0;
}

void firmware_helper(void) {
    schedc_worker_main(&workers);
}

static void require(int holds, const char *what) {
    if (!holds) {
        printf("failed: %s\n", what);
        exit(1);
    }
}

static unsigned count_busy_cores(void) {
    unsigned count = 0;
    for (int core = 0; core < CORES; core++) {
        count += calls_on[core] > 0;
    }
    return count;
}

static void check_run(const Program *program, SchedcWorkers *team, uint32_t input,
                      uint32_t *total) {
    uint32_t output = 0;
    require(program->run(team, &input, &output) == SCHEDC_OK, "a run");
    for (uint32_t i = 0; i < BAND_COUNT; i++) {
        *total = *total * 3 + churn(input + i);
    }
    require(output == *total, "the result");
}

/* Only lanes say which core runs an op, so the other modes get several tries. */
static void exercise(const Program *program) {
    uint32_t total = 0, bad_input = BAD_SAMPLE, output;
    for (int core = 0; core < CORES; core++) {
        calls_on[core] = 0;
    }
    interrupts = 0;
    require(program->run(&workers, &bad_input, &output) == SCHEDC_ERROR_KERNEL, "a failing run");
    require(program->failure()->status == BAD_STATUS && !count_busy_cores(),
            "what follows a failure");
    for (uint32_t run = 0; run < LEAST_RUNS || (run < MOST_RUNS && count_busy_cores() < CORES);
         run++) {
        check_run(program, &workers, run, &total);
    }
    check_run(program, NULL, 0, &total);
    printf("%s: %u cores, %s, rows at %lx\n", program->schedule->name, count_busy_cores(),
           interrupts ? "interrupts" : "no interrupts", (unsigned long)program->schedule->ops);
}

int main(void) {
    require(schedc_workers_start(&workers, CORES) == SCHEDC_OK, "the start");
    for (uint32_t core = 1; core < CORES; core++) {
        board_start_core(core);
        while (schedc_workers_count(&workers) <= core) {
            /* It is on its way. */
        }
    }
    for (const Program *program = PROGRAMS; program->schedule; program++) {
        exercise(program);
    }
    schedc_workers_stop(&workers);
    return 0;
}
