/* Checks the offsets of `schedc pack` against its input, with none of the packer's code. */
#ifndef SCHEDC_VERIFY_PACKING_H
#define SCHEDC_VERIFY_PACKING_H

#include "base/diag.h"
#include "model/packing.h"

/* Reports two fixed buffers that overlap, which is the user's mistake. */
bool verify_fixed_offsets(const Packing *packing, Diag *diag);

/* True when offsets are aligned and as fixed, no buffer ends above `height`, and no two hold a
 * byte at the same time. Anything else is reported as an internal error. */
bool verify_packing(const Packing *packing, const Bytes *offsets, Bytes height, Diag *diag);

#endif
