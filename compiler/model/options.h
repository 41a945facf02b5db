/* The choices that shape a plan. With the input and the version, they decide every output byte. */
#ifndef SCHEDC_MODEL_OPTIONS_H
#define SCHEDC_MODEL_OPTIONS_H

#include "base/types.h"

typedef enum { MODE_DATAFLOW, MODE_LEVELS, MODE_LANES } Mode;
typedef enum { OBJECTIVE_TIME, OBJECTIVE_PEAK, OBJECTIVE_TRAFFIC } Objective;
typedef enum { EFFORT_FAST, EFFORT_DEFAULT, EFFORT_MAX } Effort;

extern const char *const MODE_NAMES[MODE_LANES + 1];
extern const char *const OBJECTIVE_NAMES[OBJECTIVE_TRAFFIC + 1];
extern const char *const EFFORT_NAMES[EFFORT_MAX + 1];

typedef struct {
    uint32_t workers; /* at least 1, and 1 with `keep_order` */
    Mode mode;
    Objective objective;
    Effort effort;
    bool replan;
    bool keep_order;
    bool order_only;   /* `peak` with `--npu-plan`: capacities do not apply */
    Bytes max_traffic; /* UNLIMITED when not given */
} Options;

#endif
