#include "model/options.h"

const char *const MODE_NAMES[] = {"dataflow", "levels", "lanes"};
const char *const OBJECTIVE_NAMES[] = {"time", "peak", "traffic"};
const char *const EFFORT_NAMES[] = {"fast", "default", "max"};
