/* Reads input files into the list that a Diag keeps. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/arith.h"
#include "base/diag.h"

enum { FIRST_READ_SIZE = 1 << 16 };

/* Returns 0 or an errno value. A pipe has no size, so the buffer grows, up to the limit. */
static int read_stream(Region *region, FILE *stream, Source *source) {
    struct stat status;
    if (fstat(fileno(stream), &status) != 0) {
        return errno;
    }
    if (status.st_size > SOURCE_SIZE_LIMIT) {
        return EFBIG;
    }
    size_t capacity = (size_t)max_u64((uint64_t)status.st_size + 1, FIRST_READ_SIZE);
    char *text = NEW_ARRAY(region, char, capacity);
    while ((source->size += fread(text + source->size, 1, capacity - source->size, stream)) ==
           capacity) {
        if (capacity > SOURCE_SIZE_LIMIT) {
            return EFBIG;
        }
        size_t larger = (size_t)min_u64(2 * (uint64_t)capacity, SOURCE_SIZE_LIMIT + 1);
        text = region_grow(region, text, capacity, larger, 1);
        capacity = larger;
    }
    text[source->size] = '\0';
    source->text = text;
    return ferror(stream) ? errno : 0;
}

const Source *source_load(Region *region, Diag *diag, const char *path) {
    Source *source = NEW(region, Source);
    source->path = path;
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    int failure = stream ? read_stream(region, stream, source) : errno;
    if (stream && stream != stdin) {
        fclose(stream);
    }
    if (failure) {
        diag_error(diag, (Position){source, NO_ID}, "cannot read the file: %s",
                   failure == EFBIG ? "it is larger than the limit of 1 GiB" : strerror(failure));
        return NULL;
    }
    VEC_PUSH(region, &diag->sources, source);
    return source;
}

void source_protect(Region *region, Diag *diag, const char *path) {
    Source unread = {.path = path, .text = ""};
    VEC_PUSH(region, &diag->sources, COPY_ARRAY(region, &unread, 1));
}
