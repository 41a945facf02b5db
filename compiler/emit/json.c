#include "emit/json.h"

#include <assert.h>
#include <cJSON.h>
#include <math.h>
#include <string.h>

#include "base/region.h"

/* A report can hold a hundred million short pieces, and stdio's cost for each would dominate. */
static void flush(Json *json) {
    fwrite(json->pending, 1, json->pending_size, json->stream);
    json->pending_size = 0;
}

static inline void put(Json *json, const char *bytes, size_t size) {
    if (size > JSON_PENDING_SIZE - json->pending_size) {
        flush(json);
    }
    if (size > JSON_PENDING_SIZE) {
        fwrite(bytes, 1, size, json->stream);
        return;
    }
    memcpy(json->pending + json->pending_size, bytes, size);
    json->pending_size += size;
}

static inline void put_text(Json *json, const char *text) {
    put(json, text, strlen(text));
}

static void start_line(Json *json) {
    put_text(json, "\n");
    for (uint32_t level = 0; level < json->depth; level++) {
        put_text(json, " ");
    }
}

static void start_value(Json *json, const char *key) {
    if (json->depth == 0) {
        return;
    }
    JsonLevel *level = &json->levels[json->depth - 1];
    if (level->layout == JSON_ROWS) {
        put(json, ",", level->has_members);
        start_line(json);
    } else if (level->has_members) {
        put_text(json, ", ");
    }
    level->has_members = true;
    if (key) {
        put_text(json, "\"");
        put_text(json, key);
        put_text(json, "\": ");
    }
}

static void open_level(Json *json, const char *key, const char *brackets, JsonLayout layout) {
    assert(json->depth < JSON_DEPTH_LIMIT);
    start_value(json, key);
    put(json, brackets, 1);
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
    put(json, &level.closer, 1);
    if (json->depth == 0) {
        put_text(json, "\n");
        flush(json);
    }
}

static void put_quoted(Json *json, const char *quoted) {
    for (const char *angle; json->in_html && (angle = strchr(quoted, '<')); quoted = angle + 1) {
        put(json, quoted, (size_t)(angle - quoted));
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

static void put_digits(Json *json, uint64_t number) {
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    put(json, digits + first, sizeof digits - first);
}

void json_uint(Json *json, const char *key, uint64_t number) {
    start_value(json, key);
    put_digits(json, number);
}

void json_int(Json *json, const char *key, int64_t number) {
    start_value(json, key);
    put(json, "-", number < 0);
    put_digits(json, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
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
