/* Whole numbers written as text: `4096`, `0x1000`, `4KiB`. */
#ifndef SCHEDC_BASE_NUMBER_H
#define SCHEDC_BASE_NUMBER_H

#include "base/types.h"

typedef enum { NUMBER_OK, NUMBER_MALFORMED, NUMBER_TOO_LARGE, NUMBER_AMBIGUOUS_UNIT } NumberStatus;

/* Decimal or 0x digits, then optionally B, KiB, MiB, GiB or TiB in any case. `K` and `KB` and their
 * like could mean 1000 or 1024, and are refused. */
NumberStatus number_parse(const char *text, uint64_t *number);

#endif
