#include "model/report.h"

const char *const ACCESS_NAMES[] = {
    [ACCESS_READ] = "read", [ACCESS_WRITE] = "write", [ACCESS_UPDATE] = "update"};
