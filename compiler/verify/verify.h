/* The verifier: proves from a Graph and a Plan alone that the plan leaves the bytes that the serial
 * program leaves, in every mode, and that its figures are true. It shares no code with the passes,
 * and trusts nothing in the plan but the lengths of its arrays. docs/report.md lists the checks. */
#ifndef SCHEDC_VERIFY_VERIFY_H
#define SCHEDC_VERIFY_VERIFY_H

#include "base/diag.h"
#include "model/plan.h"

/* The plan has been through plan_link_ops. False after errors. */
bool verify_plan(const Plan *plan, Diag *diag);

#endif
