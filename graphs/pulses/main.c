/* Runs each board's tables on a simulated board, and checks that every PLAY latches its own
 * waveform on its own cycle. */
#include <stdio.h>

#include "board.h"
#include "model.h"
#include "sched.gen.h"

typedef struct {
    const SchedcBoard *board;
    uint64_t load_switch;
    Recording expected;
} Check;

static const Check CHECKS[] = {
    {&pulses_board_main, 0, {{{0, 0, 0, 1}, {1, 600, 1, 1}, {2, 20 * PULSES_CLOCK_HZ, 0, 0}}, 3}},
    {&pulses_board_rwg0,
     4,
     {{{0, 250, 0, PUMP}, {1, 0, 0, RED}, {1, 0, 1, BLUE}, {1, 500, 0, RAMP}}, 4}},
    {&pulses_board_rwg1,
     0,
     {{{0, 20, 0, 1}, {0, 31, 0, REPUMP}, {0, 46, 1, COOL}, {2, 100, 1, DETECT}}, 4}},
};

static int is_same(Output left, Output right) {
    return left.epoch == right.epoch && left.cycle == right.cycle &&
           left.channel == right.channel && left.value == right.value;
}

int main(void) {
    unsigned right = 0, total = 0;
    int failed = 0;
    for (size_t index = 0; index < sizeof CHECKS / sizeof CHECKS[0]; index++) {
        const Check *check = &CHECKS[index];
        Recording recording = {.count = 0};
        failed |= simulate(check->board, check->load_switch, &recording) != SCHEDC_OK ||
                  recording.count != check->expected.count;
        for (uint32_t i = 0; i < check->expected.count; i++, total++) {
            right +=
                i < recording.count && is_same(recording.outputs[i], check->expected.outputs[i]);
        }
    }
    printf("%u of %u events right and on their cycles\n", right, total);
    return failed || right != total;
}
