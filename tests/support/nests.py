"""Loop nests for tests and benchmarks, and programs that check many designs in one build.

The reference is the statement's own text inside plain C loops, so it shares nothing with schedc.
"""

import json
import re
from pathlib import Path

from support.tools import STRICT, build_program, run, schedc, write_graph

# Small whole numbers keep every floating-point sum exact, whatever its order.
PRELUDE = """
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#include <stdio.h>
#include <string.h>
#define min(left, right) ((right) < (left) ? (right) : (left))
#define max(left, right) ((left) < (right) ? (right) : (left))
#define abs(value) ((value) > 0 ? (value) : 0 - (value))
#define FILL(type, array, value) \\
    for (size_t n_ = 0; n_ < sizeof array / sizeof(type); n_++) { ((type *)&array)[n_] = (value); }
static uint64_t bits(void) {
    static uint64_t state;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ (state >> 32);
}
"""
WHOLE_NUMBERS = "(int)(bits() >> 61) - 3"
FRACTIONS = "(float)(bits() >> 40) / 3"


def nest(loops, arrays, statement, element="int32_t", **design):
    """`arrays` maps each name to a shape, or to a type and a shape."""
    typed = {
        name: entry if entry and isinstance(entry[0], str) else (element, entry)
        for name, entry in arrays.items()
    }
    return {
        "loops": [{"name": name, "extent": extent} for name, extent in loops.items()],
        "arrays": [
            {"name": name, "type": kind, "shape": list(shape)}
            for name, (kind, shape) in typed.items()
        ],
        "statement": statement,
        **design,
    }


def matmul(rows, columns, depth, **design):
    return nest(
        {"i": rows, "j": columns, "k": depth},
        {"A": [rows, depth], "B": [columns, depth], "C": [rows, columns]},
        "C[i][j] += A[i][k] * B[j][k]",
        **design,
    )


def convolution(filters, rows, columns, channels, **design):
    return nest(
        {"o": filters, "r": rows, "c": columns, "i": channels, "p": 3, "q": 2},
        {
            "image": [channels, rows + 2, columns + 1],
            "weights": [filters, channels, 3, 2],
            "result": [filters, rows, columns],
        },
        "result[o][r][c] += weights[o][i][p][q] * image[i][r + p][c + q]",
        **design,
    )


def written_array(description):
    return re.match(r"\s*(\w+)", description["statement"])[1]


def check_function(name, description, call, reals):
    """C that runs `call` and the plain loops twice each, and counts the runs that differ."""
    written = written_array(description)
    lines = [f'__attribute__((no_sanitize("undefined"))) static int check_{name}(void) {{']
    for array in description["arrays"]:
        kind, dimensions = array["type"], "".join(f"[{size}]" for size in array["shape"])
        value = reals if kind in ("float", "double") else "bits()"
        lines.append(f"static {kind} {array['name']}{dimensions};")
        lines.append(f"FILL({kind}, {array['name']}, {value});")
        if array["name"] == written:
            lines.append(f"static {kind} got_{dimensions}; typedef {kind} element_;")
    loops = "".join(
        "for (int {name} = 0; {name} < {extent}; {name}++) ".format(**loop)
        for loop in description["loops"]
    )
    return "\n".join(lines) + f"""
        int wrong_ = 0;
        memcpy(&got_, &{written}, sizeof got_);
        for (int run_ = 0; run_ < RUNS; run_++) {{
            {call}
            {loops}{description["statement"]};
            for (size_t n_ = 0; n_ < sizeof got_ / sizeof(element_); n_++) {{
                wrong_ |= ((element_ *)&got_)[n_] != ((element_ *)&{written})[n_];
            }}
        }}
        if (wrong_) puts("{name}");
        return wrong_;
    }}
    """


def address(description, array):
    return "&got_" if array == written_array(description) else f"&{array}"


def compile_all(descriptions, flag, suffix, options):
    """Writes n0, n1 and so on, and returns their reports."""
    reports = []
    for index, description in enumerate(descriptions):
        path = write_graph({"name": f"n{index}", "nest": description}, f"n{index}.json")
        schedc(path, flag, f"n{index}{suffix}", "--report", "plan.json", "--effort=fast", *options)
        reports.append(json.loads(Path("plan.json").read_text())["nest"])
    return reports


def assert_all_right(program, descriptions):
    result = run(program, status=None)
    wrong = [descriptions[int(index)] for index in re.findall(r"^n(\d+)$", result.stdout, re.M)]
    assert not wrong, json.dumps(wrong)
    assert result.returncode == 0, result.stderr
    return result.stdout


def check_tables(descriptions, options=(), flags=(), cc="cc", rounding=False):
    """Runs each design's tables on two workers and then on one thread. Returns the reports.

    With `rounding`, reals are fractions and the written array starts each run at zero.
    """
    reports = compile_all(descriptions, "-o", ".c", options)
    text = "".join(f'#include "n{index}.c"\n' for index in range(len(descriptions)))
    text += PRELUDE + "enum { RUNS = 2 };\nstatic SchedcWorkers workers_;\n"
    for index, description in enumerate(descriptions):
        fields = ", ".join(
            f".{array['name']} = {address(description, array['name'])}"
            for array in description["arrays"]
        )
        call = f"wrong_ |= n{index}_run(run_ ? NULL : &workers_, &(n{index}_io){{{fields}}});"
        if rounding:
            written = written_array(description)
            call = f"FILL(element_, got_, 0); FILL(element_, {written}, 0);\n{call}"
        reals = FRACTIONS if rounding else WHOLE_NUMBERS
        text += check_function(f"n{index}", description, call, reals)
    checks = " | ".join(f"check_n{index}()" for index in range(len(descriptions)))
    text += f"""int main(void) {{
        int status = schedc_workers_start(&workers_, 2) ? 1 : {checks};
        schedc_workers_stop(&workers_);
        return status != 0;
    }}\n"""
    Path("all.c").write_text(text)
    assert_all_right(build_program("all.c", flags=flags, cc=cc), descriptions)
    return reports


def hls_call(index, description):
    """Calls the top function, whose parameters are named after their arrays."""
    source = Path(f"n{index}.cpp").read_text()
    parameters = re.search(rf"void n{index}_kernel\((.*)\)", source)[1]
    arguments = (
        f"({kind} *){address(description, re.sub(r'_(old|[0-9]+)$', '', group))}"
        for kind, group in re.findall(r"(\w+) \*mem_(\w+)", parameters)
    )
    call = f"n{index}_hls::n{index}_kernel({', '.join(arguments)});"
    for group in re.findall(r"\*mem_(\w+)", parameters):
        call += f'printf("moved {index} %llu\\n", n{index}_hls::moved_{group});'
    return call


def build_hls(source, *flags, compiler="c++"):
    warnings = [*STRICT, "-Wno-unknown-pragmas"]
    run(compiler, "-std=c++14", *warnings, "-pthread", *flags, source, "-osim")
    return Path("sim").resolve()


def check_hls(descriptions, flags=(), compiler="c++"):
    """Simulates each design, and checks its traffic against the report. Returns the reports."""
    reports = compile_all(descriptions, "--hls", ".cpp", ())
    text = "#define SCHEDC_NO_MAIN\n"
    text += "".join(f'#include "n{index}.cpp"\n' for index in range(len(descriptions)))
    text += PRELUDE + "enum { RUNS = 1 };\n"
    for index, description in enumerate(descriptions):
        call = hls_call(index, description)
        text += check_function(f"n{index}", description, call, WHOLE_NUMBERS)
    checks = " | ".join(f"check_n{index}()" for index in range(len(descriptions)))
    Path("all.cpp").write_text(text + f"int main() {{ return {checks}; }}\n")
    printed = assert_all_right(build_hls("all.cpp", *flags, compiler=compiler), descriptions)
    for index, report in enumerate(reports):
        *read, written = map(int, re.findall(rf"^moved {index} (\d+)$", printed, re.M))
        read.append(written if report["statement_kind"] == "reduction" else 0)
        rows = report["traffic"].values()
        claimed = [sum(row[key] for row in rows) for key in ("reads", "writes")]
        assert claimed == [sum(read), written], json.dumps(descriptions[index])
    return reports
