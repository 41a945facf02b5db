#include "base/number.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/arith.h"

static const char *past_spaces(const char *text) {
    return *text == ' ' ? text + strspn(text, " ") : text;
}

static NumberStatus apply_unit(const char *unit, uint64_t *number) {
    static const char PREFIXES[] = "kmgt";
    if (*unit == '\0' || strcasecmp(unit, "B") == 0) {
        return NUMBER_OK;
    }
    const char *prefix = strchr(PREFIXES, tolower((unsigned char)*unit));
    if (prefix && strcasecmp(unit + 1, "iB") == 0) {
        uint64_t scale = UINT64_C(1) << (10 * (prefix - PREFIXES + 1));
        return checked_mul(*number, scale, number) ? NUMBER_OK : NUMBER_TOO_LARGE;
    }
    bool ambiguous = prefix && (unit[1] == '\0' || strcasecmp(unit + 1, "B") == 0);
    return ambiguous ? NUMBER_AMBIGUOUS_UNIT : NUMBER_MALFORMED;
}

NumberStatus number_parse(const char *text, uint64_t *number) {
    text = past_spaces(text);
    if (!isdigit((unsigned char)*text)) {
        return NUMBER_MALFORMED;
    }
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, text[0] == '0' && (text[1] == 'x' || text[1] == 'X') ? 16 : 10);
    return errno == ERANGE ? NUMBER_TOO_LARGE : apply_unit(past_spaces(end), number);
}
