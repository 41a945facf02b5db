/* A streaming JSON writer. Integers are exact, and a list of rows puts each on a line of its own,
 * so that documents diff well.
 *
 * Each value takes a `key`: a plain ASCII word inside an object, NULL anywhere else. The text
 * reaches the stream, with a final newline, when the outermost container ends. */
#ifndef SCHEDC_EMIT_JSON_H
#define SCHEDC_EMIT_JSON_H

#include <stdio.h>

#include "base/types.h"

enum { JSON_DEPTH_LIMIT = 16, JSON_PENDING_SIZE = 8192 };

typedef enum {
    JSON_INLINE, /* all members on one line */
    JSON_ROWS,   /* one member a line */
} JsonLayout;

typedef struct {
    JsonLayout layout;
    char closer;
    bool has_members;
} JsonLevel;

/* Start with `Json json = {.stream = stream}`. */
typedef struct {
    FILE *stream;
    bool in_html; /* writes `<` as \u003c, so that no text can end a script element */

    uint32_t depth;
    JsonLevel levels[JSON_DEPTH_LIMIT];
    size_t pending_size;
    char pending[JSON_PENDING_SIZE];
} Json;

void json_object(Json *json, const char *key, JsonLayout layout);
void json_array(Json *json, const char *key, JsonLayout layout);

/* Ends the innermost object or array. */
void json_end(Json *json);

/* A NULL text is written as null. */
void json_text(Json *json, const char *key, const char *text);
void json_uint(Json *json, const char *key, uint64_t number);
void json_int(Json *json, const char *key, int64_t number);
void json_bool(Json *json, const char *key, bool truth);

/* To 15 significant digits; null when the number is not finite. */
void json_real(Json *json, const char *key, double number);

#endif
