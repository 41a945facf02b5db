"""Every network in ../shared/graphs gives the serial program's bytes, with hashing kernels.

Usage: networks.py [--all-sizes]

Each is compiled as it stands, then run in the three modes on 1, 2, 4 and 8 workers. With
--all-sizes, each is also planned for that many workers, and for the least memory.
"""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.figures import in_scratch_folder, print_heading, print_row  # noqa: E402
from support.hashing import Batch  # noqa: E402
from support.tools import SHARED, schedc  # noqa: E402

MODES = ["dataflow", "levels", "lanes"]
WORKERS = (1, 2, 4, 8)


def main():
    paths = sorted(SHARED.glob("graphs/*.json"))
    if not paths:
        print(f"skipped: no graphs in {SHARED}")
        return
    plans = [[]]
    if "--all-sizes" in sys.argv:
        plans = [["--workers", count] for count in WORKERS] + [["--objective", "peak", "--replan"]]
    with in_scratch_folder():
        batch = Batch()
        for path in paths:
            schedc(path, "-o", "sched.c", "--effort", "fast")
            graph = json.loads(path.read_text(encoding="utf-8"))
            for flags in ([*plan, "--mode", mode] for plan in plans for mode in MODES):
                batch.add(graph, *flags)
        runs = batch.run(WORKERS, repeats=1, optimisation="-O1")
    print_heading("Networks", "Plans", "Runs", "Runs with the serial bytes")
    print_row(len(paths), len(batch.names), runs, runs)


if __name__ == "__main__":
    main()
