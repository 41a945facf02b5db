#include "emit/json.h"

#include <math.h>
#include <string.h>

#include "base/outputs.h"
#include "unit/unit.h"

static const char *text_of(Outputs *outputs) {
    outputs_close(outputs);
    return region_string(unit_region(), outputs->files.items[0]->text,
                         outputs->files.items[0]->size);
}

TEST(json, lays_out_rows_and_exact_numbers) {
    Outputs outputs = {.region = unit_region()};
    Json json = {.stream = outputs_add(&outputs, "-")};
    json_object(&json, NULL, JSON_ROWS);
    json_array(&json, "none", JSON_ROWS);
    json_end(&json);
    json_array(&json, "row", JSON_INLINE);
    json_uint(&json, NULL, UINT64_MAX);
    json_int(&json, NULL, INT64_MIN);
    json_real(&json, NULL, 0.1);
    json_real(&json, NULL, INFINITY);
    json_text(&json, NULL, NULL);
    json_end(&json);
    json_end(&json);
    CHECK(strcmp(text_of(&outputs), "{\n \"none\": [],\n \"row\": [18446744073709551615, "
                                    "-9223372036854775808, 0.1, null, null]\n}\n") == 0);
}

TEST(json, keeps_long_text_from_ending_a_script) {
    size_t length = 3 * (size_t)JSON_PENDING_SIZE;
    char *name = memset(NEW_ARRAY(unit_region(), char, length + 1), 'x', length);
    Outputs outputs = {.region = unit_region()};
    Json json = {.stream = outputs_add(&outputs, "-"), .in_html = true};
    json_array(&json, NULL, JSON_INLINE);
    json_text(&json, NULL, region_printf(unit_region(), "</\"%s", name));
    json_end(&json);
    CHECK(strcmp(text_of(&outputs), region_printf(unit_region(), "[\"\\u003c/\\\"%s\"]\n", name)) ==
          0);
}
