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

/* Mistakes mostly come in the order of the file, so this goes on from `known` when it can. */
static LinePlace find_place(LinePlace known, Position position) {
    const Source *source = position.source;
    uint32_t wanted = (uint32_t)min_u64(position.offset, source->size);
    LinePlace place = known;
    if (place.position.source != source || place.position.offset > wanted) {
        uint32_t start = min_u32(source_start(source), wanted);
        place = (LinePlace){{source, start}, .line = 1, .column = 1, .line_start = start};
    }
    for (uint32_t offset = place.position.offset; offset < wanted; offset++) {
        const char *at = source->text + offset;
        place.column += !is_continuation(*at);
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            place = (LinePlace){.line = place.line + 1, .column = 1, .line_start = offset + 1};
        }
    }
    place.position = (Position){source, wanted};
    return place;
}

static void print_excerpt(FILE *stream, LinePlace place) {
    const char *start = place.position.source->text + place.line_start;
    const char *caret = place.position.source->text + place.position.offset;
    const char *end = caret + strcspn(caret, "\r\n");
    const char *from = caret - start > EXCERPT_MARGIN ? caret - EXCERPT_MARGIN : start;
    const char *to = end - caret > EXCERPT_MARGIN ? caret + EXCERPT_MARGIN : end;
    while (from < caret && is_continuation(*from)) {
        from++;
    }
    while (to > caret && is_continuation(*to)) {
        to--;
    }
    const char *lead = from > start ? "  ..." : "  ";
    fputs(lead, stream);
    for (const char *at = from; at < to; at++) {
        fputc(is_control(*at) ? ' ' : *at, stream);
    }
    int indent = (int)(strlen(lead) + count_characters(from, caret));
    fprintf(stream, "%s\n%*s^\n", to < end ? "..." : "", indent, "");
}

/* `place` is where the search for the position starts, and is moved to it. */
static void print_message(FILE *stream, LinePlace *place, Position position, const char *level,
                          const char *message) {
    progress_clear();
    bool has_line = position.source && position.offset != NO_ID;
    print_visible(stream, position.source ? position.source->path : "schedc");
    if (has_line) {
        *place = find_place(*place, position);
        fprintf(stream, ":%u:%u", place->line, place->column);
    }
    fprintf(stream, ": %s: ", level);
    print_visible(stream, message);
    fputc('\n', stream);
    if (has_line) {
        print_excerpt(stream, *place);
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
            print_message(diag->stream, &diag->last_error, position, "error", message);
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
        print_message(diag->stream, &diag->last_note, position, "note", message);
        free(message);
    }
}
