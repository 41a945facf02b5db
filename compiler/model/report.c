#include "model/report.h"

const char *const ACCESS_NAMES[] = {
    [ACCESS_READ] = "read", [ACCESS_WRITE] = "write", [ACCESS_UPDATE] = "update"};

uint32_t plan_spill_count(const Plan *plan) {
    uint32_t count = 0;
    for (StepId id = 0; id < plan->steps.count; id++) {
        StepKind kind = plan->steps.items[id].kind;
        count += kind == STEP_SPILL_OUT || kind == STEP_DROP;
    }
    return count;
}
