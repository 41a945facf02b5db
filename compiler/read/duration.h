/* Times written with a unit, such as `2.5us`, and frequencies such as `250MHz`. Both are exact. */
#ifndef SCHEDC_READ_DURATION_H
#define SCHEDC_READ_DURATION_H

#include "read/fields.h"

/* Whole cycles, or text in s, ms, us, ns or ps that comes to whole cycles of a clock of `clock_hz`,
 * which is 0 when there is none. Follows the rules of read/fields.h. */
bool field_cycles(Diag *diag, const Node *node, uint64_t clock_hz, Cycles *cycles);

/* A whole number, or text in Hz, kHz, MHz or GHz. */
bool field_frequency(Diag *diag, const Node *node, uint64_t *hertz);

#endif
