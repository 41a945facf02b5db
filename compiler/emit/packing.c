#include "emit/packing.h"

#include <csv.h>
#include <inttypes.h>
#include <string.h>

typedef struct {
    bool alignment, hint, gaps;
} OptionalColumns;

static OptionalColumns columns_in_use(const Packing *packing) {
    OptionalColumns columns = {0};
    for (uint32_t id = 0; id < packing->buffer_count; id++) {
        columns.alignment |= packing->buffers[id].alignment != 1;
        columns.hint |= packing->buffers[id].hint != UNLIMITED;
        columns.gaps |= packing->buffers[id].gap_count > 0;
    }
    return columns;
}

/* MiniMalloc reads no quotes, so they are written only where the text would be lost without. */
static void emit_id(FILE *stream, const char *id) {
    size_t length = strlen(id);
    if (strpbrk(id, ",\"\r\n\t") || (length > 0 && (id[0] == ' ' || id[length - 1] == ' '))) {
        csv_fwrite(stream, id, length);
    } else {
        fputs(id, stream);
    }
}

static void emit_gaps(FILE *stream, const PackingBuffer *buffer) {
    fputc(',', stream);
    for (uint32_t i = 0; i < buffer->gap_count; i++) {
        const PackingGap *gap = &buffer->gaps[i];
        fprintf(stream, "%s%" PRIu64 "-%" PRIu64, i > 0 ? " " : "", gap->lower, gap->upper);
        if (gap->to > 0) {
            fprintf(stream, "@%" PRIu64 ":%" PRIu64, gap->from, gap->to);
        }
    }
}

static void emit_row(FILE *stream, const PackingBuffer *buffer, OptionalColumns columns,
                     Bytes offset) {
    emit_id(stream, buffer->id);
    fprintf(stream, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64, buffer->lower, buffer->upper,
            buffer->size);
    if (columns.alignment) {
        fprintf(stream, ",%" PRIu64, buffer->alignment);
    }
    if (columns.hint) {
        fprintf(stream, ",%" PRId64, buffer->hint == UNLIMITED ? -1 : (int64_t)buffer->hint);
    }
    if (columns.gaps) {
        emit_gaps(stream, buffer);
    }
    fprintf(stream, ",%" PRIu64 "\n", offset);
}

void emit_packing(FILE *stream, const Packing *packing, const Bytes *offsets) {
    OptionalColumns columns = columns_in_use(packing);
    fprintf(stream, "id,lower,upper,size%s%s%s,offset\n", columns.alignment ? ",alignment" : "",
            columns.hint ? ",hint" : "", columns.gaps ? ",gaps" : "");
    for (uint32_t id = 0; id < packing->buffer_count; id++) {
        emit_row(stream, &packing->buffers[id], columns, offsets[id]);
    }
}
