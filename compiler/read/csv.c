#include "read/csv.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/names.h"
#include "base/number.h"
#include "base/text.h"
#include "read/csv/splitter.h"

enum { TITLE_ROW_LIMIT = 20, CELL_LIMIT = 1 << 26 };

/* A row of the file that may be its header. */
typedef struct {
    Cells names;
    uint32_t missing; /* required columns */
    char separator;
    uint32_t end;
} Header;

/* `Buf Id` and `buf_id` are `BufId`. */
static bool is_same_name(const char *left, const char *right) {
    for (;; left++, right++) {
        left += strspn(left, " _-");
        right += strspn(right, " _-");
        if (*left == '\0' || tolower((unsigned char)*left) != tolower((unsigned char)*right)) {
            return *left == *right;
        }
    }
}

static uint32_t column_named(const CsvRow *row, const char *name) {
    for (uint32_t column = 0; column < row->column_count; column++) {
        const char *const *names = row->columns[column].names;
        for (size_t i = 0; i < COUNT_OF(row->columns->names) && names[i]; i++) {
            if (is_same_name(names[i], name)) {
                return column;
            }
        }
    }
    return NO_ID;
}

static bool has_column(const CsvRow *row, uint32_t column) {
    return row->header[column].text[0] != '\0';
}

static bool is_missing(const CsvRow *row, const Cells *names, uint32_t column) {
    for (uint32_t i = 0; i < names->count; i++) {
        if (column_named(row, names->items[i].text) == column) {
            return false;
        }
    }
    return row->columns[column].required;
}

/* The row that is most like a header, with any separator. */
static Header find_header(Splitter *splitter, const CsvRow *row) {
    Header best = {.missing = NO_ID};
    for (const char *separator = ",;\t"; *separator && best.missing > 0; separator++) {
        splitter_start(splitter, *separator, source_start(splitter->source), false);
        for (int titles = 0;
             titles <= TITLE_ROW_LIMIT && best.missing > 0 && splitter_next_row(splitter);
             titles++) {
            Header header = {splitter->row, 0, *separator, splitter->fed};
            for (uint32_t column = 0; column < row->column_count; column++) {
                header.missing += is_missing(row, &header.names, column);
            }
            if (header.missing < best.missing) {
                best = header;
                splitter->row = (Cells){0};
            }
        }
        splitter_end(splitter);
    }
    while (best.names.count > 1 && best.names.items[best.names.count - 1].text[0] == '\0') {
        best.names.count--;
    }
    return best;
}

static void report_missing(const Splitter *splitter, const CsvRow *row, const Header *header) {
    const char *list = NULL;
    for (uint32_t column = 0; column < row->column_count; column++) {
        if (is_missing(row, &header->names, column)) {
            const char *name = row->columns[column].names[0];
            list = list ? region_printf(splitter->region, "%s, %s", list, name) : name;
        }
    }
    if (header->names.count == 0) {
        diag_error(row->diag, (Position){splitter->source, NO_ID},
                   "the file is empty; it needs a header with the columns %s", list);
        return;
    }
    diag_error(row->diag, header->names.items[0].position, "the header lacks the column%s %s",
               plural(header->missing), list);
    if (header->missing > 1) {
        diag_note(row->diag, NO_POSITION,
                  "a header row comes first, with commas, semicolons or tabs between the names");
    }
}

/* To pass over a misspelt `alignment`, say, would give a wrong result without a word. */
static bool check_spelling(const CsvRow *row, const CsvCell *name) {
    for (uint32_t column = 0; column < row->column_count; column++) {
        const char *const *names = row->columns[column].names;
        if (!has_column(row, column) && nearest_word(names, 1, name->text)) {
            diag_error(row->diag, name->position, "unknown column '%s'; did you mean '%s'?",
                       name->text, names[0]);
            return false;
        }
    }
    return true;
}

static void empty_cells(CsvCell *cells, uint32_t count, Position position) {
    for (uint32_t column = 0; column < count; column++) {
        cells[column] = (CsvCell){"", position};
    }
}

/* Fills in `row->header`, and the caller's column for each of the file's, or NO_ID. */
static bool map_columns(CsvRow *row, const Cells *names, uint32_t *mapping) {
    empty_cells(row->header, row->column_count, names->items[0].position);
    for (uint32_t i = 0; i < names->count; i++) {
        const CsvCell *name = &names->items[i];
        mapping[i] = column_named(row, name->text);
        if (mapping[i] != NO_ID && has_column(row, mapping[i])) {
            diag_error(row->diag, name->position, "the column '%s' repeats the column '%s'",
                       name->text, row->header[mapping[i]].text);
            return false;
        }
        if (mapping[i] != NO_ID) {
            row->header[mapping[i]] = *name;
        }
    }
    for (uint32_t i = 0; i < names->count; i++) {
        if (mapping[i] == NO_ID && !check_spelling(row, &names->items[i])) {
            return false;
        }
    }
    return true;
}

static bool map_cells(CsvRow *row, const Cells *given, const uint32_t *mapping, uint32_t width) {
    empty_cells(row->cells, row->column_count, given->items[0].position);
    for (uint32_t i = 0; i < given->count; i++) {
        if (i >= width && given->items[i].text[0] != '\0') {
            diag_error(row->diag, given->items[i].position,
                       "this row has more cells than the header's %" PRIu32, width);
            diag_note(row->diag, NO_POSITION,
                      "write numbers without separators, and quote text that holds one");
            return false;
        }
        if (i < width && mapping[i] != NO_ID) {
            row->cells[mapping[i]] = given->items[i];
        }
    }
    return true;
}

/* Ends a table that was pasted from Markdown. The opening one passes for a title. */
static bool is_fence(const Cells *given) {
    return given->count == 1 && is_same_text(given->items[0].text, "```");
}

static bool check_source(const Source *source, Diag *diag) {
    if (strlen(source->text) < source->size) {
        diag_error(diag, (Position){source, NO_ID},
                   "the file holds NUL bytes, as UTF-16 and workbooks do; save it as UTF-8 CSV");
        return false;
    }
    size_t cells = 0;
    for (const char *at = source->text; source->size > CELL_LIMIT && *at; at++) {
        cells += *at == ',' || *at == ';' || *at == '\t' || *at == '\n';
    }
    if (cells > CELL_LIMIT) {
        diag_error(diag, (Position){source, NO_ID}, "the file has more cells than the limit of %d",
                   CELL_LIMIT);
    }
    return cells <= CELL_LIMIT;
}

bool read_csv(Region *region, const Source *source, const CsvColumn *columns, uint32_t column_count,
              CsvRowReader *read_row, void *context, Diag *diag) {
    uint32_t earlier_errors = diag->error_count;
    if (!check_source(source, diag)) {
        return false;
    }
    CsvRow row = {columns, column_count, NEW_ARRAY(region, CsvCell, column_count),
                  NEW_ARRAY(region, CsvCell, column_count), diag};
    Splitter splitter = {.region = region, .source = source};
    Header header = find_header(&splitter, &row);
    if (header.missing > 0) {
        report_missing(&splitter, &row, &header);
        return false;
    }
    uint32_t *mapping = NEW_ARRAY(region, uint32_t, header.names.count);
    if (!map_columns(&row, &header.names, mapping)) {
        return false;
    }
    splitter_start(&splitter, header.separator, header.end, true);
    while (!diag_is_full(diag) && splitter_next_row(&splitter)) {
        if (!is_fence(&splitter.row) &&
            map_cells(&row, &splitter.row, mapping, header.names.count)) {
            read_row(context, &row);
        }
    }
    if (!splitter_end(&splitter)) {
        diag_error(diag, (Position){source, splitter.cell_start},
                   "this cell has a stray or unclosed quote");
        diag_note(diag, NO_POSITION, "put the whole cell in quotes, and double those inside it");
    }
    return diag->error_count == earlier_errors && !diag_is_full(diag);
}

/* Data frames write 64 as `64.0` once a column has an empty cell. `64.000` may be 64 thousand. */
static NumberStatus parse_decimal(const char *text, uint64_t *number) {
    char digits[32] = "";
    size_t length = strspn(text, "0123456789");
    const char *rest = text + length;
    if (length < sizeof digits && (strcmp(rest, ".0") == 0 || strcmp(rest, ".00") == 0)) {
        text = memcpy(digits, text, length);
    }
    return number_parse(text, number);
}

bool csv_number(const CsvRow *row, uint32_t column, uint64_t most, uint64_t *number) {
    Diag *diag = row->diag;
    const CsvCell *cell = &row->cells[column];
    NumberStatus status = number_parse(cell->text, number);
    status = status == NUMBER_MALFORMED ? parse_decimal(cell->text, number) : status;
    if (status == NUMBER_OK && *number <= most) {
        return true;
    }
    const char *name = row->header[column].text;
    if (cell->text[0] == '\0') {
        diag_error(diag, cell->position, "this row has no '%s'", name);
    } else if (status == NUMBER_MALFORMED && strcasestr(cell->text, "e+")) {
        diag_error(diag, cell->position,
                   "'%s' may have lost digits to its exponent; write it in full", cell->text);
    } else if (status == NUMBER_MALFORMED) {
        diag_error(diag, cell->position,
                   "'%s' must be a whole number from 0 up, without separators, not '%s'", name,
                   cell->text);
    } else if (status == NUMBER_AMBIGUOUS_UNIT) {
        diag_error(diag, cell->position,
                   "'%s' could count in 1000s or 1024s; write it in full, or with KiB, MiB or GiB",
                   cell->text);
    } else {
        diag_error(diag, cell->position, "'%s' must be at most %" PRIu64 ", not %s", name, most,
                   cell->text);
    }
    return false;
}
