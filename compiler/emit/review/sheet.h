/* A page of headings, lines and tables, as plain text or as Markdown. Control characters are shown
 * escaped; a user's name must also pass through sheet_name or sheet_quote. */
#ifndef SCHEDC_EMIT_REVIEW_SHEET_H
#define SCHEDC_EMIT_REVIEW_SHEET_H

#include <stdio.h>

#include "base/vec.h"

typedef enum { FORMAT_TEXT, FORMAT_MARKDOWN } SheetFormat;

extern const char *const SHEET_FORMAT_NAMES[FORMAT_MARKDOWN + 1];

enum { DEFAULT_ROW_LIMIT = 20 };

typedef struct {
    Region *region;
    FILE *stream;
    SheetFormat format;
    uint32_t row_limit; /* of a table; the rest are counted */
    bool is_started;
} Sheet;

/* `columns` has a letter for each: `l` or `r`, the side that it keeps to. */
typedef struct {
    Sheet *sheet;
    const char *columns;
    VEC(const char *) cells; /* the header's, then each row's */
    uint32_t row_limit, row_count;
} Table;

/* The name for a table's cell, and for a sentence. */
const char *sheet_name(const Sheet *sheet, const char *name);
const char *sheet_quote(const Sheet *sheet, const char *name);

const char *sheet_number(const Sheet *sheet, uint64_t number);

/* `+16 (+44.4%)`, or "" for no change. */
const char *sheet_change(const Sheet *sheet, uint64_t old, uint64_t new);

/* Each is set apart from what came before. */
void sheet_heading(Sheet *sheet, const char *text);
void sheet_paragraph(Sheet *sheet, const char *format, ...) PRINTF_LIKE(2);

/* `header` and `cells` have an entry for each column. */
Table table_new(Sheet *sheet, const char *columns, const char *const *header);
void table_row(Table *table, const char *const *cells);

/* Prints nothing when there are no rows. */
void table_print(const Table *table);

#define CELLS(...) ((const char *const[]){__VA_ARGS__})

#endif
