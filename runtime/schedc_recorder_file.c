/* Apart from the recorder, so that firmware with no files links no stdio. */
#include <stdio.h>

#include "schedc_trace.h"

/* A failed write is remembered by the stream. */
static void put_in_file(void *file, const char *text) {
    fputs(text, file);
}

int32_t schedc_recorder_save(const char *path) {
    FILE *file = fopen(path, "w");
    if (!file) {
        return -1;
    }
    schedc_recorder_write(put_in_file, file);
    int failed = ferror(file);
    return fclose(file) != 0 || failed ? -1 : 0;
}
