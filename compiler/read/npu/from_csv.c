/* The pair `<case>_Nodes.csv` and `<case>_Edges.csv` into a listing. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "base/text.h"
#include "read/csv.h"
#include "read/npu.h"
#include "read/npu/listing.h"

enum {
    COLUMN_ID,
    COLUMN_OP,
    COLUMN_BUFFER,
    COLUMN_SIZE,
    COLUMN_TYPE,
    COLUMN_PIPE,
    COLUMN_CYCLES,
    COLUMN_BUFFERS
};
enum { COLUMN_FROM, COLUMN_TO };

static const CsvColumn NODE_COLUMNS[] = {{{"Id"}, true},     {{"Op"}, true},   {{"BufId"}, true},
                                         {{"Size"}, true},   {{"Type"}, true}, {{"Pipe"}, true},
                                         {{"Cycles"}, true}, {{"Bufs"}, true}};
static const CsvColumn EDGE_COLUMNS[] = {{{"StartNodeId"}, true}, {{"EndNodeId"}, true}};

enum { WORD_LENGTH = sizeof "nodes" - 1 }; /* and of "edges" */

/* `path` with `word` written at `at`, in the letter case that was there. */
static const char *with_word(Region *region, const char *path, size_t at, const char *word) {
    char *copy = region_printf(region, "%s", path);
    for (size_t i = 0; i < WORD_LENGTH; i++) {
        bool is_upper = isupper((unsigned char)path[at + i]);
        copy[at + i] = (char)(is_upper ? toupper((unsigned char)word[i]) : word[i]);
    }
    return copy;
}

static void read_buffer_list(Listing *listing, const CsvCell *cell, ListedNode *node) {
    static const char SEPARATORS[] = ",; \t[]";
    for (const char *at = cell->text + strspn(cell->text, SEPARATORS); *at;
         at += strspn(at, SEPARATORS)) {
        size_t length = strcspn(at, SEPARATORS);
        uint64_t id = 0;
        if (number_parse(region_string(listing->scratch, at, length), &id) != NUMBER_OK) {
            diag_error(listing->diag, cell->position,
                       "Bufs must list buffer ids, such as \"3,1\", not '%s'", cell->text);
            return;
        }
        VEC_PUSH(listing->scratch, &node->buffers, id);
        at += length;
    }
}

static const char *read_word(const CsvRow *row, uint32_t column) {
    const CsvCell *cell = &row->cells[column];
    if (cell->text[0] == '\0') {
        diag_error(row->diag, cell->position, "this node needs its %s",
                   NODE_COLUMNS[column].names[0]);
    } else if (cell->text[utf8_length(cell->text)] != '\0') {
        diag_error(row->diag, cell->position, "this cell is not UTF-8; save the file as UTF-8 CSV");
    }
    return cell->text;
}

static void read_node(void *context, const CsvRow *row) {
    Listing *listing = context;
    ListedNode node = {.position = row->cells[COLUMN_ID].position, .op = read_word(row, COLUMN_OP)};
    if (node.op[0] == '\0') {
        return;
    }
    node.kind = listing_kind(node.op);
    csv_number(row, COLUMN_ID, INT64_MAX, &node.id);
    if (node.kind == LISTED_OP) {
        node.place = read_word(row, COLUMN_PIPE);
        csv_number(row, COLUMN_CYCLES, TOTAL_LIMIT, &node.amount);
        read_buffer_list(listing, &row->cells[COLUMN_BUFFERS], &node);
    } else {
        uint64_t buffer = 0;
        node.place = read_word(row, COLUMN_TYPE);
        csv_number(row, COLUMN_SIZE, LISTING_SIZE_LIMIT, &node.amount);
        csv_number(row, COLUMN_BUFFER, INT64_MAX, &buffer);
        VEC_PUSH(listing->scratch, &node.buffers, buffer);
    }
    VEC_PUSH(listing->scratch, &listing->nodes, node);
}

static void read_edge(void *context, const CsvRow *row) {
    Listing *listing = context;
    ListedEdge edge = {.position = row->cells[COLUMN_FROM].position};
    csv_number(row, COLUMN_FROM, INT64_MAX, &edge.from);
    csv_number(row, COLUMN_TO, INT64_MAX, &edge.to);
    VEC_PUSH(listing->scratch, &listing->edges, edge);
}

Graph *read_npu_csv(Region *region, const char *path, Diag *diag) {
    const char *stem = basename(path);
    size_t length = (size_t)(path_extension(stem) - stem);
    size_t prefix = length >= WORD_LENGTH ? length - WORD_LENGTH : 0;
    if (strncasecmp(stem + prefix, "nodes", WORD_LENGTH) != 0 &&
        strncasecmp(stem + prefix, "edges", WORD_LENGTH) != 0) {
        diag_error(diag, NO_POSITION,
                   "%s: a graph in CSV is a pair of files named <case>_Nodes.csv and "
                   "<case>_Edges.csv; for a list of buffers, use `schedc pack`",
                   path);
        return NULL;
    }
    uint32_t earlier_errors = diag->error_count;
    size_t word_at = (size_t)(stem - path) + prefix;
    const Source *nodes = source_load(region, diag, with_word(region, path, word_at, "nodes"));
    const Source *edges = source_load(region, diag, with_word(region, path, word_at, "edges"));
    if (!nodes || !edges) {
        return NULL;
    }
    Listing listing = {.scratch = region_new(), .diag = diag, .position = {nodes, NO_ID}};
    prefix -= prefix > 0 && stem[prefix - 1] == '_';
    listing.case_name = prefix > 0 ? region_string(listing.scratch, stem, prefix) : "kernel";
    read_csv(listing.scratch, nodes, NODE_COLUMNS, COUNT_OF(NODE_COLUMNS), read_node, &listing,
             diag);
    read_csv(listing.scratch, edges, EDGE_COLUMNS, COUNT_OF(EDGE_COLUMNS), read_edge, &listing,
             diag);
    Graph *graph = diag->error_count == earlier_errors ? listing_to_graph(region, &listing) : NULL;
    region_free(listing.scratch);
    return graph;
}
