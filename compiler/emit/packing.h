/* Writes placed buffers in MiniMalloc's CSV format. */
#ifndef SCHEDC_EMIT_PACKING_H
#define SCHEDC_EMIT_PACKING_H

#include <stdio.h>

#include "model/packing.h"

/* Rows keep their order. An optional column appears when some buffer has a use for it. */
void emit_packing(FILE *stream, const Packing *packing, const Bytes *offsets);

#endif
