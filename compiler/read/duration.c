#include "read/duration.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/arith.h"
#include "model/graph.h"

enum { EXPONENT_LIMIT = 1000 };

typedef struct {
    const char *name;
    int exponent;
} Scale;

/* Both the micro sign and the Greek letter mu are typed. */
static const Scale TIME_UNITS[] = {{"s", 0},          {"ms", -3}, {"us", -6}, {"\xc2\xb5s", -6},
                                   {"\xce\xbcs", -6}, {"ns", -9}, {"ps", -12}};
static const Scale FREQUENCY_UNITS[] = {{"Hz", 0}, {"kHz", 3}, {"MHz", 6}, {"GHz", 9}};

/* `digits` times ten to the `exponent`. */
typedef struct {
    uint64_t digits;
    long exponent;
} Decimal;

/* Returns where the digits end, or NULL when there are none or too many. Trailing zeros go into
 * the exponent. */
static const char *parse_digits(const char *text, Decimal *decimal) {
    bool has_point = false, has_digits = false;
    long zeros = 0;
    for (; isdigit((unsigned char)*text) || (*text == '.' && !has_point); text++) {
        decimal->exponent -= has_point;
        has_point |= *text == '.';
        has_digits |= *text != '.';
        zeros += *text != '.';
        for (; *text != '.' && *text != '0' && zeros > 0; zeros--) {
            decimal->digits = saturating_mul(decimal->digits, 10);
        }
        decimal->digits =
            saturating_add(decimal->digits, *text == '.' ? 0 : (uint64_t)(*text - '0'));
    }
    decimal->exponent += zeros;
    return has_digits && decimal->digits < UINT64_MAX ? text : NULL;
}

/* False unless the text is a decimal number and then one of the units, in any case. */
static bool parse_quantity(const char *text, const Scale *units, size_t unit_count,
                           Decimal *decimal) {
    *decimal = (Decimal){0};
    text = parse_digits(text + strspn(text, " "), decimal);
    if (text && (*text == 'e' || *text == 'E')) {
        char *end = NULL;
        long exponent = strtol(text + 1, &end, 10);
        bool is_sound = end > text + 1 && exponent > -EXPONENT_LIMIT && exponent < EXPONENT_LIMIT;
        decimal->exponent += is_sound ? exponent : 0;
        text = is_sound ? end : NULL;
    }
    for (size_t i = 0; text && i < unit_count; i++) {
        if (strcasecmp(text + strspn(text, " "), units[i].name) == 0) {
            decimal->exponent += units[i].exponent;
            return true;
        }
    }
    return false;
}

static bool divide_either(uint64_t *left, uint64_t *right, uint64_t prime) {
    uint64_t *multiple = *left % prime == 0 ? left : right;
    bool divides = *multiple % prime == 0;
    *multiple /= prime;
    return divides;
}

/* False when the product is no whole number. One that is too large saturates. */
static bool multiply_exactly(Decimal decimal, uint64_t factor, uint64_t *product) {
    for (; decimal.exponent < 0; decimal.exponent++) {
        if (!divide_either(&decimal.digits, &factor, 2) ||
            !divide_either(&decimal.digits, &factor, 5)) {
            return false;
        }
    }
    *product = saturating_mul(decimal.digits, factor);
    for (; decimal.exponent > 0; decimal.exponent--) {
        *product = saturating_mul(*product, 10);
    }
    return true;
}

/* Anything else is left to field_integer, which also takes sizes such as `4KiB`. */
static bool is_text_with_unit(const Node *node) {
    return node && node->kind == NODE_TEXT && strncasecmp(node->text, "0x", 2) != 0 &&
           node->text[strspn(node->text, "0123456789 +-")] != '\0';
}

bool field_cycles(Diag *diag, const Node *node, uint64_t clock_hz, Cycles *cycles) {
    if (!is_text_with_unit(node)) {
        return field_integer(diag, node, 0, TOTAL_LIMIT, cycles);
    }
    Decimal seconds;
    Cycles product = 0;
    if (!parse_quantity(node->text, TIME_UNITS, COUNT_OF(TIME_UNITS), &seconds)) {
        report_wrong_value(diag, node, "whole cycles, or a time in s, ms, us, ns or ps");
    } else if (clock_hz == 0) {
        diag_error(diag, node_position(node),
                   "'%s' needs the timeline's 'clock_hz' to be turned into cycles", node->text);
    } else if (!multiply_exactly(seconds, clock_hz, &product)) {
        diag_error(diag, node_position(node),
                   "'%s' is not a whole number of cycles at %" PRIu64 " Hz", node->text, clock_hz);
    } else if (product > TOTAL_LIMIT) {
        report_wrong_value(diag, node, "at most 2^62 cycles");
    } else {
        *cycles = product;
        return true;
    }
    return false;
}

bool field_frequency(Diag *diag, const Node *node, uint64_t *hertz) {
    if (!is_text_with_unit(node)) {
        return field_integer(diag, node, 1, TOTAL_LIMIT, hertz);
    }
    Decimal frequency;
    uint64_t product = 0;
    if (!parse_quantity(node->text, FREQUENCY_UNITS, COUNT_OF(FREQUENCY_UNITS), &frequency) ||
        !multiply_exactly(frequency, 1, &product) || product == 0 || product > TOTAL_LIMIT) {
        report_wrong_value(diag, node, "whole hertz, such as 250000000 or 250MHz");
        return false;
    }
    *hertz = product;
    return true;
}
