/* Multiplies two matrices with the generated tables, and checks the product against plain loops. */
#include <stdio.h>

#include "sched.gen.h"

enum { SIZE = 32 };

static int32_t left[SIZE][SIZE], right[SIZE][SIZE], product[SIZE][SIZE];

static int count_wrong(void) {
    int wrong = 0;
    for (int i = 0; i < SIZE; i++) {
        for (int j = 0; j < SIZE; j++) {
            int32_t sum = 0;
            for (int k = 0; k < SIZE; k++) {
                sum += left[i][k] * right[j][k];
            }
            wrong += product[i][j] != sum;
        }
    }
    return wrong;
}

int main(void) {
    for (int row = 0; row < SIZE; row++) {
        for (int column = 0; column < SIZE; column++) {
            left[row][column] = (row * 7 + column * 3) % 19 - 9;
            right[row][column] = (row * 5 + column * 11) % 23 - 11;
        }
    }
    SchedcWorkers workers;
    if (schedc_workers_start(&workers, 2) != 0) {
        return 1;
    }
    matmul_io io = {.A = left, .B = right, .C = product};
    int32_t status = matmul_run(&workers, &io);
    schedc_workers_stop(&workers);

    int wrong = count_wrong();
    printf("matmul: %d of %d elements are right\n", SIZE * SIZE - wrong, SIZE * SIZE);
    return status != 0 || wrong != 0;
}
