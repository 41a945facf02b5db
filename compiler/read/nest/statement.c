/* statement = reference ("=" | "+=" | "-=" | "*=") sum [";"]
 * sum       = product {("+" | "-") product}
 * product   = factor {("*" | "/") factor}
 * factor    = "-" factor | "(" sum ")" | number | reference | name "(" sum ["," sum] ")"
 *
 * After a failure the functions still return a valid term, so that callers need no checks. */
#include <string.h>

#include "read/nest/parser.h"

typedef struct {
    const char *spelling;
    TermKind kind;
} Operator;

static const Operator FUNCTIONS[] = {{"min", TERM_MIN}, {"max", TERM_MAX}, {"abs", TERM_ABS}};
static const Operator UPDATES[] = {{"+=", TERM_ADD}, {"-=", TERM_SUBTRACT}, {"*=", TERM_MULTIPLY}};

static uint32_t parse_sum(Parser *parser);

static uint32_t add_term(Parser *parser, Term term) {
    Statement *statement = parser->statement;
    if (statement->terms.count == NEST_TERM_LIMIT) {
        parser_fail(parser, parser->at, "the statement has more than the limit of %d terms",
                    NEST_TERM_LIMIT);
    }
    VEC_PUSH(parser->region, &statement->terms, term);
    return statement->terms.count - 1;
}

static uint32_t add_placeholder(Parser *parser) {
    return add_term(parser, (Term){.kind = TERM_INTEGER, .left = NO_ID, .right = NO_ID});
}

static Scalar wider(Scalar left, Scalar right) {
    return left > right ? left : right;
}

static uint32_t add_operation(Parser *parser, TermKind kind, uint32_t left, uint32_t right) {
    const Term *terms = parser->statement->terms.items;
    Scalar type =
        wider(SCALAR_INT32, wider(terms[left].type, terms[right == NO_ID ? left : right].type));
    return add_term(parser, (Term){.kind = kind, .type = type, .left = left, .right = right});
}

static uint32_t add_read(Parser *parser, uint32_t reference) {
    if (parser->failed) {
        return add_placeholder(parser);
    }
    Term read = {.kind = TERM_REFERENCE, .left = NO_ID, .right = NO_ID, .reference = reference};
    read.type = statement_array(parser->statement, reference)->type;
    return add_term(parser, read);
}

static uint32_t intern_reference(Parser *parser, const char *at, const Reference *reference) {
    Statement *statement = parser->statement;
    for (uint32_t index = 0; index < statement->references.count; index++) {
        const Reference *known = &statement->references.items[index];
        if (known->array == reference->array &&
            memcmp(known->subscripts, reference->subscripts, sizeof known->subscripts) == 0) {
            return index;
        }
    }
    if (statement->references.count == NEST_REFERENCE_LIMIT) {
        parser_fail(parser, at, "the statement has more than the limit of %d different references",
                    NEST_REFERENCE_LIMIT);
    }
    VEC_PUSH(parser->region, &statement->references, *reference);
    return statement->references.count - 1;
}

/* The array's name has been taken, from `at`. */
static uint32_t parse_reference(Parser *parser, const char *at, const char *name) {
    Reference reference = {.array = names_find(parser->array_names, name),
                           .position = parser_position(parser, at)};
    if (reference.array != NO_ID) {
        parse_subscripts(parser, &reference, at);
        return intern_reference(parser, at, &reference);
    }
    if (names_find(parser->loop_names, name) != NO_ID) {
        parser_fail(parser, at, "the loop '%s' can be used only in a subscript", name);
    } else {
        parser_fail_unknown(parser, at, parser->array_names, "array", name);
    }
    return NO_ID;
}

/* The opening parenthesis has been taken. */
static uint32_t parse_call(Parser *parser, const char *at, const char *name) {
    for (size_t index = 0; index < COUNT_OF(FUNCTIONS); index++) {
        if (strcmp(name, FUNCTIONS[index].spelling) != 0) {
            continue;
        }
        uint32_t left = parse_sum(parser);
        uint32_t right = NO_ID;
        if (FUNCTIONS[index].kind != TERM_ABS) {
            scan_required(parser, ",");
            right = parse_sum(parser);
        }
        scan_required(parser, ")");
        return add_operation(parser, FUNCTIONS[index].kind, left, right);
    }
    parser_fail(parser, at, "'%s' is no function; there are min, max and abs", name);
    return add_placeholder(parser);
}

static uint32_t parse_operand(Parser *parser) {
    const char *at = parser->at;
    const char *name = scan_name(parser);
    Term number;
    if (name) {
        return scan_symbol(parser, "(") ? parse_call(parser, at, name)
                                        : add_read(parser, parse_reference(parser, at, name));
    }
    if (scan_number(parser, &number)) {
        return add_term(parser, number);
    }
    parser_fail_expected(parser, "an array or a number");
    return add_placeholder(parser);
}

static uint32_t parse_factor(Parser *parser) {
    if (!parser_descend(parser)) {
        return add_placeholder(parser);
    }
    uint32_t factor = NO_ID;
    if (scan_symbol(parser, "-")) {
        factor = add_operation(parser, TERM_NEGATE, parse_factor(parser), NO_ID);
    } else if (scan_symbol(parser, "(")) {
        factor = parse_sum(parser);
        scan_required(parser, ")");
    } else {
        factor = parse_operand(parser);
    }
    parser->depth--;
    return factor;
}

/* A division of integers could trap on the array's data, and a kernel has no way to fail. */
static void check_divisor(Parser *parser, const char *at, uint32_t quotient) {
    const Term *terms = parser->statement->terms.items;
    const Term *divisor = &terms[terms[quotient].right];
    if (divisor->kind == TERM_INTEGER ? divisor->integer == 0
                                      : !scalar_is_real(terms[quotient].type)) {
        parser_fail(parser, at, "an integer can be divided only by a number above 0");
    }
}

static uint32_t parse_product(Parser *parser) {
    uint32_t product = parse_factor(parser);
    for (const char *at = parser->at; scan_symbol(parser, "*") || scan_symbol(parser, "/");
         at = parser->at) {
        TermKind kind = *at == '*' ? TERM_MULTIPLY : TERM_DIVIDE;
        product = add_operation(parser, kind, product, parse_factor(parser));
        if (kind == TERM_DIVIDE) {
            check_divisor(parser, at, product);
        }
    }
    return product;
}

static uint32_t parse_sum(Parser *parser) {
    uint32_t sum = parse_product(parser);
    for (const char *at = parser->at; scan_symbol(parser, "+") || scan_symbol(parser, "-");
         at = parser->at) {
        sum = add_operation(parser, *at == '+' ? TERM_ADD : TERM_SUBTRACT, sum,
                            parse_product(parser));
    }
    return sum;
}

static void parse_assignment(Parser *parser) {
    for (size_t index = 0; index < COUNT_OF(UPDATES); index++) {
        if (scan_symbol(parser, UPDATES[index].spelling)) {
            uint32_t old_value = add_read(parser, WRITTEN_REFERENCE);
            add_operation(parser, UPDATES[index].kind, old_value, parse_sum(parser));
            return;
        }
    }
    if (scan_symbol(parser, "=")) {
        parse_sum(parser);
    } else {
        parser_fail_expected(parser, "=, +=, -= or *=");
    }
}

static void parse_end(Parser *parser) {
    bool is_closed = scan_symbol(parser, ";");
    if (*parser->at && is_closed) {
        parser_fail(parser, parser->at, "a nest has one statement");
    } else if (*parser->at) {
        parser_fail_expected(parser, "+, -, *, / or the end of the statement");
    }
}

/* C leaves the result undefined when the value is out of the integer's range. */
static void check_stored_type(Parser *parser, const char *at) {
    const Array *written = statement_array(parser->statement, WRITTEN_REFERENCE);
    Scalar type = statement_root(parser->statement)->type;
    if (scalar_is_real(type) && !scalar_is_real(written->type)) {
        parser_fail(parser, at, "'%s' holds %s, so it cannot be given a %s value", written->name,
                    SCALAR_NAMES[written->type], SCALAR_NAMES[type]);
    }
}

bool parse_statement(Parser *parser) {
    const char *text = parser->node->text;
    size_t length = strlen(text);
    parser->at = text;
    if (length > STATEMENT_LENGTH_LIMIT) {
        parser_fail(parser, text, "the statement is longer than the limit of %d characters",
                    STATEMENT_LENGTH_LIMIT);
    }
    scan_symbol(parser, "");
    const char *start = parser->at;
    const char *name = scan_name(parser);
    if (!name) {
        parser_fail_expected(parser, "the array that is written");
        return false;
    }
    parse_reference(parser, start, name);
    const char *assignment = parser->at;
    parse_assignment(parser);
    parse_end(parser);
    if (!parser->failed) {
        check_stored_type(parser, assignment);
    }
    parser->statement->text = region_string(parser->region, text, length);
    return !parser->failed;
}
