#include "timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BATCHES = 5 };

static __attribute__((aligned(64))) long turns[8];

/* One chain of multiplications runs through all of a thread's ops, so that the core cannot overlap
 * two, and is unrolled, so that neither its address nor a busy sibling core changes its time. */
__attribute__((aligned(64))) int32_t work(void) {
    static _Thread_local uint64_t product = 3;
    if (turns[0] == 0) {
        return 0;
    }
    uint64_t value = product;
    for (long turn = turns[0]; turn > 0; turn--) {
#pragma GCC unroll 8
        for (int step = 0; step < 8; step++) {
            value *= value;
            __asm__ volatile("" : "+r"(value));
        }
    }
    product = value;
    return 0;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double time_batch(void (*run)(void *), void *context, double duration) {
    double start = now(), spent = 0;
    long runs = 0;
    while (spent < duration) {
        for (long more = runs / 8 + 1; more > 0; more--, runs++) {
            run(context);
        }
        spent = now() - start;
    }
    return spent / (double)runs;
}

static int compare(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

void time_runs(void (*run)(void *), void *context, char **words) {
    double duration = strtod(*words++, NULL) * 1e6 / (BATCHES + 1);
    for (; *words; words++) {
        double batches[BATCHES];
        turns[0] = strtol(*words, NULL, 10);
        time_batch(run, context, duration);
        for (int batch = 0; batch < BATCHES; batch++) {
            batches[batch] = time_batch(run, context, duration);
        }
        qsort(batches, BATCHES, sizeof *batches, compare);
        printf("%.2f\n", batches[BATCHES / 2]);
    }
}
