/* The quantities that every layer shares. */
#ifndef SCHEDC_BASE_TYPES_H
#define SCHEDC_BASE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t Bytes;  /* a size or an offset */
typedef uint64_t Cycles; /* a time or a duration */

/* Ids index an array; this one names nothing. */
#define NO_ID UINT32_MAX

/* A capacity, deadline or budget that was not given. */
#define UNLIMITED UINT64_MAX

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index)                                                                  \
    __attribute__((format(printf, (format_index), (format_index) + 1)))

#endif
