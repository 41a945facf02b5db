"""Makespans beside the listed optima of the Standard Task Graph Set.

Some listed values are below a lower bound, and so cannot be reached. They are counted apart.

Usage: makespans.py [EFFORT...]
"""

import csv
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.figures import print_heading, print_row  # noqa: E402
from support.planning import tasks, timed_plan  # noqa: E402
from support.tools import SHARED  # noqa: E402

GRAPHS = SHARED / "task-graphs"


def read_task_graph(path):
    lines = [line.split() for line in path.read_text().splitlines() if not line.startswith("#")]
    rows = [[int(word) for word in line] for line in lines[1:] if line]
    return tasks([row[3:] for row in rows], [row[1] for row in rows])


def measure(effort, cases):
    matched = proved = refuted = 0
    times = []
    for case in cases:
        listed = int(case["optimum"])
        report, seconds = timed_plan(read_task_graph(GRAPHS / case["file"]),
                                     "--workers", case["workers"], "--effort", effort)
        matched += report["makespan"] <= listed
        refuted += report["makespan_lower_bound"] > listed
        proved += report["makespan"] in (listed, report["makespan_lower_bound"])
        times.append(seconds)
    times.sort()
    print_row(effort, len(cases), matched, refuted, proved,
              f"{1000 * times[len(times) // 2]:.1f} ms", f"{1000 * times[-1]:.0f} ms")


def main():
    if not GRAPHS.exists():
        print(f"skipped: {GRAPHS} is missing")
        return
    with open(GRAPHS / "optima.csv", newline="") as table:
        cases = list(csv.DictReader(table))
    print_heading("Effort", "Cases", "At the listed value", "Listed value below our bound",
                  "At the listed value or our bound", "Median time", "Longest")
    for effort in sys.argv[1:] or ["fast", "default"]:
        measure(effort, cases)


if __name__ == "__main__":
    main()
