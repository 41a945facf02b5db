/* A Plan as C: const tables for the runtime, and the header that a program includes. */
#ifndef SCHEDC_EMIT_TABLES_H
#define SCHEDC_EMIT_TABLES_H

#include "base/outputs.h"
#include "model/plan.h"

/* Adds `c_path` and, beside it, the header: sched.c has sched.gen.h. False after an error: a kernel
 * for which no one prototype can be written, or a name that cannot be used in C. */
bool emit_tables(Outputs *outputs, const Plan *plan, const char *c_path, Diag *diag);

#endif
