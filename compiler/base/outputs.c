#include "base/outputs.h"

#include <stdio_ext.h>
#include <string.h>

/* Not open_memstream, which drops text without an error when memory runs out. */
static ssize_t append(void *cookie, const char *bytes, size_t count) {
    Output *file = cookie;
    if (file->size + count >= file->capacity) {
        size_t capacity = 2 * (file->size + count);
        file->text = region_grow(file->region, file->text, file->capacity, capacity, 1);
        file->capacity = capacity;
    }
    memcpy(file->text + file->size, bytes, count);
    file->size += count;
    file->text[file->size] = '\0';
    return (ssize_t)count;
}

FILE *outputs_add(Outputs *outputs, const char *path) {
    Output *file = NEW(outputs->region, Output);
    *file = (Output){.path = path, .region = outputs->region, .capacity = 1};
    file->text = region_alloc(outputs->region, 1, 1);
    file->stream = fopencookie(file, "w", (cookie_io_functions_t){.write = append});
    if (!file->stream) {
        out_of_memory();
    }
    __fsetlocking(file->stream, FSETLOCKING_BYCALLER); /* or each write would take a lock */
    VEC_PUSH(outputs->region, &outputs->files, file);
    return file->stream;
}

void outputs_close(Outputs *outputs) {
    for (uint32_t i = 0; i < outputs->files.count; i++) {
        Output *file = outputs->files.items[i];
        if (file->stream) {
            fclose(file->stream);
            file->stream = NULL;
        }
    }
}
