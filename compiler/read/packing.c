#include "read/packing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/arith.h"
#include "base/sort.h"
#include "read/csv.h"

enum { ID, LOWER, UPPER, SIZE, ALIGNMENT, HINT, GAPS, OFFSET };

static const CsvColumn COLUMNS[] = {
    [ID] = {{"id", "buffer", "buffer_id"}, true},
    [LOWER] = {{"lower", "start", "begin"}, true},
    [UPPER] = {{"upper", "end"}, true},
    [SIZE] = {{"size"}, true},
    [ALIGNMENT] = {{"alignment", "align"}, false},
    [HINT] = {{"hint"}, false},
    [GAPS] = {{"gaps"}, false},
    [OFFSET] = {{"offset"}, false},
};

/* The format's numbers are signed. */
#define MOST ((uint64_t)INT64_MAX)

typedef struct {
    Region *region;
    Diag *diag;
    VEC(PackingBuffer) buffers;
    const CsvRow *row;
    bool inclusive; /* the column is `end`, so each range's last time is part of it */
} RowReader;

static const CsvCell *cell_of(const RowReader *reader, uint32_t column) {
    return &reader->row->cells[column];
}

static bool read_number(const RowReader *reader, uint32_t column, uint64_t *number) {
    return csv_number(reader->row, column, MOST, number);
}

/* An empty cell, or -1, leaves the number alone. */
static bool read_optional(const RowReader *reader, uint32_t column, uint64_t *number) {
    const char *text = cell_of(reader, column)->text;
    return text[0] == '\0' || strcmp(text, "-1") == 0 || read_number(reader, column, number);
}

static bool scan_number(const char **text, uint64_t *number) {
    size_t digits = strspn(*text, "0123456789");
    *number = strtoull(*text, NULL, 10);
    *text += digits;
    return digits > 0 && *number <= MOST;
}

static bool scan_pair(const char **text, char between, uint64_t *first, uint64_t *second) {
    return scan_number(text, first) && *(*text)++ == between && scan_number(text, second);
}

static bool scan_gap(const char **text, PackingGap *gap) {
    if (!scan_pair(text, '-', &gap->lower, &gap->upper)) {
        return false;
    }
    if (**text == '@') {
        ++*text;
        if (!scan_pair(text, ':', &gap->from, &gap->to)) {
            return false;
        }
    }
    return **text == ' ' || **text == '\0';
}

static const char *fault_of_gap(const PackingBuffer *buffer, const PackingGap *gap,
                                uint64_t earlier_upper) {
    if (gap->upper < gap->lower || gap->to < gap->from) {
        return "ends before it starts";
    }
    if (gap->lower < buffer->lower || gap->upper > buffer->upper) {
        return "reaches outside the buffer's lifetime";
    }
    if (gap->to > buffer->size) {
        return "keeps bytes beyond the buffer's size";
    }
    return gap->lower < earlier_upper ? "overlaps another gap" : NULL;
}

static bool keep_gaps(const RowReader *reader, PackingBuffer *buffer, const PackingGap *given,
                      uint32_t count) {
    Keyed *order = NEW_ARRAY(reader->region, Keyed, count);
    for (uint32_t i = 0; i < count; i++) {
        order[i] = (Keyed){given[i].lower * 2 + (given[i].upper > given[i].lower), i};
    }
    sort_keyed(order, count);
    PackingGap *gaps = NEW_ARRAY(reader->region, PackingGap, count);
    for (uint32_t i = 0; i < count; i++) {
        gaps[i] = given[order[i].id];
        const char *fault = fault_of_gap(buffer, &gaps[i], i > 0 ? gaps[i - 1].upper : 0);
        if (fault) {
            diag_error(reader->diag, cell_of(reader, GAPS)->position,
                       "the gap %" PRIu64 "-%" PRIu64 " of '%s' %s", gaps[i].lower,
                       gaps[i].upper - reader->inclusive, buffer->id, fault);
            return false;
        }
    }
    buffer->gaps = gaps;
    buffer->gap_count = count;
    return true;
}

static bool read_gaps(const RowReader *reader, PackingBuffer *buffer) {
    const CsvCell *cell = cell_of(reader, GAPS);
    VEC(PackingGap) gaps = {0};
    for (const char *text = cell->text; *(text += strspn(text, " ")) != '\0';) {
        const char *start = text;
        PackingGap gap = {0};
        if (!scan_gap(&text, &gap)) {
            diag_error(reader->diag, cell->position,
                       "a gap is written LOWER-UPPER or LOWER-UPPER@FROM:TO, not '%.*s'",
                       (int)strcspn(start, " "), start);
            return false;
        }
        gap.upper += reader->inclusive;
        VEC_PUSH(reader->region, &gaps, gap);
    }
    return gaps.count == 0 || keep_gaps(reader, buffer, gaps.items, gaps.count);
}

static bool read_lifetime(const RowReader *reader, PackingBuffer *buffer) {
    if (!read_number(reader, LOWER, &buffer->lower) ||
        !csv_number(reader->row, UPPER, MOST - reader->inclusive, &buffer->upper)) {
        return false;
    }
    buffer->upper += reader->inclusive;
    if (buffer->upper < buffer->lower) {
        diag_error(reader->diag, cell_of(reader, UPPER)->position,
                   "'%s' ends at %s, before it starts at %" PRIu64, buffer->id,
                   cell_of(reader, UPPER)->text, buffer->lower);
        return false;
    }
    return true;
}

static bool check_alignment(const RowReader *reader, const PackingBuffer *buffer) {
    if (buffer->alignment == 0) {
        diag_error(reader->diag, cell_of(reader, ALIGNMENT)->position,
                   "the alignment of '%s' must be at least 1", buffer->id);
        return false;
    }
    if (buffer->fixed && buffer->offset % buffer->alignment != 0) {
        diag_error(reader->diag, cell_of(reader, OFFSET)->position,
                   "the offset of '%s' is not a multiple of its alignment, %" PRIu64, buffer->id,
                   buffer->alignment);
        return false;
    }
    return true;
}

static bool read_buffer(const RowReader *reader, PackingBuffer *buffer) {
    const CsvCell *id = cell_of(reader, ID);
    *buffer = (PackingBuffer){.id = id->text, .position = id->position, .alignment = 1};
    buffer->hint = buffer->offset = UNLIMITED;
    if (!read_lifetime(reader, buffer) || !read_number(reader, SIZE, &buffer->size) ||
        !read_optional(reader, ALIGNMENT, &buffer->alignment) ||
        !read_optional(reader, HINT, &buffer->hint) ||
        !read_optional(reader, OFFSET, &buffer->offset)) {
        return false;
    }
    buffer->fixed = buffer->offset != UNLIMITED;
    return check_alignment(reader, buffer) && read_gaps(reader, buffer);
}

static void read_row(void *context, const CsvRow *row) {
    RowReader *reader = context;
    reader->row = row;
    reader->inclusive = strcasecmp(row->header[UPPER].text, "end") == 0;
    PackingBuffer buffer;
    if (read_buffer(reader, &buffer)) {
        VEC_PUSH(reader->region, &reader->buffers, buffer);
    }
}

/* A spreadsheet's last row of sums would pass for a large buffer. */
static bool check_not_totals(const PackingBuffer *buffers, uint32_t count, Diag *diag) {
    if (count < 3 || !strcasestr(buffers[count - 1].id, "total")) {
        return true;
    }
    Bytes sum = 0;
    for (uint32_t id = 0; id + 1 < count; id++) {
        sum = saturating_add(sum, buffers[id].size);
    }
    if (sum != buffers[count - 1].size) {
        return true;
    }
    diag_error(diag, buffers[count - 1].position,
               "'%s' looks like a row of totals; remove it, or rename it if it is a buffer",
               buffers[count - 1].id);
    return false;
}

const Packing *read_packing(Region *region, const Source *source, Diag *diag) {
    RowReader reader = {.region = region, .diag = diag};
    if (!read_csv(region, source, COLUMNS, COUNT_OF(COLUMNS), read_row, &reader, diag) ||
        !check_not_totals(reader.buffers.items, reader.buffers.count, diag)) {
        return NULL;
    }
    Packing packing = {source, reader.buffers.items, reader.buffers.count};
    return COPY_ARRAY(region, &packing, 1);
}
