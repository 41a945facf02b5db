#include "read/csv.h"

#include <csv.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/names.h"
#include "base/number.h"
#include "base/text.h"

enum { TITLE_ROW_LIMIT = 20 };

typedef VEC(CsvCell) Cells;

/* Splits text into rows. libcsv reports no positions, so it is fed one cell at a time. */
typedef struct {
    Region *region;
    const Source *source;
    struct csv_parser parser;
    size_t fed, cell_start;
    char *spare; /* for the cells' text, which is never longer than the source */
    Cells row;
    bool row_ended, row_has_text;
} Splitter;

static int is_padding(unsigned char byte) {
    return byte == ' ' || byte == '\t';
}

static int is_space(unsigned char byte) {
    return byte == ' ';
}

static void splitter_start(Splitter *splitter, char *texts, char separator, size_t offset,
                           unsigned char options) {
    csv_init(&splitter->parser, options);
    csv_set_delim(&splitter->parser, (unsigned char)separator);
    csv_set_space_func(&splitter->parser, separator == '\t' ? is_space : is_padding);
    /* libcsv grows its buffer by this much at a time, so a small step is quadratic. */
    csv_set_blk_size(&splitter->parser, splitter->source->size / 16 + 128);
    splitter->fed = splitter->cell_start = offset;
    splitter->spare = texts;
}

static void end_cell(void *text, size_t length, void *context) {
    Splitter *splitter = context;
    size_t start = splitter->cell_start;
    while (start + 1 < splitter->fed && splitter->source->text[start] == ' ') {
        start++;
    }
    CsvCell cell = {splitter->spare, {splitter->source, (uint32_t)start}};
    if (length > 0) {
        memcpy(splitter->spare, text, length);
        splitter->row_has_text = true;
    }
    splitter->spare[length] = '\0';
    splitter->spare += length + 1;
    splitter->cell_start = splitter->fed;
    VEC_PUSH(splitter->region, &splitter->row, cell);
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    Splitter *splitter = context;
    splitter->cell_start = splitter->fed;
    splitter->row_ended = splitter->row_has_text;
    if (!splitter->row_has_text) {
        splitter->row.count = 0;
    }
}

/* Reads the next row that is not blank. False at the end, or when csv_error has something. */
static bool next_row(Splitter *splitter) {
    const Source *source = splitter->source;
    const char separator = (char)csv_get_delim(&splitter->parser);
    splitter->row.count = 0;
    splitter->row_ended = splitter->row_has_text = false;
    while (!splitter->row_ended && splitter->fed < source->size) {
        const char *text = source->text + splitter->fed;
        const char *last = text;
        while (*last != separator && *last != '\n' && *last != '\r' && last[1] != '\0') {
            last++;
        }
        size_t length = (size_t)(last - text) + 1;
        splitter->fed += length;
        if (csv_parse(&splitter->parser, text, length, end_cell, end_row, splitter) < length) {
            return false;
        }
    }
    if (!splitter->row_ended) {
        csv_fini(&splitter->parser, end_cell, end_row, splitter);
    }
    return splitter->row_ended;
}

static uint32_t column_named(const CsvTable *table, const char *name) {
    for (uint32_t column = 0; column < table->column_count; column++) {
        const char *const *names = table->columns[column].names;
        for (size_t i = 0; i < COUNT_OF(table->columns->names) && names[i]; i++) {
            if (strcasecmp(names[i], name) == 0) {
                return column;
            }
        }
    }
    return NO_ID;
}

static bool row_names(const CsvTable *table, const Cells *row, uint32_t column) {
    for (uint32_t i = 0; i < row->count; i++) {
        if (column_named(table, row->items[i].text) == column) {
            return true;
        }
    }
    return false;
}

static uint32_t count_missing(const CsvTable *table, const Cells *row) {
    uint32_t missing = 0;
    for (uint32_t column = 0; column < table->column_count; column++) {
        missing += table->columns[column].required && !row_names(table, row, column);
    }
    return missing;
}

/* The row that is most like a header. */
typedef struct {
    Cells cells;
    uint32_t missing; /* required columns */
    char separator;
    size_t end;
} Header;

static void keep_header(Splitter *splitter, Header *header) {
    header->cells.count = 0;
    for (uint32_t i = 0; i < splitter->row.count; i++) {
        CsvCell cell = splitter->row.items[i];
        cell.text = region_string(splitter->region, cell.text, strlen(cell.text));
        VEC_PUSH(splitter->region, &header->cells, cell);
    }
    header->separator = (char)csv_get_delim(&splitter->parser);
    header->end = splitter->fed;
}

static Header find_header(Splitter *splitter, char *texts, const CsvTable *table) {
    size_t start = source_start(splitter->source);
    Header header = {.missing = NO_ID};
    for (const char *separator = ",;\t"; *separator && header.missing > 0; separator++) {
        splitter_start(splitter, texts, *separator, start, CSV_REPALL_NL);
        for (int row = 0; row <= TITLE_ROW_LIMIT && header.missing > 0 && next_row(splitter);
             row++) {
            uint32_t missing = count_missing(table, &splitter->row);
            if (missing < header.missing) {
                header.missing = missing;
                keep_header(splitter, &header);
            }
        }
        csv_free(&splitter->parser);
    }
    return header;
}

static void report_missing(const Splitter *splitter, const CsvTable *table, const Header *header,
                           Diag *diag) {
    const char *list = NULL;
    for (uint32_t column = 0; column < table->column_count; column++) {
        if (table->columns[column].required && !row_names(table, &header->cells, column)) {
            const char *name = table->columns[column].names[0];
            list = list ? region_printf(splitter->region, "%s, %s", list, name) : name;
        }
    }
    if (header->cells.count == 0) {
        diag_error(diag, (Position){splitter->source, NO_ID},
                   "the file is empty; it needs a header with the columns %s", list);
        return;
    }
    Position position = header->cells.items[0].position;
    diag_error(diag, position, "the header lacks the column%s %s", plural(header->missing), list);
    if (header->missing > 1) {
        diag_note(diag, NO_POSITION,
                  "a header row comes first, with commas, semicolons or tabs between the names");
    }
}

/* To pass over a misspelt `alignment`, say, would give a wrong result without a word. */
static bool check_spelling(const CsvTable *table, const CsvCell *cell, Diag *diag) {
    for (uint32_t column = 0; column < table->column_count; column++) {
        const char *const *names = table->columns[column].names;
        if (!csv_has_column(table, column) && nearest_word(names, 1, cell->text)) {
            diag_error(diag, cell->position, "unknown column '%s'; did you mean '%s'?", cell->text,
                       names[0]);
            return false;
        }
    }
    return true;
}

/* Sets `table->header`, and gives the caller's column for each of the file's. NULL on error. */
static uint32_t *map_columns(Region *region, CsvTable *table, const Cells *names, Diag *diag) {
    CsvCell *header = NEW_ARRAY(region, CsvCell, table->column_count);
    for (uint32_t column = 0; column < table->column_count; column++) {
        header[column] = (CsvCell){"", names->items[0].position};
    }
    table->header = header;
    uint32_t *columns = NEW_ARRAY(region, uint32_t, names->count);
    for (uint32_t i = 0; i < names->count; i++) {
        const CsvCell *cell = &names->items[i];
        columns[i] = column_named(table, cell->text);
        if (columns[i] != NO_ID && csv_has_column(table, columns[i])) {
            diag_error(diag, cell->position, "the column '%s' repeats the column '%s'", cell->text,
                       header[columns[i]].text);
            return NULL;
        }
        if (columns[i] != NO_ID) {
            header[columns[i]] = *cell;
        }
    }
    for (uint32_t i = 0; i < names->count; i++) {
        if (columns[i] == NO_ID && !check_spelling(table, &names->items[i], diag)) {
            return NULL;
        }
    }
    return columns;
}

static bool add_row(Splitter *splitter, const CsvTable *table, const uint32_t *columns,
                    uint32_t width, Cells *cells, Diag *diag) {
    const Cells *row = &splitter->row;
    uint32_t first = cells->count;
    for (uint32_t column = 0; column < table->column_count; column++) {
        VEC_PUSH(splitter->region, cells, (CsvCell){"", row->items[0].position});
    }
    for (uint32_t i = 0; i < row->count; i++) {
        if (i >= width && row->items[i].text[0] != '\0') {
            diag_error(diag, row->items[i].position,
                       "this row has more cells than the header's %" PRIu32, width);
            diag_note(diag, NO_POSITION,
                      "write numbers without separators, and quote text that holds one");
            return false;
        }
        if (i < width && columns[i] != NO_ID) {
            cells->items[first + columns[i]] = row->items[i];
        }
    }
    return true;
}

static bool read_rows(Splitter *splitter, CsvTable *table, const uint32_t *columns, uint32_t width,
                      Diag *diag) {
    Cells cells = {0};
    bool sound = true;
    while (!diag_is_full(diag) && next_row(splitter)) {
        sound &= add_row(splitter, table, columns, width, &cells, diag);
        table->row_count++;
    }
    table->cells = cells.items;
    if (csv_error(&splitter->parser) == CSV_EPARSE) {
        diag_error(diag, (Position){splitter->source, (uint32_t)splitter->cell_start},
                   "this cell has a stray or unclosed quote");
        diag_note(diag, NO_POSITION, "put the whole cell in quotes, and double those inside it");
    } else if (csv_error(&splitter->parser) != CSV_SUCCESS) {
        out_of_memory();
    }
    return sound && !diag_is_full(diag) && csv_error(&splitter->parser) == CSV_SUCCESS;
}

const CsvTable *read_csv(Region *region, const Source *source, const CsvColumn *columns,
                         uint32_t column_count, Diag *diag) {
    if (strlen(source->text) < source->size) {
        diag_error(diag, (Position){source, NO_ID},
                   "the file holds NUL bytes, as UTF-16 and workbooks do; save it as UTF-8 CSV");
        return NULL;
    }
    CsvTable *table = NEW(region, CsvTable);
    *table = (CsvTable){.columns = columns, .column_count = column_count};
    char *texts = NEW_ARRAY(region, char, source->size + 2);
    Splitter splitter = {.region = region, .source = source};
    Header header = find_header(&splitter, texts, table);
    if (header.missing > 0 || header.cells.count == 0) {
        report_missing(&splitter, table, &header, diag);
        return NULL;
    }
    while (header.cells.count > 1 && header.cells.items[header.cells.count - 1].text[0] == '\0') {
        header.cells.count--;
    }
    const uint32_t *mapping = map_columns(region, table, &header.cells, diag);
    if (!mapping) {
        return NULL;
    }
    splitter_start(&splitter, texts, header.separator, header.end,
                   CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI);
    bool sound = read_rows(&splitter, table, mapping, header.cells.count, diag);
    csv_free(&splitter.parser);
    return sound ? table : NULL;
}

/* Data frames write 64 as `64.0` once a column has an empty cell. `64.000` may be 64 thousand. */
static NumberStatus parse_cell(const char *text, uint64_t *number) {
    char digits[32] = "";
    size_t length = strspn(text, "0123456789");
    const char *rest = text + length;
    if (length < sizeof digits && (strcmp(rest, ".0") == 0 || strcmp(rest, ".00") == 0)) {
        text = memcpy(digits, text, length);
    }
    return number_parse(text, number);
}

bool csv_number(const CsvTable *table, uint32_t row, uint32_t column, uint64_t most,
                uint64_t *number, Diag *diag) {
    const CsvCell *cell = csv_cell(table, row, column);
    NumberStatus status = parse_cell(cell->text, number);
    if (status == NUMBER_OK && *number <= most) {
        return true;
    }
    const char *name = csv_has_column(table, column) ? table->header[column].text
                                                     : table->columns[column].names[0];
    if (cell->text[0] == '\0') {
        diag_error(diag, cell->position, "this row has no '%s'", name);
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
