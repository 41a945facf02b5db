/* A slave board of a timeline on the MPS2 AN386. One of its timers is the clock, and the other
 * stands in for the master's trigger. */
#include <stdint.h>
#include <stdio.h>

#include "schedc_board.h"

typedef struct {
    volatile uint32_t control, value, reload, has_expired;
} Timer;

#define CLOCK ((Timer *)0x40000000)
#define TRIGGER ((Timer *)0x40001000)

enum {
    COUNTING = 1,
    EXPIRING = 8,
    TOLERANCE = 25,
    LEAD = 1000,
    TRIGGER_DELAY = 2000,
    CHANNELS = 2
};

extern const SchedcBoard lab_board_rwg;
int32_t load(int32_t channel, int32_t waveform);
int32_t play(int32_t channel, int32_t waveform);

/* It starts just short of 2^32, so that a run crosses it. */
static uint64_t clock_cycles = UINT32_MAX - 2 * LEAD;
static uint32_t last_value;
static uint64_t epoch_start, load_cycles;
static int32_t staged[CHANNELS];

static struct {
    int32_t waveform;
    uint32_t cycle;
} played[8];
static uint32_t play_count;

/* The timer counts down, in 32 bits. */
static uint64_t read_clock(void) {
    uint32_t value = CLOCK->value;
    clock_cycles += last_value - value;
    last_value = value;
    return clock_cycles;
}

static uint64_t wait_until(void *context, uint64_t cycle) {
    (void)context;
    while (read_clock() < cycle) {
    }
    return clock_cycles;
}

static int32_t await_trigger(void *context, uint64_t *cycle) {
    (void)context;
    TRIGGER->reload = TRIGGER_DELAY;
    TRIGGER->control = COUNTING | EXPIRING;
    while (!TRIGGER->has_expired) {
    }
    *cycle = epoch_start = read_clock();
    TRIGGER->control = 0;
    TRIGGER->has_expired = 1;
    return 0;
}

int32_t load(int32_t channel, int32_t waveform) {
    wait_until(NULL, read_clock() + load_cycles);
    staged[channel] = waveform;
    return 0;
}

int32_t play(int32_t channel, int32_t waveform) {
    (void)waveform;
    played[play_count].cycle = (uint32_t)(read_clock() - epoch_start);
    played[play_count++].waveform = staged[channel];
    return 0;
}

static void run_with_loads_of(uint32_t cycles) {
    SchedcBoardPort port = {NULL, wait_until, NULL, await_trigger, TOLERANCE};
    SchedcBoardFailure failure;
    load_cycles = cycles;
    play_count = 0;
    epoch_start = read_clock() + LEAD;
    int32_t result = schedc_board_run(&lab_board_rwg, &port, epoch_start, &failure);
    printf("%s", result == SCHEDC_OK           ? "done"
                 : result == SCHEDC_ERROR_LATE ? failure.instruction->name
                                               : "failed");
    for (uint32_t i = 0; i < play_count; i++) {
        printf(" %d@%u", (int)played[i].waveform, (unsigned)played[i].cycle);
    }
    putchar('\n');
}

int main(void) {
    CLOCK->reload = UINT32_MAX;
    CLOCK->control = COUNTING;
    last_value = CLOCK->value;
    run_with_loads_of(400);
    run_with_loads_of(600);
    return 0;
}
