#include "emit/pieces.h"

#include <string.h>

void print_pieces(FILE *out, const char *const *pieces) {
    for (; *pieces; pieces++) {
        fputs_unlocked(*pieces, out);
    }
}

const char *join_pieces(Region *region, const char *const *pieces) {
    size_t length = 0;
    for (const char *const *piece = pieces; *piece; piece++) {
        length += strlen(*piece);
    }
    char *text = NEW_ARRAY(region, char, length + 1);
    for (char *end = text; *pieces; pieces++) {
        end = stpcpy(end, *pieces);
    }
    return text;
}
