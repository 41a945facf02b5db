"""How long the C for large graphs takes to compile at -O2, in seconds of CPU."""

import argparse
import os
import resource
import sys
import tempfile

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
from support.shapes import layers  # noqa: E402
from support.tools import ROOT, run, schedc, write_graph  # noqa: E402


def child_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(title, graph, compiler):
    schedc(write_graph(graph), "-o", "sched.c", "--effort", "fast")
    before = child_seconds()
    run(compiler, "-O2", "-Wall", "-Wextra", f"-I{ROOT / 'runtime'}", "-c", "sched.c", timeout=900)
    megabytes = os.path.getsize("sched.c") / 1e6
    print(f"| {title} | {megabytes:.0f} | {child_seconds() - before:.1f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ops", type=int, default=100_000)
    parser.add_argument("--cc", default="gcc")
    options = parser.parse_args()
    print(f"| {options.ops} ops | MB of C | Seconds under {options.cc} |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        graph = layers(options.ops)
        measure("4 kernels", graph, options.cc)
        for op in graph["ops"]:
            del op["fn"]
        measure("a kernel for each op", graph, options.cc)


if __name__ == "__main__":
    main()
