/* A timeline's part of the report. */
#ifndef SCHEDC_EMIT_TIMELINE_REPORT_H
#define SCHEDC_EMIT_TIMELINE_REPORT_H

#include "emit/json.h"
#include "model/plan.h"

/* Adds `syncs` to the open object. */
void emit_timeline_report(Json *json, const Plan *plan);

#endif
