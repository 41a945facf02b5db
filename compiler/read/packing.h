/* Reads buffers in MiniMalloc's CSV format. */
#ifndef SCHEDC_READ_PACKING_H
#define SCHEDC_READ_PACKING_H

#include "base/diag.h"
#include "model/packing.h"

/* NULL after an error. */
const Packing *read_packing(Region *region, const Source *source, Diag *diag);

#endif
