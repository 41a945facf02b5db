"""How long the C for large graphs takes to compile at -O2, in seconds of CPU."""

import argparse
import os
import sys

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
from support.figures import in_scratch_folder, print_heading, print_row, timed  # noqa: E402
from support.shapes import layers  # noqa: E402
from support.tools import ROOT, run, schedc, write_graph  # noqa: E402


def measure(title, graph, compiler):
    schedc(write_graph(graph), "-o", "sched.c", "--effort", "fast")
    flags = ["-O2", "-Wall", "-Wextra", f"-I{ROOT / 'runtime'}"]
    seconds, _ = timed(run, compiler, *flags, "-c", "sched.c", timeout=900)
    megabytes = os.path.getsize("sched.c") / 1e6
    print_row(title, f"{megabytes:.0f}", f"{seconds:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ops", type=int, default=100_000)
    parser.add_argument("--cc", default="gcc")
    options = parser.parse_args()
    print_heading(f"{options.ops} ops", "MB of C", f"Seconds under {options.cc}")
    with in_scratch_folder():
        graph = layers(options.ops)
        measure("4 kernels", graph, options.cc)
        for op in graph["ops"]:
            del op["fn"]
        measure("a kernel for each op", graph, options.cc)


if __name__ == "__main__":
    main()
