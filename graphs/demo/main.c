/* Runs the six-op graph on two workers. */
#include <stdio.h>

#include "sched.gen.h"

int main(void) {
    SchedcWorkers workers;
    if (schedc_workers_start(&workers, 2) != 0) {
        return 1;
    }
    int32_t x = 10, y = 0;
    demo_io io = {.input = &x, .output = &y};
    int32_t status = demo_run(&workers, &io);
    schedc_workers_stop(&workers);

    printf("2 * %d + 3 = %d\n", (int)x, (int)y);
    return status != 0 || y != 2 * x + 3;
}
