#include "emit/json.h"

#include <assert.h>
#include <cJSON.h>
#include <math.h>
#include <string.h>

#include "emit/pieces.h"

/* A report can hold a hundred million short pieces, and stdio's cost for each would dominate. */
static void flush(Json *json) {
    fwrite(json->pending, 1, json->pending_size, json->stream);
    json->pending_size = 0;
}

static inline void put_byte(Json *json, char byte) {
    if (json->pending_size == JSON_PENDING_SIZE) {
        flush(json);
    }
    json->pending[json->pending_size++] = byte;
}

/* Pieces are a few bytes long, too short to repay calls of strlen and memcpy. */
static inline void put_text(Json *json, const char *text) {
    size_t size = json->pending_size;
    for (; *text; text++) {
        if (size == JSON_PENDING_SIZE) {
            json->pending_size = size;
            flush(json);
            size = 0;
        }
        json->pending[size++] = *text;
    }
    json->pending_size = size;
}

static void start_line(Json *json) {
    put_byte(json, '\n');
    for (uint32_t level = 0; level < json->depth; level++) {
        put_byte(json, ' ');
    }
}

static void start_value(Json *json, const char *key) {
    if (json->depth == 0) {
        return;
    }
    JsonLevel *level = &json->levels[json->depth - 1];
    if (level->has_members) {
        put_byte(json, ',');
    }
    if (level->layout == JSON_ROWS) {
        start_line(json);
    } else if (level->has_members) {
        put_byte(json, ' ');
    }
    level->has_members = true;
    if (key) {
        put_byte(json, '"');
        put_text(json, key);
        put_text(json, "\": ");
    }
}

static void open_level(Json *json, const char *key, const char *brackets, JsonLayout layout) {
    assert(json->depth < JSON_DEPTH_LIMIT);
    start_value(json, key);
    put_byte(json, brackets[0]);
    json->levels[json->depth++] = (JsonLevel){.layout = layout, .closer = brackets[1]};
}

void json_object(Json *json, const char *key, JsonLayout layout) {
    open_level(json, key, "{}", layout);
}

void json_array(Json *json, const char *key, JsonLayout layout) {
    open_level(json, key, "[]", layout);
}

void json_end(Json *json) {
    assert(json->depth > 0);
    JsonLevel level = json->levels[--json->depth];
    if (level.layout == JSON_ROWS && level.has_members) {
        start_line(json);
    }
    put_byte(json, level.closer);
    if (json->depth == 0) {
        put_byte(json, '\n');
        flush(json);
    }
}

static void put_quoted(Json *json, char *quoted) {
    for (char *angle; json->in_html && (angle = strchr(quoted, '<')); quoted = angle + 1) {
        *angle = '\0';
        put_text(json, quoted);
        put_text(json, "\\u003c");
    }
    put_text(json, quoted);
}

void json_text(Json *json, const char *key, const char *text) {
    start_value(json, key);
    cJSON item = {.type = text ? cJSON_String : cJSON_NULL, .valuestring = (char *)text};
    char short_text[256];
    if (cJSON_PrintPreallocated(&item, short_text, sizeof short_text, false)) {
        put_quoted(json, short_text);
        return;
    }
    char *long_text = cJSON_PrintUnformatted(&item);
    if (!long_text) {
        out_of_memory();
    }
    put_quoted(json, long_text);
    cJSON_free(long_text);
}

void json_uint(Json *json, const char *key, uint64_t number) {
    start_value(json, key);
    put_text(json, DECIMAL(number));
}

void json_int(Json *json, const char *key, int64_t number) {
    start_value(json, key);
    put_text(json, number < 0 ? "-" : "");
    put_text(json, DECIMAL(number < 0 ? 0 - (uint64_t)number : (uint64_t)number));
}

void json_bool(Json *json, const char *key, bool truth) {
    start_value(json, key);
    put_text(json, truth ? "true" : "false");
}

void json_real(Json *json, const char *key, double number) {
    char text[32] = "null";
    if (isfinite(number)) {
        snprintf(text, sizeof text, "%.15g", number);
    }
    start_value(json, key);
    put_text(json, text);
}
