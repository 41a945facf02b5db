/* The input of `schedc pack`: buffers whose lifetimes are already known. */
#ifndef SCHEDC_MODEL_PACKING_H
#define SCHEDC_MODEL_PACKING_H

#include "base/source.h"

/* Over [lower, upper) a buffer needs only its bytes from `from` to before `to`, if any. */
typedef struct {
    uint64_t lower, upper;
    Bytes from, to;
} PackingGap;

typedef struct {
    const char *id;
    Position position;
    uint64_t lower, upper; /* live over [lower, upper) */
    Bytes size, alignment;
    Bytes hint;             /* only passed on; UNLIMITED when there is none */
    const PackingGap *gaps; /* in order of time, apart, and within the lifetime */
    uint32_t gap_count;
    bool fixed;
    Bytes offset; /* as given, when fixed */
} PackingBuffer;

typedef struct {
    const Source *source;
    const PackingBuffer *buffers;
    uint32_t buffer_count;
} Packing;

#endif
