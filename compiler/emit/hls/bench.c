/* The test bench: runs the array and the plain loops on the same pseudo-random data. */
#include <inttypes.h>

#include "emit/hls/parts.h"

static const Array *array_at(const Code *code, uint32_t array) {
    return &code->nest->statement.arrays.items[array];
}

/* Reals are small multiples of a quarter, so that most sums are exact in any order. */
static void print_array(Code *code, const Array *array) {
    const char *type = SCALAR_NAMES[array->type];
    code_line(code, "%s *const data_%s = new %s[%" PRIu64 "];", type, array->name, type,
              array->elements);
    open_counted_loop(code, "index", array->elements);
    code_line(code, "seed = seed * 6364136223846793005U + 1442695040888963407U;");
    code_line(code,
              scalar_is_real(array->type) ? "data_%s[index] = (%s)(1 + (seed >> 61)) / 4;"
                                          : "data_%s[index] = (%s)(seed ^ (seed >> 32));",
              array->name, type);
    code_close(code);
}

/* The written array is read from its copy, `want_`, which the plain loops update. */
static const char *element_of(Code *code, uint32_t index) {
    const Statement *statement = &code->nest->statement;
    const Array *array = statement_array(statement, index);
    Subscript element = reference_element(statement, index);
    const char *sum = "";
    for (LoopId loop = 0; loop < statement->loops.count; loop++) {
        sum = code_add(code, sum, element.factors[loop],
                       code_join(code, "at", "_", loop_name(code, loop)));
    }
    return region_printf(code->region, "%s_%s[%s]",
                         array == statement_array(statement, WRITTEN_REFERENCE) ? "want" : "data",
                         array->name, code_add(code, sum, element.offset, NULL));
}

static void print_plain_nest(Code *code, const Array *written) {
    const Statement *statement = &code->nest->statement;
    const char *type = SCALAR_NAMES[written->type];
    code_line(code, "%s *const want_%s = new %s[%" PRIu64 "];", type, written->name, type,
              written->elements);
    open_counted_loop(code, "index", written->elements);
    code_line(code, "want_%s[index] = data_%s[index];", written->name, written->name);
    code_close(code);
    for (LoopId loop = 0; loop < statement->loops.count; loop++) {
        open_counted_loop(code, code_join(code, "at", "_", loop_name(code, loop)),
                          (uint64_t)statement->loops.items[loop].extent);
    }
    const char *elements[NEST_REFERENCE_LIMIT] = {""};
    for (uint32_t reference = 0; reference < statement->references.count; reference++) {
        elements[reference] = element_of(code, reference);
    }
    code_line(code, "%s = %s;", elements[WRITTEN_REFERENCE], step_call(code, "step", elements));
    code_close_to(code, 1);
}

static void print_comparison(Code *code, const Array *written) {
    const char *name = written->name;
    code_line(code, "long wrong = 0;");
    open_counted_loop(code, "index", written->elements);
    if (scalar_is_real(written->type)) {
        code_line(code, "const double got = data_%s[index], want = want_%s[index];", name, name);
        code_line(code, "wrong += isfinite(want) && !(fabs(got - want) <= %s * (1 + fabs(want)));",
                  written->type == SCALAR_FLOAT ? "1e-4" : "1e-10");
    } else {
        code_line(code, "wrong += data_%s[index] != want_%s[index];", name, name);
    }
    code_close(code);
}

static void print_verdict(Code *code, const char *kernel, const Array *written) {
    for (uint32_t group = 0; group < code->nest->groups.count; group++) {
        code_line(code, "printf(\"%s: %s %%llu elements of %s\\n\", moved_%s);", kernel,
                  code_group(code, group)->outward ? "wrote" : "read",
                  nest_array(code->nest, group)->name, code_group(code, group)->name);
    }
    code_line(
        code,
        "printf(\"%s: %%s, %%ld of %" PRIu64
        " elements differ from the plain loops\\n\", wrong ? \"FAILED\" : \"passed\", wrong);",
        kernel, written->elements);
}

void print_test_bench(Code *code, const char *kernel) {
    const Nest *nest = code->nest;
    const Array *written = nest_array(nest, nest_results(nest));
    code_open(code, "int test_bench()");
    code_line(code, "uint64_t seed = 1;");
    for (uint32_t array = 0; array < nest->statement.arrays.count; array++) {
        print_array(code, array_at(code, array));
    }
    print_plain_nest(code, written);
    const char *arguments = "";
    for (uint32_t group = 0; group < nest->groups.count; group++) {
        arguments = code_join(code, arguments, ", ",
                              code_join(code, "data", "_", nest_array(nest, group)->name));
    }
    code_line(code, "%s(%s);", kernel, arguments);
    print_comparison(code, written);
    print_verdict(code, kernel, written);
    for (uint32_t array = 0; array < nest->statement.arrays.count; array++) {
        code_line(code, "delete[] data_%s;", array_at(code, array)->name);
    }
    code_line(code, "delete[] want_%s;", written->name);
    code_line(code, "return wrong != 0;");
    code_close(code);
}
