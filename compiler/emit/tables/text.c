#include "emit/tables/text.h"

#include <string.h>

#include "base/identifier.h"

/* Two question marks start a trigraph, and a slash beside a star starts or ends a comment. */
static bool needs_octal(unsigned char letter, unsigned char before) {
    return letter < ' ' || letter > '~' || (letter == '?' && before == '?') ||
           (letter == '/' && before == '*') || (letter == '*' && before == '/');
}

void print_c_string(FILE *out, const char *text) {
    putc_unlocked('"', out);
    for (unsigned char before = 0; *text; before = (unsigned char)*text++) {
        unsigned char letter = (unsigned char)*text;
        if (needs_octal(letter, before)) {
            fprintf(out, "\\%03o", letter);
            continue;
        }
        if (letter == '"' || letter == '\\') {
            putc_unlocked('\\', out);
        }
        putc_unlocked(letter, out);
    }
    putc_unlocked('"', out);
}

const char *symbols_claim(Symbols *symbols, const char *wanted) {
    const char *symbol = wanted;
    uint32_t id = symbols->last_suffix.count;
    uint32_t holder = names_add(symbols->region, &symbols->taken, symbol, id);
    for (uint32_t clash = holder; clash != NO_ID;) {
        symbol =
            region_printf(symbols->region, "%s_%u", wanted, ++symbols->last_suffix.items[holder]);
        clash = names_add(symbols->region, &symbols->taken, symbol, id);
    }
    VEC_PUSH(symbols->region, &symbols->last_suffix, 1);
    return symbol;
}

const char *word_from(Region *region, const char *name) {
    return has_identifier_form(name) ? name : identifier_from(region, name);
}

const char *upper_case(Region *region, const char *identifier) {
    char *upper = region_string(region, identifier, strlen(identifier));
    for (char *letter = upper; *letter; letter++) {
        if (*letter >= 'a' && *letter <= 'z') {
            *letter = (char)(*letter - 'a' + 'A');
        }
    }
    return upper;
}
