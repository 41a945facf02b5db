#include "base/diag.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/names.h"
#include "base/progress.h"
#include "base/random.h"
#include "base/text.h"

enum { EXCERPT_MARGIN = 100 }; /* bytes shown on each side of the caret */

static bool is_control(char byte) {
    return (unsigned char)byte < ' ' || byte == 0x7f;
}

void print_visible(FILE *stream, const char *text) {
    for (; *text; text++) {
        if (is_control(*text)) {
            fprintf(stream, "\\x%02x", (unsigned)*text);
        } else {
            fputc(*text, stream);
        }
    }
}

typedef struct {
    size_t number;
    const char *start, *caret, *end;
} Line;

static Line find_line(Position position) {
    const Source *source = position.source;
    Line line = {.number = 1, .start = source->text};
    line.start += min_u32(source_start(source), position.offset);
    line.caret = source->text + (position.offset < source->size ? position.offset : source->size);
    for (const char *at = line.start; at < line.caret; at++) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            line.number++;
            line.start = at + 1;
        }
    }
    line.end = line.caret + strcspn(line.caret, "\r\n");
    return line;
}

static void print_excerpt(FILE *stream, Line line) {
    const char *from =
        line.caret - line.start > EXCERPT_MARGIN ? line.caret - EXCERPT_MARGIN : line.start;
    const char *to =
        line.end - line.caret > EXCERPT_MARGIN ? line.caret + EXCERPT_MARGIN : line.end;
    while (from < line.caret && is_continuation(*from)) {
        from++;
    }
    while (to > line.caret && is_continuation(*to)) {
        to--;
    }
    const char *lead = from > line.start ? "  ..." : "  ";
    fputs(lead, stream);
    for (const char *at = from; at < to; at++) {
        fputc(is_control(*at) ? ' ' : *at, stream);
    }
    int indent = (int)(strlen(lead) + count_characters(from, line.caret));
    fprintf(stream, "%s\n%*s^\n", to < line.end ? "..." : "", indent, "");
}

static void print_message(FILE *stream, Position position, const char *level, const char *message) {
    progress_clear();
    bool has_line = position.source && position.offset != NO_ID;
    Line line = has_line ? find_line(position) : (Line){0};
    print_visible(stream, position.source ? position.source->path : "schedc");
    if (has_line) {
        fprintf(stream, ":%zu:%zu", line.number, count_characters(line.start, line.caret) + 1);
    }
    fprintf(stream, ": %s: ", level);
    print_visible(stream, message);
    fputc('\n', stream);
    if (has_line) {
        print_excerpt(stream, line);
    }
}

__attribute__((format(printf, 1, 0))) static char *compose(const char *format, va_list arguments) {
    char *message = NULL;
    if (vasprintf(&message, format, arguments) < 0) {
        out_of_memory();
    }
    return message;
}

/* A mistake inside a YAML anchor is met once for each use of it. */
static bool is_first_time(Diag *diag, Position position, const char *message) {
    uint64_t hash = mix_bits((uintptr_t)position.source + position.offset) ^ text_hash(message);
    for (uint32_t i = 0; i < diag->shown_count; i++) {
        if (diag->shown[i] == hash) {
            return false;
        }
    }
    diag->shown[diag->shown_count++] = hash;
    return true;
}

void diag_error(Diag *diag, Position position, const char *format, ...) {
    diag->error_count++;
    diag->shows_notes = false;
    if (diag->stream && diag->error_count == DIAG_ERROR_LIMIT + 1) {
        fputs("schedc: note: further errors are not shown\n", diag->stream);
    }
    if (diag->stream && diag->error_count <= DIAG_ERROR_LIMIT) {
        va_list arguments;
        va_start(arguments, format);
        char *message = compose(format, arguments);
        va_end(arguments);
        diag->shows_notes = is_first_time(diag, position, message);
        if (diag->shows_notes) {
            print_message(diag->stream, position, "error", message);
        }
        free(message);
    }
}

void diag_note(Diag *diag, Position position, const char *format, ...) {
    if (diag->stream && (diag->shows_notes || diag->error_count == 0)) {
        va_list arguments;
        va_start(arguments, format);
        char *message = compose(format, arguments);
        va_end(arguments);
        print_message(diag->stream, position, "note", message);
        free(message);
    }
}
