/* Runs the tests whose names start with the argument, or all. `--list` prints their names. */
#include <CUnit/Basic.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/vec.h"
#include "unit/unit.h"

typedef struct {
    const char *name;
    void (*body)(void);
} UnitTest;

static Region *registry;
static VEC(UnitTest) tests;
static Region *test_region;

void unit_register(const char *name, void (*body)(void)) {
    if (!registry) {
        registry = region_new();
    }
    VEC_PUSH(registry, &tests, (UnitTest){name, body});
}

Region *unit_region(void) {
    return test_region;
}

void unit_check_equal(uint64_t actual, uint64_t expected, const char *text, const char *file,
                      unsigned line) {
    if (actual != expected) {
        text =
            region_printf(test_region, "%s is %" PRIu64 ", not %" PRIu64, text, actual, expected);
    }
    CU_assertImplementation(actual == expected, line, text, file, "", CU_FALSE);
}

static void set_up(void) {
    test_region = region_new();
}

static void tear_down(void) {
    region_free(test_region);
}

int main(int argc, char **argv) {
    const char *prefix = argc > 1 ? argv[1] : "";
    if (strcmp(prefix, "--list") == 0) {
        for (uint32_t i = 0; i < tests.count; i++) {
            puts(tests.items[i].name);
        }
        return 0;
    }
    if (CU_initialize_registry() != CUE_SUCCESS) {
        return 1;
    }
    CU_pSuite suite = CU_add_suite_with_setup_and_teardown("schedc", NULL, NULL, set_up, tear_down);
    for (uint32_t i = 0; i < tests.count; i++) {
        if (strncmp(tests.items[i].name, prefix, strlen(prefix)) == 0) {
            CU_add_test(suite, tests.items[i].name, tests.items[i].body);
        }
    }
    CU_basic_run_tests();
    bool passed = CU_get_number_of_asserts() > 0 && CU_get_number_of_failure_records() == 0;
    CU_cleanup_registry();
    return passed ? 0 : 1;
}
