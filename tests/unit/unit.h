/* CUnit tests that register themselves: `TEST(suite, name) { ... }` in any file of this folder. */
#ifndef SCHEDC_TESTS_UNIT_H
#define SCHEDC_TESTS_UNIT_H

#include <CUnit/CUnit.h>

#include "base/region.h"

void unit_register(const char *name, void (*body)(void));
void unit_check_equal(uint64_t actual, uint64_t expected, const char *text, const char *file,
                      unsigned line);

/* Freed when the test ends. */
Region *unit_region(void);

#define TEST(suite, name)                                                                          \
    static void test_##suite##_##name(void);                                                       \
    __attribute__((constructor)) static void register_##suite##_##name(void) {                     \
        unit_register(#suite "." #name, test_##suite##_##name);                                    \
    }                                                                                              \
    static void test_##suite##_##name(void)

/* CU_ASSERT narrows its argument to int, and CU_ASSERT_EQUAL does not print the values. */
#define CHECK(condition)                                                                           \
    CU_assertImplementation((condition) ? CU_TRUE : CU_FALSE, __LINE__, #condition, __FILE__, "",  \
                            CU_FALSE)
#define CHECK_EQUAL(actual, expected)                                                              \
    unit_check_equal((uint64_t)(actual), (uint64_t)(expected), #actual, __FILE__, __LINE__)

#endif
