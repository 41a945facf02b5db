/* Reads a CSV file as a table of the columns that the caller names.
 *
 * The header is the first row that has every required column, in any order and letter case; rows
 * above it are titles. Commas, semicolons or tabs separate cells, whichever gives that header. A
 * byte-order mark, blank rows, spaces around cells and other columns are passed over. */
#ifndef SCHEDC_READ_CSV_H
#define SCHEDC_READ_CSV_H

#include "base/diag.h"

typedef struct {
    const char *names[4]; /* the usual one, then other spellings */
    bool required;
} CsvColumn;

typedef struct {
    const char *text; /* "" when the cell is empty or its column is absent */
    Position position;
} CsvCell;

typedef struct {
    const CsvColumn *columns;
    uint32_t column_count, row_count;
    const CsvCell *header; /* by column */
    const CsvCell *cells;  /* row by row */
} CsvTable;

/* NULL after an error. */
const CsvTable *read_csv(Region *region, const Source *source, const CsvColumn *columns,
                         uint32_t column_count, Diag *diag);

/* `column` indexes the caller's list, whatever the file's order. */
static inline const CsvCell *csv_cell(const CsvTable *table, uint32_t row, uint32_t column) {
    return &table->cells[(size_t)row * table->column_count + column];
}

static inline bool csv_has_column(const CsvTable *table, uint32_t column) {
    return table->header[column].text[0] != '\0';
}

/* Reads a whole number up to `most`, or reports the cell by its column's name and returns false. */
bool csv_number(const CsvTable *table, uint32_t row, uint32_t column, uint64_t most,
                uint64_t *number, Diag *diag);

#endif
