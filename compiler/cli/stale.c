#include "cli/stale.h"

#include <string.h>
#include <unistd.h>

#include "base/names.h"

enum { SHOWN_LINE_LIMIT = 20 }; /* of each side */

typedef struct {
    VEC(const char *) lines;
    NameTable index;
} Text;

static Text split_lines(Region *region, const char *bytes, size_t size) {
    Text text = {0};
    for (const char *line = bytes, *end = bytes + size; line <= end;) {
        const char *feed = memchr(line, '\n', (size_t)(end - line));
        size_t length = (size_t)((feed ? feed : end) - line);
        size_t kept = length - (length > 0 && line[length - 1] == '\r');
        const char *copy = region_string(region, line, kept);
        names_add(region, &text.index, copy, text.lines.count);
        VEC_PUSH(region, &text.lines, copy);
        line += length + 1;
    }
    return text;
}

/* NO_ID when there is none. */
static uint32_t first_difference(const Text *old, const Text *new) {
    uint32_t line = 0;
    for (; line < old->lines.count && line < new->lines.count; line++) {
        if (strcmp(old->lines.items[line], new->lines.items[line]) != 0) {
            return line;
        }
    }
    return old->lines.count == new->lines.count ? NO_ID : line;
}

/* Prints the first line that differs, then those that the other text lacks altogether. */
static void print_side(FILE *stream, char sign, const Text *text, const Text *other,
                       uint32_t first) {
    uint32_t count = 0;
    for (uint32_t line = first; line < text->lines.count; line++) {
        const char *content = text->lines.items[line];
        bool differs = line == first || names_find(&other->index, content) == NO_ID;
        if (differs && count++ < SHOWN_LINE_LIMIT) {
            fprintf(stream, "%6u %c", line + 1, sign);
            print_visible(stream, content);
            fputc('\n', stream);
        }
    }
    if (count > SHOWN_LINE_LIMIT) {
        fprintf(stream, "       %c... and %u more lines\n", sign, count - SHOWN_LINE_LIMIT);
    }
}

static void check_file(Region *region, const Output *file, Diag *diag) {
    if (strcmp(file->path, "-") == 0) {
        diag_error(diag, NO_POSITION, "--check compares files, and cannot check standard output");
        return;
    }
    if (access(file->path, F_OK) != 0) {
        diag_error(diag, NO_POSITION, "'%s' is missing; run without --check to write it",
                   file->path);
        return;
    }
    const Source *source = source_load(region, diag, file->path);
    if (!source ||
        (source->size == file->size && memcmp(source->text, file->text, file->size) == 0)) {
        return;
    }
    Text old = split_lines(region, source->text, source->size);
    Text new = split_lines(region, file->text, file->size);
    uint32_t line = first_difference(&old, &new);
    if (line != NO_ID || memchr(source->text, '\0', source->size)) {
        diag_error(diag, (Position){source, NO_ID},
                   "stale; run without --check to turn the - lines into the + lines");
        print_side(diag->stream, '-', &old, &new, line);
        print_side(diag->stream, '+', &new, &old, line);
    }
}

bool check_fresh(Outputs *outputs, Diag *diag) {
    outputs_close(outputs);
    for (uint32_t i = 0; i < outputs->files.count; i++) {
        check_file(outputs->region, outputs->files.items[i], diag);
    }
    return diag->error_count == 0;
}
