/* --check: compares outputs with the files that they would replace. */
#ifndef SCHEDC_CLI_STALE_H
#define SCHEDC_CLI_STALE_H

#include "base/outputs.h"

/* Closes the outputs. Reports each file that is missing or differs, with the lines that do. A file
 * whose lines have only gained carriage returns, as in a checkout on Windows, is fresh. */
bool check_fresh(Outputs *outputs, Diag *diag);

#endif
