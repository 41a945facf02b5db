#include "emit/review/sheet.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/diag.h"
#include "base/text.h"

const char *const SHEET_FORMAT_NAMES[] = {"text", "markdown"};

enum { COLUMN_WIDTH_LIMIT = 60 }; /* a longer cell pushes its own row along */

static size_t longest_backtick_run(const char *text) {
    size_t longest = 0;
    while ((text = strchr(text, '`'))) {
        size_t run = strspn(text, "`");
        longest = max_u64(longest, run);
        text += run;
    }
    return longest;
}

/* In a code span nothing is markup, a mention or a link. */
const char *sheet_name(const Sheet *sheet, const char *name) {
    if (sheet->format == FORMAT_TEXT) {
        return name;
    }
    size_t length = longest_backtick_run(name) + 1;
    const char *fence = memset(NEW_ARRAY(sheet->region, char, length + 1), '`', length);
    const char *gap = length > 1 || *name == '\0' ? " " : "";
    return region_printf(sheet->region, "%s%s%s%s%s", fence, gap, name, gap, fence);
}

const char *sheet_quote(const Sheet *sheet, const char *name) {
    return sheet->format == FORMAT_TEXT ? region_printf(sheet->region, "'%s'", name)
                                        : sheet_name(sheet, name);
}

const char *sheet_number(const Sheet *sheet, uint64_t number) {
    return region_printf(sheet->region, "%" PRIu64, number);
}

const char *sheet_change(const Sheet *sheet, uint64_t old, uint64_t new) {
    char sign = new > old ? '+' : '-';
    uint64_t change = max_u64(old, new) - min_u64(old, new);
    if (change == 0) {
        return "";
    }
    return old == 0 ? region_printf(sheet->region, "+%" PRIu64, change)
                    : region_printf(sheet->region, "%c%" PRIu64 " (%c%.1f%%)", sign, change, sign,
                                    100.0 * (double)change / (double)old);
}

static void start_block(Sheet *sheet) {
    fputs(sheet->is_started ? "\n" : "", sheet->stream);
    sheet->is_started = true;
}

void sheet_heading(Sheet *sheet, const char *text) {
    sheet_paragraph(sheet, sheet->format == FORMAT_TEXT ? "== %s ==" : "### %s", text);
}

void sheet_paragraph(Sheet *sheet, const char *format, ...) {
    char *text = NULL;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    if (length < 0) {
        out_of_memory();
    }
    start_block(sheet);
    print_visible(sheet->stream, text);
    fputc('\n', sheet->stream);
    free(text);
}

static void add_cells(Table *table, const char *const *cells) {
    for (size_t column = 0; table->columns[column]; column++) {
        VEC_PUSH(table->sheet->region, &table->cells, cells[column]);
    }
}

Table table_new(Sheet *sheet, const char *columns, const char *const *header) {
    Table table = {.sheet = sheet, .columns = columns, .row_limit = sheet->row_limit};
    add_cells(&table, header);
    return table;
}

void table_row(Table *table, const char *const *cells) {
    if (table->row_count++ < table->row_limit) {
        add_cells(table, cells);
    }
}

static size_t text_width(const char *text) {
    return count_characters(text, text + strlen(text));
}

/* Spaces are held back until text follows them, so that no line ends in one. */
static void print_text_row(const Table *table, const char *const *cells, const size_t *widths) {
    size_t spaces = 0;
    for (size_t column = 0; table->columns[column]; column++) {
        size_t padding = widths[column] - min_u64(widths[column], text_width(cells[column]));
        spaces += 2 + (table->columns[column] == 'r' ? padding : 0);
        if (*cells[column]) {
            fprintf(table->sheet->stream, "%*s", (int)spaces, "");
            print_visible(table->sheet->stream, cells[column]);
            spaces = 0;
        }
        spaces += table->columns[column] == 'r' ? 0 : padding;
    }
    fputc('\n', table->sheet->stream);
}

static void print_text(const Table *table, size_t column_count) {
    size_t *widths = NEW_ARRAY(table->sheet->region, size_t, column_count);
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t width = min_u64(text_width(table->cells.items[i]), COLUMN_WIDTH_LIMIT);
        widths[i % column_count] = max_u64(widths[i % column_count], width);
    }
    for (size_t first = 0; first < table->cells.count; first += column_count) {
        print_text_row(table, table->cells.items + first, widths);
    }
}

/* A bar would end the cell, even inside a code span. */
static void print_markdown_cell(const Sheet *sheet, const char *cell) {
    for (const char *bar; (bar = strchr(cell, '|')); cell = bar + 1) {
        print_visible(sheet->stream, region_string(sheet->region, cell, (size_t)(bar - cell)));
        fputs("\\|", sheet->stream);
    }
    print_visible(sheet->stream, cell);
}

static void print_markdown(const Table *table, size_t column_count) {
    FILE *stream = table->sheet->stream;
    for (size_t i = 0; i < table->cells.count; i++) {
        fputs("| ", stream);
        print_markdown_cell(table->sheet, table->cells.items[i]);
        fputs((i + 1) % column_count ? " " : " |\n", stream);
        for (size_t column = 0; i + 1 == column_count && column < column_count; column++) {
            fputs(table->columns[column] == 'r' ? "|--:" : "|---", stream);
            fputs(column + 1 == column_count ? "|\n" : "", stream);
        }
    }
}

void table_print(const Table *table) {
    if (table->row_count == 0) {
        return;
    }
    start_block(table->sheet);
    (table->sheet->format == FORMAT_TEXT ? print_text : print_markdown)(table,
                                                                        strlen(table->columns));
    if (table->row_count > table->row_limit) {
        sheet_paragraph(table->sheet, "And %u more, which --all shows.",
                        table->row_count - table->row_limit);
    }
}
