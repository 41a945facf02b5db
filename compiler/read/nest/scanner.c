/* Tokens of a statement, and their places in the file. */
#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "read/fields.h"
#include "read/nest/parser.h"

/* The length of the escape at `source`, and the character that it stands for. Any that is not
 * ASCII counts as a space: the scanner stops at the first such character. */
static size_t read_escape(const char *source, char *character) {
    size_t digits = source[1] == 'x' ? 2 : source[1] == 'u' ? 4 : source[1] == 'U' ? 8 : 0;
    char code[9] = {0};
    if (!source[1] || strnlen(source + 2, digits) < digits) {
        return 1;
    }
    memcpy(code, source + 2, digits);
    unsigned long value = strtoul(code, NULL, 16);
    *character = (char)(source[1] == '/' ? '/' : value > 0 && value < 0x80 ? value : ' ');
    return 2 + digits;
}

/* The first place, from `source` on, where the file spells `wanted`; else its end. */
static const char *find_spelling(const char *source, char wanted, size_t *length) {
    for (; *source; source += *length) {
        char character = *source;
        *length = character == '\\' && wanted != '\\' ? read_escape(source, &character) : 1;
        if (character == wanted) {
            return source;
        }
    }
    *length = 0;
    return source;
}

/* Quoting and folding add and remove only what is not a token, so the text's visible characters
 * are found in the file in the same order. */
Position parser_position(const Parser *parser, const char *at) {
    Position start = node_position(parser->node);
    const char *file = start.source->text;
    const char *source = file + start.offset;
    size_t length = 0;
    if (*source == '|' || *source == '>') {
        source += strcspn(source, "\r\n");
    }
    for (const char *text = parser->node->text; text < at; text++) {
        if (!isspace((unsigned char)*text)) {
            source = find_spelling(source, *text, &length);
            source += length;
        }
    }
    if (isgraph((unsigned char)*at)) {
        source = find_spelling(source, *at, &length);
    } else if (*at) {
        source += strspn(source, " \t\r\n");
    }
    return length ? (Position){start.source, (uint32_t)(source - file)} : start;
}

void parser_fail(Parser *parser, const char *at, const char *format, ...) {
    if (parser->failed) {
        return;
    }
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    diag_error(parser->diag, parser_position(parser, at), "%s", message);
    parser->failed = true;
}

void parser_fail_unknown(Parser *parser, const char *at, const NameTable *names, const char *what,
                         const char *name) {
    report_unknown_name(parser->diag, parser_position(parser, at), names, what, name);
    parser->failed = true;
}

void parser_fail_expected(Parser *parser, const char *expected) {
    const char *at = parser->at;
    if (!*at) {
        parser_fail(parser, at, "expected %s, but the statement ends", expected);
    } else if (isgraph((unsigned char)*at)) {
        parser_fail(parser, at, "expected %s, not '%c'", expected, *at);
    } else {
        parser_fail(parser, at, "a statement is written in ASCII, and this character is not");
    }
}

static void advance(Parser *parser, size_t length) {
    parser->at += length;
    while (isspace((unsigned char)*parser->at)) {
        parser->at++;
    }
}

bool scan_symbol(Parser *parser, const char *symbol) {
    size_t length = strlen(symbol);
    if (parser->failed || strncmp(parser->at, symbol, length) != 0) {
        return false;
    }
    advance(parser, length);
    return true;
}

void scan_required(Parser *parser, const char *symbol) {
    if (!scan_symbol(parser, symbol)) {
        parser_fail_expected(parser, region_printf(parser->region, "'%s'", symbol));
    }
}

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

const char *scan_name(Parser *parser) {
    size_t length = 0;
    while (is_word_character(parser->at[length])) {
        length++;
    }
    if (parser->failed || length == 0 || isdigit((unsigned char)*parser->at)) {
        return NULL;
    }
    const char *name = region_string(parser->region, parser->at, length);
    advance(parser, length);
    return name;
}

static const char *read_real(Parser *parser, Term *number) {
    char *end = NULL;
    number->kind = TERM_REAL;
    number->type = SCALAR_DOUBLE;
    number->real = strtod(parser->at, &end);
    if (*end == 'f' || *end == 'F') {
        number->type = SCALAR_FLOAT;
        number->real = strtof(parser->at, NULL);
        end++;
    }
    if (number->real > DBL_MAX) {
        parser_fail(parser, parser->at, "this number is too large for a %s",
                    SCALAR_NAMES[number->type]);
    }
    return end;
}

static const char *read_integer(Parser *parser, Term *number, bool is_hexadecimal) {
    char *end = NULL;
    errno = 0;
    number->kind = TERM_INTEGER;
    number->integer = strtoll(parser->at, &end, is_hexadecimal ? 16 : 10);
    number->type = number->integer > INT32_MAX ? SCALAR_INT64 : SCALAR_INT32;
    if (errno == ERANGE) {
        parser_fail(parser, parser->at, "this number is too large for an int64_t");
    } else if (!is_hexadecimal && *parser->at == '0' && number->integer > 7) {
        parser_fail(parser, parser->at, "a leading 0 would mean octal in C; leave it out");
    }
    return end;
}

bool scan_number(Parser *parser, Term *number) {
    const char *at = parser->at;
    if (parser->failed || !isdigit((unsigned char)at[*at == '.'])) {
        return false;
    }
    *number = (Term){.left = NO_ID, .right = NO_ID};
    int after_digits = tolower((unsigned char)at[strspn(at, "0123456789")]);
    const char *end = after_digits == '.' || after_digits == 'e'
                          ? read_real(parser, number)
                          : read_integer(parser, number, after_digits == 'x');
    if (is_word_character(*end)) {
        parser_fail(parser, end, "a number cannot end in '%c'; a product is written with '*'",
                    *end);
    }
    advance(parser, (size_t)(end - at));
    return true;
}

bool parser_descend(Parser *parser) {
    if (++parser->depth > STATEMENT_DEPTH_LIMIT) {
        parser_fail(parser, parser->at, "the statement is nested deeper than the limit of %d",
                    STATEMENT_DEPTH_LIMIT);
    }
    return !parser->failed;
}
