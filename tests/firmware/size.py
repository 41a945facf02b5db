"""Prints what the runtime costs on a Cortex-M4 at -Os. `make size` runs it."""

import re
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.examples import MODES  # noqa: E402
from support.shapes import chain  # noqa: E402
from support.tools import ROOT, run, schedc, write_graph  # noqa: E402

RUNTIME = ROOT / "runtime"
COMPILE = ["arm-none-eabi-gcc", "-mthumb", "-mcpu=cortex-m4", "-Os", "-ffunction-sections",
           "-fdata-sections", f"-I{RUNTIME}"]
ENGINES = [*MODES, "ordered"]


def sections(path):
    """The bytes of flash and of RAM."""
    text, data, bss = map(int, run("arm-none-eabi-size", path).stdout.splitlines()[1].split()[:3])
    return text + data, data + bss


def code_size(folder, sources, entries, *flags):
    """Of all that a program which calls `entries` links. The C library's memset is not counted."""
    roots = [f"-Wl,-u,schedc_{name}" for name in ("run", "overlap_among_few", *entries)]
    run(*COMPILE, *flags, *(RUNTIME / name for name in ("schedc_run.c", *sources)), "-nostdlib",
        "-r", "-Wl,--gc-sections", *roots, "-fstack-usage", "-o", "runtime.o", cwd=folder)
    return sections(folder / "runtime.o")[0]


def engine_size(folder, engine, cores):
    port, entries, flags = "ports/baremetal.c", ["workers_start"], ["-DSCHEDC_ONE_WORKER"]
    if cores > 1:
        port, entries, flags = "ports/multicore.c", ["workers_start", "worker_main"], []
    sources = ["schedc_team.c", f"schedc_{engine}.c", port]
    return code_size(folder, sources, entries, *flags, f"-DSCHEDC_ENGINES=SCHEDC_{engine.upper()}")


def table_size(folder, mode, op_count):
    """Flash and RAM, the arena aside, for a chain of ops that each have two operands."""
    schedc(write_graph(chain(op_count), folder / "graph.json"), "-o", folder / "sched.c",
           "--mode", mode, "--effort", "fast")
    run(*COMPILE, "-DSCHEDC_NO_NAMES", "-DSHAPE_EXTERNAL_POOLS", "-c", "sched.c", cwd=folder)
    return sections(folder / "sched.o")


def bytes_an_op(folder, mode):
    small, large = table_size(folder, mode, 100), table_size(folder, mode, 200)
    return [(more - less) / 100 for less, more in zip(small, large)]


def structure_sizes(folder):
    names = ["OpMetadata", "StaticSchedule", "RuntimeState", "SchedcToken", "SchedcWorkers"]
    source = '#include "schedc_tables.h"\n' + "".join(f"{name} one_{name};\n" for name in names)
    assembly = run(*COMPILE, "-S", "-xc", "-", "-o", "-", input=source, cwd=folder).stdout
    return re.findall(r"\.size\s+one_(\w+), (\d+)", assembly)


def largest_frame(folder):
    reports = "".join(path.read_text() for path in folder.glob("*.su"))
    frames = [line.split("\t") for line in reports.splitlines()]
    return max((int(size), place.split(":")[-1]) for place, size, _ in frames)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        serial = code_size(folder, [], [])
        entries = ["async", "complete", "run_async_serially"]
        with_async = code_size(folder, ["schedc_async.c"], entries)
        print("Cortex-M4, -Os, in bytes\n")
        print("| Code, with its port | One core | Several |\n|---|---|---|")
        print(f"| serial, no port | {serial} | |")
        for engine in ENGINES:
            title = "dataflow with priorities or async ops" if engine == "ordered" else engine
            one, several = (engine_size(folder, engine, cores) for cores in (1, 2))
            print(f"| {title} | {one} | {several} |")
        print(f"| async ops add | {with_async - serial} | {with_async - serial} |")
        print("\n| For each op | Flash | RAM |\n|---|---|---|")
        for mode in MODES:
            print("| {} | {:.0f} | {:.0f} |".format(mode, *bytes_an_op(folder, mode)))
        print("\n" + ", ".join(f"{name} {size}" for name, size in structure_sizes(folder)))
        print("Largest stack frame: {} ({})".format(*largest_frame(folder)))


if __name__ == "__main__":
    main()
