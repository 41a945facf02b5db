/* What cJSON does not tell: where a token ends, and why a file was refused. */
#ifndef SCHEDC_READ_TREE_JSON_TOKENS_H
#define SCHEDC_READ_TREE_JSON_TOKENS_H

#include "read/tree/formats.h"

/* cJSON takes every control character for a space. */
static inline const char *json_skip_blanks(const char *at) {
    while (*at != '\0' && (unsigned char)*at <= ' ') {
        at++;
    }
    return at;
}

/* Moves `*at` from an opening quote to past the closing one, and returns NULL. Otherwise leaves it
 * at the fault and returns a message. cJSON would cut such a string short without a word. */
const char *json_skip_string(const char **at);

/* The end of a number, `true`, `false`, `null` or any other bare word. */
const char *json_skip_word(const char *at);

/* Reports the first mistake, given that parsing stopped at about `stop`. */
void json_report_mistake(const TreeInput *input, const char *stop);

#endif
