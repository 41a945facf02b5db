/* A stored report, back into a Plan. Every index in the result is in range, but nothing says that
 * the plan is right: that is for verify/verify.h. Its edges in `dag` have no kinds or buffers.
 *
 * The plans live in `region`; do not pass them to plan_free. Each function gives NULL after errors.
 */
#ifndef SCHEDC_READ_REPORT_H
#define SCHEDC_READ_REPORT_H

#include "model/plan.h"
#include "read/tree.h"

/* A report's tree, with the long lists that only read_report needs in `lists`. */
const Node *read_report_tree(Region *region, Region *lists, const Source *source, Diag *diag);

/* With a NULL `graph`, the plan gets one that is made from the report. It has the pools and units,
 * the ops in planned order with their `parts` and `cycles`, and the buffers that the report names.
 * It says nothing of aliases or of what ops touch, so a call whose buffers are all at their homes
 * has no operands. */
Plan *read_report(Region *region, const Node *root, const Graph *graph, Diag *diag);

/* The workers that the report was planned for, or 0 when it does not say. */
uint32_t report_workers(const Node *root);

/* read_report on a text, with no graph. */
const Plan *read_lone_report(Region *region, const Source *source, Diag *diag);

/* The same on a file, which is left out of `diag->sources`, so that a new report may replace it. */
const Plan *read_previous(Region *region, const char *path, Diag *diag);

/* Reports the members of `expected` that `stored` lacks or has another value for. */
bool report_agrees(const Node *stored, const Node *expected, Diag *diag);

#endif
