/* The report's `nest` member. */
#ifndef SCHEDC_EMIT_NEST_REPORT_H
#define SCHEDC_EMIT_NEST_REPORT_H

#include "emit/json.h"
#include "model/plan.h"

/* Adds it to the open object, unless the graph has no nest. */
void emit_nest_report(Json *json, const Plan *plan);

#endif
