/* Lowers a long packing by packing afresh only the short stretches of time where it is highest.
 * Each costs the same however long the problem is. */
#ifndef SCHEDC_PLAN_PACK_SPOTS_H
#define SCHEDC_PLAN_PACK_SPOTS_H

#include "plan/pack/packer.h"

/* Goes on while it gains, for at most `steps`. */
void repack_high_spots(Packer *packer, uint64_t steps);

#endif
