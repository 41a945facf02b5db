"""The generated C: what it compiles under, what it passes to kernels, and what programs can ask."""

from pathlib import Path

import pytest

from support.examples import MODES
from support.planning import changed_lines
from support.programs import buffer, build_main, generate, op, run_main
from support.shapes import skips
from support.tools import ROOT, STRICT, refusal, run

ODD_NAMES = [
    "</script>", 'a"b\\', "*/", "/*", "??/", "卷积1", "int", "class", "errno", "a.b", "a/b", "a_b",
    "a_b_2", "%s$@", "1", "x\ny", "EOF", "SIZE_MAX", "__asm__", "SCHEDC_END", "ODD_LAYOUT",
    "odd_io", "_", "RuntimeState",
]
COUNTER = {
    "name": "counter",
    "buffers": [
        buffer("step", 4, "input", align=4), buffer("bias", 4, "const"), buffer("sum", 4, "output"),
        buffer("total", 4, "state"),
    ],
    "ops": [op("add", ["step", "total"], ["total", "sum"])],
}
ADD = "int32_t add(const int *step, int *total, int *sum) { *sum = *total += *step; return 0; }\n"


def compile_only(*words, cc="gcc", **options):
    return run(cc, *STRICT, f"-I{ROOT / 'runtime'}", "-I.", "-fsyntax-only", *words, **options)


def odd_graph():
    buffers = [buffer(name, 4, "inout") for name in ODD_NAMES]
    buffers += [buffer(f"{name} ", 4, "state") for name in ODD_NAMES]
    ops = [
        op(name, [name], [name, f"{name} "], fn="touch", unit=name, priority=index % 3)
        for index, name in enumerate(ODD_NAMES)
    ]
    ops += [op(name) for name in ("exp", "printf", "memcpy", "odd_op_int", "state", "op")]
    ops.append(op("later", **{"async": True, "parts": 2, "scratch": 8}))
    units = [{"name": name} for name in ODD_NAMES]
    return {"name": "odd", "buffers": buffers, "ops": ops, "units": units,
            "pools": [{"name": "*/", "section": ".bss.fast"}, {"name": "*?"}]}


@pytest.mark.external
@pytest.mark.parametrize("mode", MODES)
def test_any_names_compile_cleanly_as_c_and_the_header_as_cpp(mode):
    source = generate(odd_graph(), "--mode", mode)
    extras = ["-DSCHEDC_CHECK", "-DSCHEDC_TRACE", "-DODD_EXTERNAL_POOLS"]
    for cc in ("gcc", "clang"):
        compile_only("-std=c99", "-Wcast-qual", "-Wundef", "-Wmissing-prototypes", source, cc=cc)
        compile_only("-std=gnu11", "-include", "limits.h", *extras, source, cc=cc)
        compile_only("-std=c++11", "-include", "stdio.h", "-xc++", "odd.gen.h", cc=cc)


def test_names_reach_the_program_unchanged():
    source = generate({"name": "odd", "ops": [op(name, fn="nothing") for name in ODD_NAMES]})
    printed = run_main("""
        int32_t nothing(void) { return 0; }
        int main(void) {
            for (uint32_t i = 0; i < odd_schedule.step_count; i++)
                printf("%s|", odd_schedule.ops[i].name);
            return odd_run(NULL, NULL);
        }""", source).stdout
    assert sorted(printed.split("|")[:-1]) == sorted(ODD_NAMES)


def test_a_name_that_is_an_identifier_keeps_its_field():
    generate({"name": "g", "buffers": [buffer(n, 4, "input") for n in ("a.b", "a_b")], "ops": []})
    header = Path("g.gen.h").read_text()
    assert '*a_b; /* input "a_b"' in header and '*a_b_2; /* input "a.b"' in header


def test_every_kind_of_argument():
    Path("kernels.h").write_text("""
        #include <stddef.h>
        typedef struct { void *scratch; size_t size; } Context;
        void scale(const Context *context, float *data, float by, uint8_t small, long long large);
        int32_t piece(float *data, char *scratch, int part, int parts);
        int32_t pinned(char *base, const float *second);
    """)
    context = {"c": "&(Context){$scratch, 256}"}
    source = generate({
        "name": "g", "includes": ["<stdint.h>", "kernels.h"],
        "buffers": [buffer("data", 16, "inout")],
        "ops": [
            op("a", ["data"], ["data"], fn="scale", returns="void", scratch=256,
               args=[context, "data", 0.5, 200, "-9223372036854775807"]),
            op("b", ["data"], ["data"], fn="scale", returns="void", scratch=256,
               args=[context, "data", 1e-1, 7, 2**40]),
            op("piece", ["data"], ["data"], parts=4, scratch=20),
            op("pinned", ["data"],
               scratch=[{"offset": 4096, "size": 16}, {"offset": 4160, "size": 16}],
               args=["$scratch", {"c": "(const float *)${data} + 1"}]),
        ],
    }, "--replan")
    printed = run_main("""
        #include "kernels.h"
        static char *scratches[4];
        void scale(const Context *context, float *data, float by, uint8_t small, long long large) {
            memset(context->scratch, 1, context->size);
            data[0] *= by;
            printf("%g %d %lld\\n", (double)by, small, large);
        }
        int32_t piece(float *data, char *scratch, int part, int parts) {
            scratches[part] = scratch;
            data[part] += (float)(10 * parts + part);
            return 0;
        }
        int32_t pinned(char *base, const float *second) {
            uintptr_t offset = (uintptr_t)base + 4096 - (uintptr_t)g_address(NULL, g_pool_arena, 0);
            return offset + 80 > G_ARENA_SIZE || *second != 41;
        }
        int main(void) {
            float data[4] = {20};
            EXPECT(g_run(NULL, &(g_io){data}) == 0 && data[0] == 41 && data[3] == 43);
            EXPECT(scratches[1] - scratches[0] == 32 && scratches[3] - scratches[0] == 96);
        }""", source).stdout
    assert printed == "0.5 200 -9223372036854775807\n0.1 7 1099511627776\n"


def test_a_generated_prototype_takes_what_all_its_calls_pass():
    source = generate({
        "name": "g", "buffers": [buffer("x", 4, "inout")],
        "ops": [op("a", ["x"], fn="f", args=["x", 1, -2147483648]),
                op("b", ["x"], ["x"], fn="f", args=["x", 1.5, 2])],
    })
    assert "int32_t f(void *, double, int32_t);" in source.read_text()
    compile_only(source)


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_a_generated_prototype_takes_the_type_of_an_expression(cc):
    word = {"c": "(int[]){1, 7}"}
    source = generate({
        "name": "g", "buffers": [buffer("y", 8, "inout")],
        "ops": [
            op("a", ["y"], ["y"], fn="f", args=[{"c": "(char *)${y} + 4"}, {"c": "2 * 3"}, word]),
            op("b", ["y"], ["y"], fn="f", args=["y", {"c": "1 / 4.0"}, word]),
        ],
    })
    compile_only(source, cc=cc)
    printed = run_main("""
        int32_t f(char *at, double by, int *two) { return printf("%s %g %d|", at, by, two[1]) < 0; }
        int main(void) { return g_run(NULL, &(g_io){(char[]){"abcdefg"}}); }""", source).stdout
    assert printed == "efg 6 7|abcdefg 0.25 7|"


@pytest.mark.parametrize("ops, message", [
    ([op("a", fn="f", args=[1]), op("b", fn="f")], "'f' is called with different arguments"),
    ([op("a", args=[2**31])], "int32_t"),
    ([op(f"a{i}", fn="f", args=[{"c": str(i)}]) for i in range(65)], "'includes'"),
    ([op("a", fn="g_run")], "cannot be named 'g_run'"),
    ([op("a", fn="schedc_run")], "cannot be named 'schedc_run'"),
])
def test_a_call_that_c_cannot_make_is_refused(ops, message):
    assert message in refusal({"name": "g", "ops": ops}, "-o", "sched.c")
    assert not Path("sched.c").exists()


@pytest.mark.parametrize("more", [{}, {"includes": ["kernels.h"]}])
def test_thousands_of_kernels_share_functions(more):
    count = 1100
    ops = [op(f"k{i}", args=[i] * (i % 2)) for i in range(count)]
    ops[1]["args"] = [{"c": "1"}]
    declared = (f"int32_t k{i}({'int32_t' if i % 2 else 'void'});" for i in range(count))
    Path("kernels.h").write_text("".join(declared))
    source = generate({"name": "g", "ops": ops, **more})
    assert source.read_text().count("SCHEDC_CALL(") < 20
    kernels = "".join(
        f"int32_t k{i}(int32_t n) {{ return seen[n]++; }}" if i % 2
        else f"int32_t k{i}(void) {{ return seen[{i}]++; }}"
        for i in range(count)
    )
    run_main(f"""static char seen[{count}]; {kernels}
        int main(void) {{ return g_run(NULL, NULL) || memchr(seen, 0, sizeof seen); }}""", source)


def test_a_mismatched_header_or_runtime_stops_the_build():
    source = generate(COUNTER)
    header = Path("counter.gen.h").read_text()
    generate(COUNTER | {"buffers": [*COUNTER["buffers"], buffer("more", 4, "input")]})
    Path("counter.gen.h").write_text(header)
    assert "not generated together" in compile_only(source, status=1).stderr
    generate(COUNTER)
    Path("counter.gen.h").write_text(header.replace("SCHEDC_FORMAT != 2", "SCHEDC_FORMAT != 1"))
    assert "another version" in compile_only(source, status=1).stderr


def test_a_pool_too_large_for_the_target_stops_the_build():
    source = generate({"name": "g", "buffers": [buffer("x", "5GiB")], "ops": [op("f", [], ["x"])]})
    compile_only(source)
    errors = compile_only("-m32", "-ffreestanding", source, status=1).stderr
    assert "too large for this target" in errors


@pytest.mark.parametrize("mode", MODES)
def test_renaming_an_op_changes_only_lines_that_name_it(mode):
    graph = skips(60)
    old = generate(graph, "--mode", mode, "--effort", "fast").read_text()
    header = Path("shape.gen.h").read_text()
    graph["ops"][30]["name"] = "renamed"
    new = generate(graph, "--mode", mode, "--effort", "fast").read_text()
    assert "op30" in old and new == old.replace("op30", "renamed")
    assert Path("shape.gen.h").read_text() == header


@pytest.mark.parametrize("mode", MODES)
def test_adding_an_op_changes_few_lines(mode):
    ops = [op(f"op{i}", [f"t{i - 1}"] * (i > 0), [f"t{i}"], fn=f"k{min(i, 1)}") for i in range(250)]
    graph = {"name": "g", "workers": 1, "ops": ops,
             "buffers": [buffer(f"t{i}", 16, offset=16 * i) for i in range(251)]}
    old = generate(graph, "--mode", mode).read_text()
    ops.insert(100, op("new", ["t99"], ["t250"], fn="k1"))
    ops[101]["reads"] = ["t250"]
    assert changed_lines(old, generate(graph, "--mode", mode).read_text()) <= 20


def test_bad_caller_buffers_are_refused_by_name():
    run_main(ADD + """
        static void refuses(counter_io io, int32_t code, const char *name) {
            EXPECT(counter_run(NULL, &io) == code && counter_run(NULL, &io) == code);
            EXPECT(strcmp(counter_failure(NULL)->buffer, name) == 0);
        }
        int main(void) {
            int x[3] = {1};
            char *bytes = (char *)x;
            EXPECT(counter_run(NULL, &(counter_io){x, x, x + 1}) == 0);
            EXPECT(counter_run(NULL, NULL) == SCHEDC_ERROR_NULL);
            refuses((counter_io){x, NULL, x + 1}, SCHEDC_ERROR_NULL, "bias");
            refuses((counter_io){bytes + 2, x, x + 2}, SCHEDC_ERROR_MISALIGNED, "step");
            refuses((counter_io){x, x + 2, x}, SCHEDC_ERROR_OVERLAP, "sum");
            refuses((counter_io){x, bytes + 1, x + 1}, SCHEDC_ERROR_OVERLAP, "sum");
            refuses((counter_io){x, bytes + 7, x + 1}, SCHEDC_ERROR_OVERLAP, "sum");
            EXPECT(counter_run(NULL, &(counter_io){x, x + 2, x + 1}) == 0 && x[1] == 2);
            EXPECT(!counter_failure(NULL)->buffer);
            EXPECT(strstr(schedc_error_text(SCHEDC_ERROR_NULL), "NULL"));
        }""", generate(COUNTER))


@pytest.mark.parametrize("count", [5, 40])
def test_overlaps_are_those_that_a_plain_comparison_finds(count):
    buffers = [buffer(f"b{i}", i % 4, "inout" if i % 3 == 0 else "input") for i in range(count)]
    run_main(f"enum {{ COUNT = {count} }};" + """
        int main(void) {
            static char memory[COUNT * COUNT + 4];
            int refusals = 0;
            for (int trial = 0; trial < 2000; trial++) {
                char *at[COUNT];
                int overlaps = 0;
                for (int i = 0; i < COUNT; i++) at[i] = memory + rand() % (COUNT * COUNT);
                for (int i = 0; i < COUNT; i += 3)
                    for (int j = 0; j < COUNT; j++)
                        overlaps |= i != j && i % 4 && j % 4 &&
                                    at[i] < at[j] + j % 4 && at[j] < at[i] + i % 4;
                g_io io;
                memcpy(&io, at, sizeof io);
                EXPECT(g_run(NULL, &io) == (overlaps ? SCHEDC_ERROR_OVERLAP : 0));
                refusals += overlaps;
            }
            EXPECT(refusals > 100 && refusals < 1900);
        }""", generate({"name": "g", "buffers": buffers, "ops": []}))


def test_instances_keep_their_own_state_until_reset():
    run_main(ADD + """
        int main(void) {
            counter_instance other;
            int step = 5, sum;
            const counter_io io = {.step = &step, .bias = &step, .sum = &sum};
            memset(&other, 0x5a, sizeof other);
            counter_reset(&other);
            EXPECT(counter_run(NULL, &io) == 0 && counter_run(NULL, &io) == 0 && sum == 10);
            EXPECT(counter_run_instance(&other, NULL, &io) == 0 && sum == 5);
            counter_reset(NULL);
            EXPECT(*(int *)counter_total_ptr(NULL) == 0 && *(int *)counter_total_ptr(&other) == 5);
        }""", generate(COUNTER))


def test_a_pool_goes_in_its_section_and_its_state_starts_at_zero():
    source = generate(COUNTER | {"pools": [{"name": "fast", "section": "tcm", "align": 128}]})
    run_main(ADD + """
        extern char __start_tcm[];
        int main(void) {
            *(volatile char *)__start_tcm = 9;
            int *total = counter_total_ptr(NULL);
            EXPECT((uintptr_t)total == (uintptr_t)__start_tcm && *total == 0);
            EXPECT(COUNTER_FAST_SIZE == 4 && COUNTER_FAST_ALIGN == 128);
            EXPECT((uintptr_t)total % 128 == 0);
        }""", source)


def test_the_program_can_supply_pools():
    run_main(ADD + """
        int main(void) {
            static _Alignas(COUNTER_ARENA_ALIGN) int memory[2] = {7, 7};
            int step = 5, sum;
            const counter_io io = {.step = &step, .bias = &step, .sum = &sum};
            EXPECT(counter_run(NULL, &io) == SCHEDC_ERROR_NULL && !counter_total_ptr(NULL));
            EXPECT(counter_set_pool(NULL, counter_pool_arena, memory + 1, 4) ==
                   SCHEDC_ERROR_MISALIGNED);
            EXPECT(counter_set_pool(NULL, counter_pool_arena, memory, 3) == SCHEDC_ERROR_POOL);
            EXPECT(counter_set_pool(NULL, COUNTER_POOLS, memory, 4) == SCHEDC_ERROR_POOL);
            EXPECT(counter_set_pool(NULL, counter_pool_arena, memory, COUNTER_ARENA_SIZE) == 0);
            EXPECT(counter_run(NULL, &io) == 0 && memory[0] == 5 && memory[1] == 7);
            counter_reset(NULL);
            EXPECT(counter_run(NULL, &io) == 0 && sum == 5);
        }""", generate(COUNTER), flags=["-DCOUNTER_EXTERNAL_POOLS"])


def test_an_empty_pool_need_not_be_supplied_and_supplied_state_is_left_as_filled():
    pools = [{"name": "fast", "section": "tcm"}, {"name": "empty"}]
    run_main(ADD + """
        int main(void) {
            static _Alignas(COUNTER_FAST_ALIGN) int total;
            static counter_instance other;
            int step = 5, sum;
            const counter_io io = {.step = &step, .bias = &step, .sum = &sum};
            for (int i = 0; i < 2; i++) {
                EXPECT(counter_set_pool(i ? &other : NULL, counter_pool_fast, &total, 4) == 0);
                total += 10;
                EXPECT(counter_run_instance(i ? &other : NULL, NULL, &io) == 0 && sum == 15);
            }
        }""", generate(COUNTER | {"pools": pools}), flags=["-DCOUNTER_EXTERNAL_POOLS"])


def test_a_serial_program_links_no_port_and_no_engine():
    main = "int main(void) { return !counter_run(NULL, NULL); }"
    program = build_main(ADD + main, generate(COUNTER))
    symbols = run("nm", program).stdout
    assert "schedc_run" in symbols
    assert not any(word in symbols for word in ("schedc_port", "schedc_team", "schedc_dataflow"))


@pytest.mark.parametrize("mode", MODES)
def test_a_graph_with_no_ops_runs(mode):
    run_main("""int main(void) {
        SchedcWorkers workers;
        EXPECT(schedc_workers_start(&workers, 2) == 0 && g_run(&workers, NULL) == 0);
        schedc_workers_stop(&workers);
    }""", generate({"name": "g", "ops": []}, "--mode", mode))
