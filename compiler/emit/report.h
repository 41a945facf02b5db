/* The report: a Plan as JSON, for people, for scripts and for reading back. See docs/report.md. */
#ifndef SCHEDC_EMIT_REPORT_H
#define SCHEDC_EMIT_REPORT_H

#include <stdio.h>

#include "model/plan.h"

/* The plan has been through plan_link_ops. */
void emit_report(FILE *stream, const Plan *plan);

/* Only the members that follow from the rest, so that a stored report can be checked against them.
 */
void emit_report_summary(FILE *stream, const Plan *plan);

#endif
