/* The op and the stopwatch that every side of the dispatch benchmark shares. */
#ifndef SCHEDC_TESTS_BENCH_TIMING_H
#define SCHEDC_TESTS_BENCH_TIMING_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In a file of its own, so that no side can inline it. */
int32_t work(void);

/* `words` holds the milliseconds to spend on each size of op, then the sizes, in turns of the op's
 * loop. Prints a line for each: the nanoseconds of a run, as the median of several batches. */
void time_runs(void (*run)(void *), void *context, char **words);

#ifdef __cplusplus
}
#endif

#endif
