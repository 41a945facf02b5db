/* The test firmware's kernels, and the schedules that test_boards.py builds from them. */
#ifndef SCHEDC_TESTS_FIRMWARE_H
#define SCHEDC_TESTS_FIRMWARE_H

#include "schedc_tables.h"

enum { BAND_COUNT = 8 };

int32_t fetch_now(const uint32_t *from, uint32_t *to);
int32_t fetch_later(const uint32_t *from, uint32_t *to, void *token);
int32_t band(const uint32_t *sample, uint32_t *result, int32_t index);
int32_t mix(const uint32_t *bands, uint32_t *total, uint32_t *output);

typedef struct {
    const StaticSchedule *schedule;
    int32_t (*run)(SchedcWorkers *workers, const uint32_t *input, uint32_t *output);
    const SchedcFailure *(*failure)(void);
} Program;

/* Up to one with no schedule. */
extern const Program PROGRAMS[];

#endif
