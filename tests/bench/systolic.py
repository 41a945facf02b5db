"""Loop nests: the tables' speed beside plain loops and OpenBLAS, and compile time and size.

Usage: systolic.py [matmul] [compile] [slots] [others]

The tables and the loop orders take turns in one process, and each gives its best time; an order
that is three times slower than another drops out. OpenBLAS runs in a process of its own, since
its idle threads spin; OPENBLAS_LIBS overrides how it is linked.
"""

import itertools
import os
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.figures import in_scratch_folder, print_heading, print_row  # noqa: E402
from support.nests import matmul, nest, written_array  # noqa: E402
from support.tools import BUILD, ROOT, plan, run, schedc, write_graph  # noqa: E402

SIZE = 512
SECONDS_EACH = 1.2
FLAG_SETS = ["-O2", "-O3 -march=native"]
TILES = {"array_part": {"i": 16, "j": 16, "k": 16}, "latency": {"i": 8, "j": 8}, "simd": 2}

TIMER = """
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}
static double latest;
#define TIME(label, budget, call) do { \\
    double best = 1e9; \\
    for (double end = now() + budget, start; (start = now()) < end;) { \\
        call; \\
        double took = now() - start; \\
        best = took < best ? took : best; \\
    } \\
    printf("%s %.9f\\n", label, best); \\
    latest = best; \\
} while (0)
"""


def product(size, transposed, element="float"):
    description = matmul(size, size, size, element=element)
    if not transposed:
        description["statement"] = "C[i][j] += A[i][k] * B[k][j]"
    return description


def other_nests():
    """Each with the loop orders that are worth trying."""
    layer = {"x": [32, 58, 58], "w": [64, 32, 3, 3], "y": [64, 56, 56]}
    narrow = {"A": ("int8_t", [256, 256]), "B": ("int8_t", [256, 256]), "C": [256, 256]}
    square = dict.fromkeys("ijk", 256)
    yield "float matmul, 500³", product(500, False), ["ikj", "kij"]
    yield "int8 matmul, 256³", nest(square, narrow, "C[i][j] += A[i][k] * B[j][k]"), ["ijk", "ikj"]
    paths = {**product(256, False), "statement": "C[i][j] = min(C[i][j], A[i][k] + B[k][j])"}
    yield "float min-plus, 256³", paths, ["ikj", "kij"]
    yield "float convolution, 64×56×56×32×3×3", nest(
        {"o": 64, "r": 56, "c": 56, "i": 32, "p": 3, "q": 3}, layer,
        "y[o][r][c] += w[o][i][p][q] * x[i][r + p][c + q]", "float",
    ), ["orcipq", "oipqrc", "oripqc", "oircpq"]
    yield "float FIR, 262,144×64", nest(
        {"n": 1 << 18, "t": 64}, {"x": [(1 << 18) + 63], "h": [64], "y": [1 << 18]},
        "y[n] += h[t] * x[n + t]", "float",
    ), ["nt", "tn"]
    yield "float matrix-vector, 2048²", nest(
        {"i": 2048, "k": 2048}, {"A": [2048, 2048], "x": [2048], "y": [2048]},
        "y[i] += A[i][k] * x[k]", "float",
    ), ["ik"]


def declarations(description):
    """The arrays as globals, so that the compiler knows their sizes and that they are apart."""
    text = "#define min(left, right) ((right) < (left) ? (right) : (left))\n"
    filling = ""
    for array in description["arrays"]:
        kind, name = array["type"], array["name"]
        text += f"_Alignas(64) {kind} {name}{''.join(f'[{n}]' for n in array['shape'])};\n"
        filling += f"for (size_t n = 0; n < sizeof {name} / sizeof({kind}); n++)"
        filling += f" (({kind} *){name})[n] = (int)(n * 2654435761u >> 9 & 7) - 3;\n"
    return text + f"static void fill(void) {{ {filling} }}\n"


def timings(source, flags, *inputs, environment=None):
    Path("main.c").write_text(TIMER + source)
    run("cc", *flags.split(), f"-I{ROOT / 'runtime'}", "main.c", *inputs, "-pthread", "-oprogram")
    lines = run("./program", env=environment).stdout.splitlines()
    slowest_first = sorted((line.split() for line in lines), key=lambda row: -float(row[1]))
    return {label: float(seconds) for label, seconds in slowest_first}


def time_nest(description, orders, flags):
    """Seconds for the tables on two workers and on one, and the best plain order with its own."""
    schedc(write_graph({"name": "bench", "workers": 2, "nest": description}), "-o", "sched.c")
    extents = {loop["name"]: loop["extent"] for loop in description["loops"]}
    source = '#include "sched.gen.h"\n' + declarations(description)
    for order in orders:
        loops = "".join(f"for (int {n} = 0; {n} < {extents[n]}; {n}++) " for n in order)
        source += f"__attribute__((noinline)) void {order}(void) {{"
        source += f"{loops}{description['statement']}; }}\n"
    fields = ", ".join(".{name} = {name}".format(**array) for array in description["arrays"])
    result = written_array(description)
    plain = "".join(
        f"""if (took[{index}] < 3 * least) {{
            TIME("{order}", 0.03, {order}());
            took[{index}] = latest;
            least = latest < least ? latest : least;
        }}"""
        for index, order in enumerate(orders)
    )
    source += f"""int main(void) {{
        static __typeof__({result}) expected;
        SchedcWorkers workers;
        bench_io io = {{{fields}}};
        fill(); {orders[0]}(); memcpy(expected, {result}, sizeof expected); fill();
        if (schedc_workers_start(&workers, 2) || bench_run(&workers, &io)) return 1;
        schedc_workers_stop(&workers);
        if (memcmp(expected, {result}, sizeof expected)) return 2;
        double took[{len(orders)}] = {{0}}, least = 1e9;
        for (double stop = now() + {SECONDS_EACH}; now() < stop;) {{
            if (schedc_workers_start(&workers, 2)) return 1;
            TIME("two", 0.08, bench_run(&workers, &io));
            schedc_workers_stop(&workers);
            TIME("one", 0.03, bench_run(NULL, &io));
            {plain}
        }}
    }}"""
    seconds = timings(source, flags, "sched.c", BUILD / "libschedc.a")
    best = min(orders, key=seconds.get)
    return seconds["two"], seconds["one"], best, seconds[best]


def time_openblas(transposed):
    """Its best time on two threads, or None. It is also told the CPU, which it may not know."""
    source = "#include <cblas.h>\n" + declarations(product(SIZE, transposed))
    source += f"""int main(void) {{
        fill();
        TIME("blas", 0.4, cblas_sgemm(CblasRowMajor, CblasNoTrans,
             {"CblasTrans" if transposed else "CblasNoTrans"}, {SIZE}, {SIZE}, {SIZE},
             1, *A, {SIZE}, *B, {SIZE}, 1, *C, {SIZE}));
    }}"""
    libraries = os.environ.get("OPENBLAS_LIBS", "-lopenblas").split()
    features = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    cores = [{"OPENBLAS_CORETYPE": core} for word, core in
             (("avx2", "Haswell"), ("avx512vl", "SkylakeX")) if word in features]
    try:
        usual = {**os.environ, "OPENBLAS_NUM_THREADS": "2"}
        environments = ({**usual, **core} for core in [{}, *cores])
        return min(timings(source, "-O2", *libraries, environment=e)["blas"] for e in environments)
    except AssertionError:
        print("OpenBLAS is not installed; skipping it")
        return None


def speed_cells(description, orders, flags):
    two, one, order, plain = time_nest(description, orders, flags)
    milliseconds = [f"{1e3 * two:.2f}", f"{1e3 * one:.2f}", f"{1e3 * plain:.2f} ({order})"]
    return [f"`{flags}`", *milliseconds, f"{plain / two:.1f}×"]


def matmul_rows():
    orders = ["".join(order) for order in itertools.permutations("ijk")]
    for transposed in (False, True):
        blas = time_openblas(transposed)
        for flags in FLAG_SETS:
            cells = speed_cells(product(SIZE, transposed), orders, flags)
            form = "B[j][k]" if transposed else "B[k][j]"
            yield form, *cells, f"{1e3 * blas:.2f}" if blas else "-"


def compile_rows():
    for label, given in (("chosen", {}), ("16³ tiles on 2×2 PEs", {"space": ["i", "j"], **TILES})):
        path = write_graph({"nest": matmul(1024, 1024, 1024, element="float", **given)})
        start = time.perf_counter()
        schedc(path, "-o", "sched.c")
        seconds = time.perf_counter() - start
        report = plan(path, "--effort=fast")
        size = f"{Path('sched.c').stat().st_size:,}"
        yield label, f"{seconds:.2f}", size, len(report["ops"]), report["nest"]["rounds"]


def slot_rows():
    for space in ("i", "j", "k", "ij", "ik", "jk"):
        report = plan({"nest": matmul(64, 64, 64, space=list(space), **TILES)}, "--effort=fast")
        gains = report["nest"]["double_buffering"]
        depths = (gains[key]["depth"] for key in ("single_slot", "two_slots"))
        yield ", ".join(space), report["nest"]["rounds"], *depths, f"{gains['gain']:.2f}×"


def other_rows():
    for label, description, orders in other_nests():
        for flags in FLAG_SETS:
            yield label, *speed_cells(description, orders, flags)


SPEEDS = ["Flags", "Two workers, ms", "One thread, ms", "Best plain order, ms", "Speed-up"]
TABLES = {
    "matmul": ([f"{SIZE}³ float", *SPEEDS, "OpenBLAS, two threads, ms"], matmul_rows),
    "compile": (["1024³ design", "Compile, s", "Bytes of C", "Ops", "Rounds"], compile_rows),
    "slots": (["64³ space", "Rounds", "Depth, one slot", "Depth, two", "Gain"], slot_rows),
    "others": (["Nest", *SPEEDS], other_rows),
}

if __name__ == "__main__":
    with in_scratch_folder():
        for heading, rows in map(TABLES.get, sys.argv[1:] or TABLES):
            print_heading(*heading)
            for row in rows():
                print_row(*row)
