"""schedc-tvm, on small files in each of the shapes that TVM writes."""

import json
import random
from pathlib import Path

import pytest
from support.tools import BUILD, run, schedc
from support.tvm import build, import_model, plan_model, run_model, schedc_tvm

pytestmark = pytest.mark.skipif(not (BUILD / "schedc-tvm").exists(), reason="no libclang")

HEAD = """#include "tvm/runtime/c_runtime_api.h"
#include "tvm/runtime/c_backend_api.h"
#include <math.h>
#include <string.h>
"""
POOLS = "uint8_t* global_const_workspace_0_var, uint8_t* global_workspace_1_var"
PASSED = "global_const_workspace_0_var, global_workspace_1_var"
LIB0 = """#include "tvm/runtime/c_runtime_api.h"
static const int32_t global_const_workspace[4] = {3, 5, 7, 11};
static uint8_t global_workspace[65536] __attribute__((aligned(16)));
int32_t tvmgen_default___tvm_main__(void*, void*%s);
int32_t tvmgen_default_run(void** in, void** out) {
  return tvmgen_default___tvm_main__(*in, *out%s);
}
"""


def write_model(kernels, calls, tensors, planned=True, preamble=""):
    """`kernels` maps `name(a, b)` to a body, or to None for one that is not in the file. `tensors`
    maps each name to its offset or, without the planner, its size."""
    pools, passed = (f", {POOLS}", f", {PASSED}") if planned else ("", "")
    text = HEAD + preamble
    for head, body in kernels.items():
        name, parameters = head[:-1].split("(")
        typed = ", ".join(f"int32_t* {word}" for word in parameters.split(", "))
        text += f"TVM_DLL int32_t tvmgen_default_{name}({typed}{pools})"
        text += ";\n" if body is None else f" {{\n{body}\n  return 0;\n}}\n"
    text += "TVM_DLL int32_t tvmgen_default___tvm_main__("
    text += f"int32_t* x_buffer_var, int32_t* y_buffer_var{pools}) {{\n"
    for name, number in tensors.items():
        text += (
            f"  void* {name} = (&(global_workspace_1_var[{number}]));\n"
            if planned
            else (
                f"  void* {name} = TVMBackendAllocWorkspace(1, 0, (uint64_t){number}, 0, 8);\n"
                f"  if ({name} == NULL) {{ return -1; }}\n"
            )
        )
    for call in calls:
        call = call.replace("X", "x_buffer_var").replace("Y", "y_buffer_var")
        text += f"  if (tvmgen_default_{call[:-1]}{passed}) != 0 ) return -1;\n"
    for name in [] if planned else reversed(tensors):
        text += f"  if (TVMBackendFreeWorkspace(1, 0, {name}) != 0) {{ return -1; }}\n"
    Path("default_lib1.c").write_text(text + "  return 0;\n}\n")
    tail = (
        ", uint8_t*, uint8_t*",
        ", (uint8_t*)&global_const_workspace, (uint8_t*)&global_workspace",
    )
    Path("default_lib0.c").write_text(LIB0 % (tail if planned else ("", "")))


def loop(count, body, counter="i"):
    return f"for (int32_t {counter} = 0; {counter} < {count}; ++{counter}) {{ {body} }}"


def assert_same_bytes(*more, flags=(), plans=((1, ()), (4, ()), (2, ("--replan",)))):
    """Returns the workspace's size in each plan."""
    original = build("original", "-fwrapv", "default_lib0.c", "default_lib1.c", *more)
    expected, _ = run_model(original, 30, 256, "int8")
    assert len(set(expected)) > 1
    import_model("default_lib1.c", *flags)
    sizes = []
    for workers, options in plans:
        sizes.append(plan_model(workers, *options))
        count = f"-DSCHEDC_TVM_WORKERS={workers}"
        program = build(
            "planned",
            "-fwrapv",
            "-Wall",
            "-Werror",
            "-Wno-unused-variable",
            count,
            "model.glue.c",
            "sched.c",
            *more,
        )
        assert run_model(program, 30, 256, "int8")[0] == expected
    return sizes


COPY = loop(64, "b[i] = a[i];")
SUM = loop(64, "c[i] = a[i] * 3 + b[i];")
WEIGHT = "((int32_t*)(&(global_const_workspace_0_var[4])))[i % 3]"


def blur(first, second):
    """A kernel with two blocks of scratch, and a read under a padding condition."""
    return (
        f"void* pad = {first}; void* twice = {second};"
        + loop(66, "((int32_t*)pad)[i] = ((1 <= i) && (i < 65)) ? a[i - 1] : 0;")
        + loop(64, "((int32_t*)twice)[i] = ((int32_t*)pad)[i] + ((int32_t*)pad)[i + 2];")
        + loop(64, "b[i] = ((int32_t*)twice)[63 - i];")
    )


@pytest.mark.threads
def test_planned_workspace_with_hidden_scratch():
    scratch = [f"(&(global_workspace_1_var[{offset}]))" for offset in (0, 1040, 272)]
    kernels = {
        "scale(a, b)": loop(64, f"b[i] = a[i] * {WEIGHT};"),
        "blur(a, b)": blur(scratch[0], scratch[1]),
        "over_input(a, b)": blur(scratch[0], scratch[2]),
        "sum(a, b, c)": SUM,
    }
    calls = ["scale(X, sid_1_let)", "blur(X, sid_2_let)", "over_input(sid_1_let, sid_3_let)"]
    tensors = {"sid_1_let": 272, "sid_2_let": 528, "sid_3_let": 0}
    write_model(kernels, [*calls, "sum(sid_2_let, sid_3_let, Y)"], tensors)
    assert assert_same_bytes()[0] == 1296
    model = json.loads(Path("model.json").read_text())
    assert model["ops"][1]["scratch"] == [{"offset": 0, "size": 264}, {"offset": 1040, "size": 256}]
    assert {"name": "sid_2", "size": 256, "offset": 528} in model["buffers"]
    assert {"name": "x_buffer_var", "size": 256, "role": "input"} in model["buffers"]
    assert plan_model(1, "--replan") <= 1296
    sizes = [
        int(line.split()[1], 16)
        for line in run("nm", "-S", "planned").stdout.splitlines()
        if line.endswith(" global_workspace")
    ]
    assert max(sizes, default=0) < 1296


@pytest.mark.threads
def test_allocations_without_the_planner():
    blocks = [f"TVMBackendAllocWorkspace(1, 0, (uint64_t){size}, 0, 32)" for size in (264, 256)]
    frees = "".join(
        f"if (TVMBackendFreeWorkspace(1, 0, {name}) != 0) return -1;" for name in ("twice", "pad")
    )
    kernels = {"blur(a, b)": blur(*blocks) + frees, "sum(a, b, c)": SUM}
    calls = ["blur(X, sid_1)", "blur(X, sid_2)", "sum(sid_1, sid_2, sid_3)", "blur(X, sid_1)"]
    write_model(
        kernels,
        [*calls, "sum(sid_1, sid_3, Y)"],
        dict.fromkeys(["sid_1", "sid_2", "sid_3"], 256),
        planned=False,
    )
    assert_same_bytes()
    ops = json.loads(Path("model.json").read_text())["ops"]
    assert ops[0]["scratch"] == 528 and ops[0]["writes"] != ops[3]["writes"]


def test_bytes_pass_between_names_by_address():
    """Two halves and a gap make one tensor, and a later call changes every other word of it."""
    kernels = {
        "half(a, b)": loop(24, "b[i] = a[i];"),
        "odd(a, b)": loop(32, "b[2 * i + 1] = a[i];"),
        "gather(a, b)": loop(24, "b[i] = a[i]; b[i + 24] = a[i + 40];"),
    }
    calls = ["half(X, low)", "half(X, high)", "odd(X, again)", "gather(again, Y)"]
    write_model(kernels, calls, {"low": 64, "high": 224, "again": 64})
    assert_same_bytes()


def effect(body, preamble=""):
    """What a kernel does to `t`, an earlier tensor of 256 bytes, and from which byte to which."""
    kernels = {"copy(a, b)": COPY, "probe(a, t)": body}
    write_model(
        kernels, ["copy(X, sid)", "probe(X, sid)", "copy(sid, Y)"], {"sid": 0}, preamble=preamble
    )
    model = import_model("default_lib1.c")
    schedc("model.json", "--report", "plan.json", "--replan")
    op = next(entry for entry in model["ops"] if entry["name"] == "probe")
    (buffer,) = [
        b
        for b in model["buffers"]
        if b["name"].startswith("sid") and b["name"] in op["reads"] + op["writes"]
    ]
    letters = "r" * (buffer["name"] in op["reads"]) + "w" * (buffer["name"] in op["writes"])
    return letters, buffer["offset"], buffer["offset"] + buffer["size"]


@pytest.mark.parametrize(
    "body, expected",
    [
        (loop(64, "t[i] = 1;"), ("w", 0, 256)),
        (loop(64, "t[63 - i] = 1;"), ("w", 0, 256)),
        (loop(64, "t[i % 8 * 8 + (i >> 3)] = 1;"), ("w", 0, 256)),
        (loop(32, "t[2 * i] = 1; t[2 * i + 1] = 2;"), ("w", 0, 256)),
        (loop(10, loop(7, "if (i * 7 + j < 64) t[i * 7 + j] = 1;", "j")), ("w", 0, 256)),
        (loop(8, loop("i + 1", "t[i * 8 + j] = t[j * 8 + i] = 1;", "j")), ("w", 0, 256)),
        (loop(64, "t[i] = 0;" + loop(9, "t[i] += a[j];", "j")), ("w", 0, 256)),
        (loop(32, "t[2 * i] = t[2 * i + 1] = 0;") + loop(64, "t[i] += a[i];"), ("w", 0, 256)),
        ("memset(t, 0, 64); memcpy(t + 16, a, 64);", ("w", 0, 128)),
        ("int32_t* p = t;" + loop(4, loop(4, "*p++ = 1;", "j")), ("w", 0, 64)),
        (
            "switch (7 % 4) { case 3: t[1] = 0; case 2: t[0] = 0; break; default: t[9] = 0; }",
            ("w", 0, 8),
        ),
        (loop(64, "if (a[i] < 0) return -1; t[i] = 1;"), ("w", 0, 256)),
        (loop(32, "t[2 * i] = 1;"), ("rw", 0, 252)),
        (loop(64, "if (a[i]) t[i] = 1;"), ("rw", 0, 256)),
        (loop(64, "if (i != 9) t[i] = 1;"), ("rw", 0, 256)),
        (loop(64, "t[i] = 1; if (a[i]) break;"), ("rw", 0, 256)),
        (loop(64, "t[i] = 1; if (i == 9) return 0;"), ("rw", 0, 256)),
        (loop(64, "if (a[i]) continue; t[i] = 1;"), ("rw", 0, 256)),
        (loop(64, "a[i] && (t[i] = 1);"), ("rw", 0, 256)),
        ("if (a[0]) goto out; t[0] = 1; out:;", ("rw", 0, 4)),
        (loop(64, "t[i] += 1;"), ("rw", 0, 256)),
        (loop(64, "t[i] = 0; t[i] += t[63];"), ("rw", 0, 256)),
        (loop(64, "t[a[i] & 15] = 1;"), ("rw", 0, 64)),
        ("int32_t n = 8; while (n--) t[n & 7] = 1;", ("rw", 0, 32)),
        ("int32_t s = 0;" + loop(66, "if (2 <= i && i < 42) s += t[i - 2];"), ("r", 0, 160)),
        (
            "int32_t k = a[0]; k = k > 0 ? k : 0; k = (k) < (11) ? (k) : (11); k = t[k];",
            ("r", 0, 48),
        ),
        ("int32_t v[t[5]]; v[0] = t[0];", ("r", 0, 24)),
        ("int32_t k = 3; if (a[0]) k = 19; k = t[k];", ("r", 0, 80)),
    ],
)
def test_direction_and_extent(body, expected):
    assert effect(body) == expected


def test_helpers_and_macros_are_followed():
    preamble = """#define SET(place, value) place = value
    static void fill(int32_t* row, int count) { for (int i = 0; i < count; i++) SET(row[i], -i); }
    """
    assert effect(loop(4, "fill(&t[i * 8], 8);"), preamble) == ("w", 0, 128)


@pytest.mark.parametrize(
    "body, message",
    [
        ("t[a[0]] = 1;", "may touch any number of bytes at 'sid'"),
        ("extern void other(void*); other(t);", "may touch any number of bytes"),
        ("int32_t k = 0;" + loop(9, "t[k] = 0; k += a[i];"), "may touch any number of bytes"),
        ("int32_t k = 0; int32_t* p = &k; *p = a[0]; t[k] = 0;", "may touch any number of bytes"),
        ("int32_t* both[] = {a, t}; both[1][0] = 0;", "pointer whose target cannot be told"),
        ("*(a[0] ? a : t) = 0;", "pointer whose target cannot be told"),
        ("*(int32_t*)((uintptr_t)t + 4) = 0;", "pointer whose target cannot be told"),
        ("again: t[0] = 1; if (a[0]) goto again;", "jumps backwards"),
        ("int32_t n = 8; ((int32_t(*)[n])t)[7][0] = 1;", "does not follow"),
        ("switch (2) { case 1: { t[0] = 1; case 2: t[5] = 1; } }", "has a case that"),
        ("switch (2) { case 1 ... 3: t[5] = 1; }", "has a case that"),
        ('__asm__("" : : "r"(t));', "uses C that the importer does not follow"),
        ("t[0] = global_workspace_1_var[512];", "reads workspace that it is not given"),
        (
            "int32_t* p = TVMBackendAllocWorkspace(1, 0, 16, 0, 8);" + loop(5, "t[i] = p[i];"),
            "reaches outside the 16 bytes allocated for 'p'",
        ),
        ("global_const_workspace_0_var[0] = 1;", "writes to constants"),
    ],
)
def test_a_kernel_that_cannot_be_bounded_is_named(body, message):
    write_model({"probe(a, t)": body}, ["probe(X, sid)"], {"sid": 0})
    messages = schedc_tvm("default_lib1.c", "-o", "model.json", status=1).stderr
    assert "default_lib1.c:" in messages and "kernel 'tvmgen_default_probe'" in messages
    assert message in messages and "--declare: tvmgen_default_probe: {tensors:" in messages
    assert not Path("model.json").exists()


OUTSIDE = f"""#include <stdint.h>
int32_t tvmgen_default_outside(int32_t* a, int32_t* b%s) {{
  static int32_t calls;
  {loop(64, "b[i] = a[i] + calls++;")}
  return 0;
}}
"""
THROUGH_OUTSIDE = (
    {"copy(a, b)": COPY, "outside(a, b)": None, "sum(a, b, c)": SUM},
    ["copy(X, sid_1)", "outside(sid_1, sid_2)", "outside(sid_1, sid_3)", "sum(sid_2, sid_3, Y)"],
)


@pytest.mark.threads
def test_outside_code_may_update_whole_allocations_and_runs_in_order():
    write_model(*THROUGH_OUTSIDE, dict.fromkeys(["sid_1", "sid_2", "sid_3"], 256), planned=False)
    Path("outside.c").write_text(OUTSIDE % "")
    assert_same_bytes("outside.c")


def test_outside_code_in_a_planned_workspace_must_be_declared():
    write_model(*THROUGH_OUTSIDE, {"sid_1": 0, "sid_2": 256, "sid_3": 512})
    Path("outside.c").write_text(OUTSIDE % f", {POOLS}")
    command = ["default_lib1.c", "-o", "model.json"]
    assert "'tvmgen_default_outside' is not in this file" in schedc_tvm(*command, status=1).stderr
    for text, message in (
        ("tvmgen_default_outsid: {}", "did you mean 'tvmgen_default_outside'"),
        ("tvmgen_default_outside: {tensors: [{reads: 4}], scratch: []}", "takes 2 tensors"),
        ("tvmgen_default_outside: {tensors: [{reads: 4}, {writes: 4}]}", "scratch"),
    ):
        Path("kernels.yaml").write_text(text)
        assert message in schedc_tvm(*command, "--declare", "kernels.yaml", status=1).stderr
    Path("kernels.yaml").write_text(
        "tvmgen_default_outside: {tensors: [{reads: 256}, {writes: 256}], scratch: []}"
    )
    assert_same_bytes("outside.c", flags=["--declare", "kernels.yaml"])


@pytest.mark.parametrize(
    "text, message",
    [
        (
            "int32_t f(void* args, int32_t* arg_type_ids, int32_t count);",
            "--executor-aot-unpacked-api=1",
        ),
        ("int f(void) { return 0; }", "give the file of kernels"),
        ('#include "absent.h"\n', "default_lib1.c:1:10: error: 'absent.h' file not found"),
        ("int t___tvm_main__(int* y) { y[0] = 1; return 0; }", "touches memory itself"),
        ("int k(int*); int t___tvm_main__(int* y) { while (1) k(y); }", "in a loop"),
        ("int k(long long); int t___tvm_main__(int* y) { return k(-1); }", "64-bit number"),
        ("char k(void); int t___tvm_main__(int* y) { return k(); }", "neither int32_t nor void"),
        ("int new(void); int t___tvm_main__(int* y) { return new(); }", "C++ reserves"),
        ("int main(void); int t___tvm_main__(int* y) { return main(); }", "C++ reserves"),
        ("int k$(void); int t___tvm_main__(int* y) { return k$(); }", "not ASCII letters"),
        ("int k(void); int \\u0253___tvm_main__(int* y) { return k(); }", "not ASCII letters"),
    ],
)
def test_other_files_are_refused(text, message):
    Path("default_lib1.c").write_text(text)
    assert message in schedc_tvm("default_lib1.c", "-o", "model.json", status=1).stderr


def test_a_kernel_with_no_result_has_no_status():
    text = "void k(int* y) { y[0] = 1; } int t___tvm_main__(int* y) { k(y); return 0; }"
    Path("default_lib1.c").write_text(text)
    assert import_model("default_lib1.c")["ops"][0]["returns"] == "void"
    assert "void k(void *);" in Path("model.kernels.h").read_text()


def test_a_file_saved_on_windows_gives_the_same_description():
    write_model({"copy(a, b)": COPY}, ["copy(X, sid)", "copy(sid, Y)"], {"sid": 0})
    clean = import_model("default_lib1.c")
    path = Path("default_lib1.c")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert import_model(path) == clean
    assert "overwrite the input" in schedc_tvm(path, "-o", "default_lib0.c", status=1).stderr


def random_index(draw):
    terms = [
        "i",
        "j",
        "i * 8",
        "j * 8",
        "i / 2",
        "(i * 8 + j) % 5",
        "(j & 2)",
        "7 - i",
        "(a[j] & 3)",
    ]
    chosen = draw.choice([["i * 8", "j"], ["j * 8", "i"], draw.sample(terms, 2)])
    return (
        f"({' + '.join(chosen)}) % 64"
        if draw.random() < 0.3
        else f"({chosen[0]} + {chosen[1]}) / {1 + ('i * 8' in chosen and 'j * 8' in chosen)}"
    )


def random_statement(draw):
    guard = draw.choice(["", "", "", "if (i + j < 13)", "if (j)", "if (a[i] & 4)"])
    source = draw.choice(["a", "a", "b"])
    assignment = f"b[{random_index(draw)}] = {source}[{random_index(draw)}] * 3 + 1;"
    return f"{guard} {assignment}"


@pytest.mark.parametrize("seed", range(4))
def test_random_kernels_keep_their_bytes_when_replanned(seed):
    """A write taken for whole when it is not, or an extent taken too narrow, changes the output."""
    draw = random.Random(seed)
    tensors = {f"sid_{index}": 256 * index for index in range(4)}
    kernels = {"copy(a, b)": COPY, "fold(a, b)": loop(64, "b[i] = b[i] * 5 + a[i];")}
    calls = [f"copy(X, {name})" for name in (*tensors, "Y")]
    for index in range(60):
        body = "".join(random_statement(draw) for _ in range(draw.randint(1, 2)))
        kernels[f"k{index}(a, b)"] = loop(draw.choice([8, 8, 5]), loop(8, body, "j"))
        source, target = draw.sample(list(tensors), 2)
        calls += [f"k{index}({source}, {target})", f"fold({target}, Y)"]
    write_model(kernels, calls, tensors)
    assert_same_bytes(plans=[(4, ["--replan", "--effort", "fast"])])


def test_an_error_inside_a_macro_has_the_place_of_its_use():
    Path("default_lib1.c").write_text("#define ADD(x) (x + nope)\nint f(void) { return ADD(1); }\n")
    messages = schedc_tvm("default_lib1.c", "-o", "model.json", status=1).stderr
    assert messages.startswith("default_lib1.c:2:22: error: use of undeclared identifier 'nope'")
