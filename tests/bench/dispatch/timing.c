#include "timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BATCHES = 5 };

static __attribute__((aligned(64))) long turns[8];

/* A chain of multiplications, whose time does not depend on what surrounds it. */
int32_t work(void) {
    uint64_t value = 3;
    for (long turn = turns[0]; turn > 0; turn--) {
        value *= value;
        __asm__ volatile("" : "+r"(value));
    }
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
