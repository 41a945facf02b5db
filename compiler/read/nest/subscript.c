/* Affine subscripts. Every factor and offset is held within NEST_EXTENT_LIMIT as it is built, so
 * that one more sum or product cannot overflow. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "read/nest/parser.h"

static Subscript parse_sum(Parser *parser);

static int64_t bounded(Parser *parser, const char *at, int64_t number) {
    if (llabs(number) <= NEST_EXTENT_LIMIT) {
        return number;
    }
    parser_fail(parser, at, "this takes the subscript out of bounds: no dimension is over %d",
                NEST_EXTENT_LIMIT);
    return 0;
}

/* `base + scale * addend`. */
static Subscript add_scaled(Parser *parser, const char *at, Subscript base, int64_t scale,
                            Subscript addend) {
    for (LoopId loop = 0; loop < NEST_LOOP_LIMIT; loop++) {
        base.factors[loop] = bounded(parser, at, base.factors[loop] + scale * addend.factors[loop]);
    }
    base.offset = bounded(parser, at, base.offset + scale * addend.offset);
    return base;
}

static Subscript loop_counter(Parser *parser, const char *at, const char *name) {
    Subscript counter = {0};
    LoopId loop = names_find(parser->loop_names, name);
    if (loop != NO_ID) {
        counter.factors[loop] = 1;
    } else if (names_find(parser->array_names, name) != NO_ID) {
        parser_fail(parser, at, "the subscript is not affine: it reads the array '%s'", name);
    } else if (*parser->at == '(') {
        parser_fail(parser, at, "the subscript is not affine: it calls '%s'", name);
    } else {
        parser_fail_unknown(parser, at, parser->loop_names, "loop", name);
    }
    return counter;
}

static Subscript parse_atom(Parser *parser) {
    const char *at = parser->at;
    const char *name = scan_name(parser);
    Term number;
    if (name) {
        return loop_counter(parser, at, name);
    }
    if (!scan_number(parser, &number)) {
        parser_fail_expected(parser, "a loop or a whole number");
    } else if (number.kind == TERM_REAL) {
        parser_fail(parser, at, "a subscript takes whole numbers only");
    } else {
        return (Subscript){.offset = bounded(parser, at, number.integer)};
    }
    return (Subscript){0};
}

static Subscript parse_factor(Parser *parser) {
    const char *at = parser->at;
    Subscript factor = {0};
    if (!parser_descend(parser)) {
        return factor;
    }
    if (scan_symbol(parser, "-")) {
        factor = add_scaled(parser, at, factor, -1, parse_factor(parser));
    } else if (scan_symbol(parser, "(")) {
        factor = parse_sum(parser);
        scan_required(parser, ")");
    } else {
        factor = parse_atom(parser);
    }
    parser->depth--;
    return factor;
}

static Subscript parse_product(Parser *parser) {
    Subscript product = parse_factor(parser);
    for (const char *at = parser->at; scan_symbol(parser, "*"); at = parser->at) {
        Subscript factor = parse_factor(parser);
        if (!subscript_loops(&factor)) {
            product = add_scaled(parser, at, (Subscript){0}, factor.offset, product);
        } else if (!subscript_loops(&product)) {
            product = add_scaled(parser, at, (Subscript){0}, product.offset, factor);
        } else {
            parser_fail(parser, at, "the subscript is not affine: it multiplies a loop by a loop");
        }
    }
    if (*parser->at && strchr("/%<>&|^?", *parser->at)) {
        parser_fail(parser, parser->at, "the subscript is not affine: it may use only +, - and *");
    }
    return product;
}

static Subscript parse_sum(Parser *parser) {
    Subscript sum = parse_product(parser);
    for (const char *at = parser->at; scan_symbol(parser, "+") || scan_symbol(parser, "-");
         at = parser->at) {
        sum = add_scaled(parser, at, sum, *at == '+' ? 1 : -1, parse_product(parser));
    }
    return sum;
}

static void check_bounds(Parser *parser, const char *at, Subscript *subscript, const Array *array,
                         uint32_t dimension) {
    const Statement *statement = parser->statement;
    for (LoopId loop = 0; loop < statement->loops.count; loop++) {
        int64_t last = statement->loops.items[loop].extent - 1;
        if (bounded(parser, at, subscript->factors[loop] * last) == 0) {
            subscript->factors[loop] = 0;
        }
    }
    Interval values = subscript_values(statement, subscript);
    if (values.least < 0 || values.most >= array->shape[dimension]) {
        parser_fail(parser, at,
                    "the subscript is out of bounds: it reaches %" PRId64
                    ", but dimension %u of '%s' runs from 0 to %" PRId64,
                    values.least < 0 ? values.least : values.most, dimension + 1, array->name,
                    array->shape[dimension] - 1);
    }
}

void parse_subscripts(Parser *parser, Reference *reference, const char *start) {
    const Array *array = &parser->statement->arrays.items[reference->array];
    uint32_t count = 0;
    for (; scan_symbol(parser, "["); count++) {
        const char *at = parser->at;
        Subscript subscript = parse_sum(parser);
        if (*parser->at == ',') {
            parser_fail(parser, parser->at, "give each subscript its own brackets, as in A[i][j]");
        }
        scan_required(parser, "]");
        if (count < array->rank) {
            check_bounds(parser, at, &subscript, array, count);
            reference->subscripts[count] = subscript;
        }
    }
    if (count != array->rank) {
        parser_fail(parser, start, "'%s' has %u dimension%s, but is given %u subscript%s",
                    array->name, array->rank, plural(array->rank), count, plural(count));
    }
}
