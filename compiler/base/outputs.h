/* A set of output files that are composed in memory, then all written or none. */
#ifndef SCHEDC_BASE_OUTPUTS_H
#define SCHEDC_BASE_OUTPUTS_H

#include "base/diag.h"

typedef struct {
    const char *path; /* "-" is standard output */
    FILE *stream;
    char *text;
    size_t size, capacity;
    Region *region;
} Output;

/* Start with `(Outputs){.region = region}` and end with outputs_close. */
typedef struct {
    Region *region;
    VEC(Output *) files;
    const char *folder; /* made when the files are written, if it is missing */
} Outputs;

/* A stream for the file's contents. The set closes it. */
FILE *outputs_add(Outputs *outputs, const char *path);

/* Ends the streams, after which each file's `text` and `size` are final. */
void outputs_close(Outputs *outputs);

/* Replaces every file, or after an error none. Refuses a path that is one of `diag->sources` or
 * that is named twice. */
bool outputs_write(Outputs *outputs, Diag *diag);

/* True when both exist and are the same file, through any links. */
bool paths_name_one_file(const char *one, const char *other);

#endif
