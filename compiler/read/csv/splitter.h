/* Splits CSV text into rows of cells with positions. */
#ifndef SCHEDC_READ_CSV_SPLITTER_H
#define SCHEDC_READ_CSV_SPLITTER_H

#include <csv.h>

#include "read/csv.h"

typedef VEC(CsvCell) Cells;

/* Set `region` and `source`, and put each splitter_start before a splitter_end. */
typedef struct {
    Region *region;
    const Source *source;
    Cells row;
    uint32_t fed, cell_start; /* how far it has read, and where the cell in hand began */

    struct csv_parser parser;
    bool row_ended, row_has_text;
} Splitter;

/* Unless `is_strict`, a stray quote is taken as text. */
void splitter_start(Splitter *splitter, char separator, uint32_t offset, bool is_strict);

/* Reads the next row that is not blank. False at the end, or at a mistake. */
bool splitter_next_row(Splitter *splitter);

/* False when it stopped at a stray or unclosed quote. */
bool splitter_end(Splitter *splitter);

#endif
