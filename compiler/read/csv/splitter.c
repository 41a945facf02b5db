/* libcsv reports no positions, so it is fed one cell at a time. */
#include "read/csv/splitter.h"

/* libcsv's own rule takes tabs for padding too. */
static int is_space(unsigned char byte) {
    return byte == ' ';
}

void splitter_start(Splitter *splitter, char separator, uint32_t offset, bool is_strict) {
    csv_init(&splitter->parser, CSV_REPALL_NL | (is_strict ? CSV_STRICT | CSV_STRICT_FINI : 0));
    csv_set_delim(&splitter->parser, (unsigned char)separator);
    csv_set_space_func(&splitter->parser, separator == '\t' ? is_space : NULL);
    /* libcsv grows its buffer by this much at a time, so a small step is quadratic. */
    csv_set_blk_size(&splitter->parser, splitter->source->size / 16 + 128);
    splitter->fed = splitter->cell_start = offset;
}

static void end_cell(void *text, size_t length, void *context) {
    Splitter *splitter = context;
    uint32_t start = splitter->cell_start;
    while (start + 1 < splitter->fed && splitter->source->text[start] == ' ') {
        start++;
    }
    CsvCell cell = {length > 0 ? region_string(splitter->region, text, length) : "",
                    {splitter->source, start}};
    splitter->row_has_text |= length > 0;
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

bool splitter_next_row(Splitter *splitter) {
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
        uint32_t length = (uint32_t)(last - text) + 1;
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

bool splitter_end(Splitter *splitter) {
    int status = csv_error(&splitter->parser);
    csv_free(&splitter->parser);
    if (status != CSV_SUCCESS && status != CSV_EPARSE) {
        out_of_memory();
    }
    return status == CSV_SUCCESS;
}
