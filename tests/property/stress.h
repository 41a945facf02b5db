/* The kernel of the stress test's graphs, and the table of their schedules. */
#ifndef SCHEDC_TESTS_STRESS_H
#define SCHEDC_TESTS_STRESS_H

#include "schedc_tables.h"

enum { STRESS_OPS = 24 };

/* One run's seed, and what its ops have done. Each graph's only input points to it. */
typedef struct Trial Trial;

/* What an op writes: its hash, marked with the run so that a stale one shows. */
typedef struct {
    uint64_t hash, seed;
} Cell;

int32_t stress_op(Trial *const *trial, int32_t op, void *token, Cell *result, const Cell *left,
                  const Cell *right);

typedef struct {
    size_t instance_size;
    int32_t (*run)(void *instance, SchedcWorkers *workers, Trial *const *trial);
    const SchedcFailure *(*failure)(void *instance);
    int8_t inputs[STRESS_OPS][2]; /* the ops whose results each op reads, or -1 */
} StressCase;

extern const StressCase STRESS_CASES[];
extern const size_t STRESS_CASE_COUNT;

#endif
