/* Runs a convolution with the generated tables, and checks it against plain loops. */
#include <stdio.h>

#include "sched.gen.h"

enum { FILTERS = 16, ROWS = 14, COLUMNS = 30, CHANNELS = 8, TAPS = 3, ZERO_POINT = 128 };

static uint8_t image[CHANNELS][ROWS + TAPS - 1][COLUMNS + TAPS - 1];
static int8_t weights[FILTERS][CHANNELS][TAPS][TAPS];
static int32_t result[FILTERS][ROWS][COLUMNS];

static void fill(void *array, size_t size, uint32_t seed) {
    for (size_t index = 0; index < size; index++) {
        seed = seed * 1664525U + 1013904223U;
        ((uint8_t *)array)[index] = (uint8_t)(seed >> 24);
    }
}

static int32_t convolve(int filter, int row, int column) {
    int32_t sum = 0;
    for (int channel = 0; channel < CHANNELS; channel++) {
        for (int tap = 0; tap < TAPS * TAPS; tap++) {
            sum += weights[filter][channel][tap / TAPS][tap % TAPS] *
                   (image[channel][row + tap / TAPS][column + tap % TAPS] - ZERO_POINT);
        }
    }
    return sum;
}

int main(void) {
    fill(image, sizeof image, 1);
    fill(weights, sizeof weights, 2);
    SchedcWorkers workers;
    if (schedc_workers_start(&workers, 2) != 0) {
        return 1;
    }
    conv2d_io io = {.image = image, .weights = weights, .result = result};
    int32_t status = conv2d_run(&workers, &io);
    schedc_workers_stop(&workers);

    int right = 0;
    for (int filter = 0; filter < FILTERS; filter++) {
        for (int row = 0; row < ROWS; row++) {
            for (int column = 0; column < COLUMNS; column++) {
                right += result[filter][row][column] == convolve(filter, row, column);
            }
        }
    }
    printf("conv2d: %d of %d elements are right\n", right, FILTERS * ROWS * COLUMNS);
    return status != 0 || right != FILTERS * ROWS * COLUMNS;
}
