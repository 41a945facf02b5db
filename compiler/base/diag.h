/* Diagnostics, printed as `file:line:column: error: ...` with the source line and a caret, and
 * the list of files that were read. Control characters in a message are shown escaped. */
#ifndef SCHEDC_BASE_DIAG_H
#define SCHEDC_BASE_DIAG_H

#include <stdio.h>

#include "base/source.h"
#include "base/vec.h"

enum { DIAG_ERROR_LIMIT = 100 }; /* later errors are counted, not printed */

/* A position as people count it: from 1, and in characters. */
typedef struct {
    Position position;
    uint32_t line, column;
    uint32_t line_start; /* an offset */
} LinePlace;

/* Start with `(Diag){.stream = stderr}`. A NULL stream only counts. */
typedef struct {
    FILE *stream;
    uint32_t error_count;
    VEC(const Source *) sources;

    uint64_t shown[DIAG_ERROR_LIMIT]; /* a hash of each error, so that none is printed twice */
    uint32_t shown_count;
    bool shows_notes;
    LinePlace last_error, last_note;
} Diag;

void diag_error(Diag *diag, Position position, const char *format, ...) PRINTF_LIKE(3);

/* Adds to the last error: the other place involved, or the way out. */
void diag_note(Diag *diag, Position position, const char *format, ...) PRINTF_LIKE(3);

/* True once errors are no longer printed, so that costly suggestions can be skipped. */
static inline bool diag_is_full(const Diag *diag) {
    return diag->error_count >= DIAG_ERROR_LIMIT;
}

/* Reads a whole file ("-" is standard input) and adds it to `diag->sources`, which feed the
 * depfile and are never overwritten. NULL after an error. */
const Source *source_load(Region *region, Diag *diag, const char *path);

/* Adds a file to `diag->sources` without reading it. */
void source_protect(Region *region, Diag *diag, const char *path);

/* Writes text for a terminal, with control characters escaped. */
void print_visible(FILE *stream, const char *text);

#endif
