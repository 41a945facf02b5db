#include <string.h>

#include "base/arith.h"
#include "base/bisect.h"
#include "base/heights.h"
#include "base/identifier.h"
#include "base/names.h"
#include "base/number.h"
#include "base/outputs.h"
#include "base/random.h"
#include "base/sort.h"
#include "base/text.h"
#include "unit/unit.h"

TEST(base, sort_is_stable_and_agrees_with_the_heap) {
    Random random = {1};
    for (uint32_t count = 0; count < 3000; count = 2 * count + 1) {
        Keyed *items = NEW_ARRAY(unit_region(), Keyed, count);
        Heap heap = {0};
        for (uint32_t id = 0; id < count; id++) {
            items[id] = (Keyed){mix_bits(random_below(&random, 50)), id};
            heap_push(unit_region(), &heap, items[id].key, id);
        }
        sort_keyed(items, count);
        for (uint32_t i = 0; i < count; i++) {
            CHECK_EQUAL(items[i].id, heap_pop(&heap).id);
            CHECK(i == 0 || items[i - 1].key <= items[i].key);
        }
    }
}

TEST(base, names_are_found_and_slips_corrected) {
    NameTable table = {0};
    for (uint32_t id = 0; id < 1000; id++) {
        const char *name = region_printf(unit_region(), "tensor_%u", id);
        CHECK_EQUAL(names_add(unit_region(), &table, name, id), NO_ID);
    }
    CHECK_EQUAL(names_add(unit_region(), &table, "tensor_7", 5000), 7);
    CHECK_EQUAL(names_find(&table, "tensor_999"), 999);
    CHECK_EQUAL(names_find(&table, "tensor"), NO_ID);
    CHECK(strcmp(names_nearest(&table, "Tesnor_512"), "tensor_512") == 0);
    CHECK(names_nearest(&table, "weights") == NULL);
}

TEST(base, numbers_take_hex_and_binary_units) {
    uint64_t number = 0;
    CHECK(number_parse("0x4000", &number) == NUMBER_OK && number == 16384);
    CHECK(number_parse("64 kib", &number) == NUMBER_OK && number == 65536);
    CHECK_EQUAL(number_parse("64KB", &number), NUMBER_AMBIGUOUS_UNIT);
    CHECK_EQUAL(number_parse("-1", &number), NUMBER_MALFORMED);
    CHECK_EQUAL(number_parse("18446744073709551616", &number), NUMBER_TOO_LARGE);
    CHECK_EQUAL(number_parse("17179869184GiB", &number), NUMBER_TOO_LARGE);
}

TEST(identifier, any_name_becomes_one) {
    static const char *const CASES[][2] = {
        {"sid_1", "sid_1"},
        {"conv/BiasAdd:0", "conv_BiasAdd_0"},
        {"卷1", "e58db71"},
        {"3x3", "n3x3"},
        {"", "n"},
        {"class", "class_"},
        {"UINT8_MAX", "UINT8_MAX_"},
        {"SPEED_MAX", "SPEED_MAX"},
        {"__asm__", "n__asm__"},
        {"*/", "n__"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        CHECK(strcmp(identifier_from(unit_region(), CASES[i][0]), CASES[i][1]) == 0);
    }
}

TEST(base, bisect_finds_the_first_of_equal_keys) {
    static const uint64_t KEYS[] = {2, 4, 4, 9};
    static const Keyed ITEMS[] = {{2, 0}, {4, 0}, {4, 0}, {9, 0}};
    static const uint32_t FIRSTS[] = {0, 0, 0, 1, 1, 3, 3, 3, 3, 3, 4};
    for (uint64_t key = 0; key < COUNT_OF(FIRSTS); key++) {
        CHECK_EQUAL(bisect(KEYS, 0, 4, key), FIRSTS[key]);
        CHECK_EQUAL(bisect_keyed(ITEMS, 0, 4, key), FIRSTS[key]);
    }
    CHECK_EQUAL(bisect_keyed(NULL, 0, 0, 1), 0);
}

TEST(base, only_the_last_dot_of_a_file_name_starts_its_extension) {
    static const char *const CASES[][3] = {
        {"out/net.v2.json", "net.v2", "out/net.v2.h"},
        {"out.d/net", "net", "out.d/net.h"},
        {"out/.json", ".json", "out/.h"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        CHECK(strcmp(path_stem(unit_region(), CASES[i][0]), CASES[i][1]) == 0);
        CHECK(strcmp(path_with_ending(unit_region(), CASES[i][0], ".h"), CASES[i][2]) == 0);
    }
}

TEST(base, two_outputs_cannot_share_standard_output) {
    static const char *const PATHS[] = {"/dev/null", "-"};
    for (uint32_t refusals = 0; refusals < COUNT_OF(PATHS); refusals++) {
        Outputs outputs = {.region = unit_region()};
        Diag diag = {0};
        outputs_add(&outputs, PATHS[refusals]);
        outputs_add(&outputs, PATHS[refusals]);
        CHECK_EQUAL(outputs_write(&outputs, &diag), refusals == 0);
        CHECK_EQUAL(diag.error_count, refusals);
    }
}

TEST(base, heights_agree_with_an_array) {
    enum { COUNT = 37, ROUNDS = 200 };
    Random random = {1};
    Bytes plain[COUNT] = {5, 0, 9};
    Heights heights = heights_new(unit_region(), plain, COUNT);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        uint32_t lower = random_below(&random, COUNT);
        uint32_t upper = lower + random_below(&random, COUNT - lower + 1);
        uint32_t amount = random_below(&random, 20);
        Bytes highest = 0;
        for (uint32_t place = lower; place < upper; place++) {
            highest = max_u64(highest, plain[place]);
            plain[place] += amount;
        }
        CHECK_EQUAL(heights_highest(&heights, lower, upper), highest);
        heights_raise(&heights, lower, upper, amount);
    }
}
