/* A stored report, back into a Plan. Every index in the result is in range, but nothing says that
 * the plan is right: that is for verify/verify.h. Its edges in `dag` have no kinds or buffers.
 *
 * The plans live in `region`; do not pass them to plan_free. Each function gives NULL after errors.
 */
#ifndef SCHEDC_READ_REPORT_H
#define SCHEDC_READ_REPORT_H

#include "model/plan.h"
#include "read/tree.h"

/* With a NULL `graph`, the plan gets one that is made from the report. It has the pools and units,
 * the ops in planned order with their `parts` and `cycles`, and the buffers that the report names.
 * It says nothing of aliases or of what ops touch, so a call whose buffers are all at their homes
 * has no operands. */
Plan *read_report(Region *region, const Node *root, const Graph *graph, Diag *diag);

/* read_report on a file, with no graph. The file is left out of `diag->sources`, so that a new
 * report may replace it. */
const Plan *read_previous(Region *region, const char *path, Diag *diag);

/* Reports the members of `expected` that `stored` lacks or has another value for. */
bool report_agrees(const Node *stored, const Node *expected, Diag *diag);

#endif
