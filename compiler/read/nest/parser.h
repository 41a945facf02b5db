/* The parser of a nest's statement: a scanner, subscripts, and the statement itself. It stops at
 * the first mistake, since what follows one in a single statement is rarely meant as it reads. */
#ifndef SCHEDC_READ_NEST_PARSER_H
#define SCHEDC_READ_NEST_PARSER_H

#include "base/names.h"
#include "model/statement.h"
#include "read/tree.h"

enum { STATEMENT_LENGTH_LIMIT = 8192, STATEMENT_DEPTH_LIMIT = 32 };

typedef struct {
    Region *region;
    Diag *diag;
    Statement *statement; /* has its loops and arrays */
    const NameTable *loop_names, *array_names;
    const Node *node; /* the statement's text */
    const char *at;   /* the next token */
    uint32_t depth;
    bool failed;
} Parser;

/* Fills in the references, terms and text. False after an error. */
bool parse_statement(Parser *parser);

/* Parses `[...]`, one for each dimension, and checks each against the array's shape. */
void parse_subscripts(Parser *parser, Reference *reference, const char *start);

/* Where a character of the text is in the file, past any quotes, escapes and folded lines. */
Position parser_position(const Parser *parser, const char *at);

/* Reports a mistake, unless one was reported before. */
void parser_fail(Parser *parser, const char *at, const char *format, ...) PRINTF_LIKE(3);
void parser_fail_unknown(Parser *parser, const char *at, const NameTable *names, const char *what,
                         const char *name);
void parser_fail_expected(Parser *parser, const char *expected);

/* Each of these takes a token and the space after it, if it is next and nothing has failed. */
bool scan_symbol(Parser *parser, const char *symbol);
const char *scan_name(Parser *parser);
bool scan_number(Parser *parser, Term *number);

/* Takes the symbol, or fails. */
void scan_required(Parser *parser, const char *symbol);

/* Counts one more level of brackets or signs; the caller lowers `depth` again. False past the
 * limit, or after any failure. */
bool parser_descend(Parser *parser);

#endif
