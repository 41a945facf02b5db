"""Time and memory of the compiler by shape and size, then by format, output and command.

Usage: growth.py [--million] [SHAPE...]
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import yaml

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.figures import in_scratch_folder, print_heading, print_row  # noqa: E402
from support.shapes import SHAPES  # noqa: E402
from support.tools import BUILD, ROOT  # noqa: E402

SCHEDC = BUILD / "schedc"


def measure(*command):
    """CPU seconds and peak MB. GNU time starts it, so that this process's memory is not counted."""
    words = ["time", "-f", "%M", "-o", "memory.txt", *map(str, command)]
    _, status, usage = os.wait4(subprocess.Popen(words, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0, words
    return usage.ru_utime + usage.ru_stime, int(Path("memory.txt").read_text()) / 1024


def cell(*command):
    seconds, megabytes = measure(*command)
    return f"{seconds:.3f} s, {megabytes:,.0f} MB"


def by_size(names, sizes):
    print_heading("Shape", *(f"{size:,} ops" for size in sizes))
    for name in names:
        cells = []
        for size in sizes:
            Path("graph.json").write_text(json.dumps(SHAPES[name](size)))
            cells.append(cell(SCHEDC, "graph.json", "-o", "sched.c"))
        print_row(name, *cells)


def by_interface():
    graph = SHAPES["layers"](100_000)
    Path("graph.json").write_text(json.dumps(graph))
    Path("graph.yaml").write_text(yaml.dump(graph, Dumper=yaml.CSafeDumper))
    print_heading("100,000 ops in layers", "CPU and memory")
    for command in (
        "graph.yaml -o sched.c",
        "graph.json -o sched.c --effort fast",
        "graph.json -o sched.c --mode lanes",
        "graph.json -o sched.c --mode levels",
        "graph.json -o sched.c --objective peak",
        "graph.json -o sched.c",
        "graph.json -o sched.c --check",
        "graph.json --report plan.json",
        "graph.json --html plan.html",
        "graph.json --trace trace.json",
        "graph.json --dot graph.dot",
        "graph.json --report new.json --previous plan.json",
        "verify graph.json plan.json",
        "diff plan.json new.json",
        "explain graph.json",
        "tradeoff graph.json",
    ):
        print_row(f"`schedc {command}`", cell(SCHEDC, *command.split()))
    print_row("`cc -O2 -c sched.c`", cell("cc", "-O2", f"-I{ROOT / 'runtime'}", "-c", "sched.c"))


def main():
    names = [word for word in sys.argv[1:] if word in SHAPES]
    sizes = [100, 1000, 10_000, 100_000] + [1_000_000] * ("--million" in sys.argv)
    with in_scratch_folder():
        by_size(names or SHAPES, sizes)
        if not names:
            by_interface()


if __name__ == "__main__":
    main()
