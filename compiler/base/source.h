/* Input files held in memory, and positions in them. */
#ifndef SCHEDC_BASE_SOURCE_H
#define SCHEDC_BASE_SOURCE_H

#include <string.h>

#include "base/types.h"

enum { SOURCE_SIZE_LIMIT = 1 << 30 };

typedef struct {
    const char *path; /* as the user wrote it */
    const char *text; /* followed by a NUL */
    size_t size;
} Source;

/* A zeroed position is nowhere. */
typedef struct {
    const Source *source;
    uint32_t offset; /* in bytes; NO_ID stands for the file as a whole */
} Position;

#define NO_POSITION ((Position){NULL, 0})

/* The offset of the first character, past any byte-order mark. */
static inline uint32_t source_start(const Source *source) {
    return strncmp(source->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

#endif
