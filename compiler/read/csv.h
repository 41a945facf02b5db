/* Reads a CSV file row by row, for the columns that the caller names.
 *
 * The header is the first row that has every required column, in any order, letter case and
 * spacing; rows above it are titles. Commas, semicolons or tabs separate cells, whichever gives
 * that header. A byte-order mark, blank rows, spaces around cells and other columns are passed
 * over. */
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

/* The arrays follow the caller's columns, whatever the file's order. */
typedef struct {
    const CsvColumn *columns;
    uint32_t column_count;
    CsvCell *header, *cells;
    Diag *diag;
} CsvRow;

/* The cells' text lasts as long as the region; the cells themselves do not. */
typedef void CsvRowReader(void *context, const CsvRow *row);

/* Gives each row to `read_row`. False after errors, also those that it reports. */
bool read_csv(Region *region, const Source *source, const CsvColumn *columns, uint32_t column_count,
              CsvRowReader *read_row, void *context, Diag *diag);

/* Reads a whole number up to `most`, or reports the cell by its column's name and returns false. */
bool csv_number(const CsvRow *row, uint32_t column, uint64_t most, uint64_t *number);

#endif
