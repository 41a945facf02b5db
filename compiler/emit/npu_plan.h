/* A plan as the NPU contest's files: schedule.txt and, unless it is an order alone, memory.txt and
 * spill.txt. */
#ifndef SCHEDC_EMIT_NPU_PLAN_H
#define SCHEDC_EMIT_NPU_PLAN_H

#include "base/outputs.h"
#include "model/plan.h"

/* With `contest_names`, each file's name starts with `<case>_`. False after an error. */
bool emit_npu_plan(Outputs *outputs, const Plan *plan, const char *folder, bool contest_names,
                   Diag *diag);

#endif
