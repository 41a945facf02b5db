"""Makespans beside the proved optima of the Standard Task Graph Set.

Usage: makespans.py [EFFORT...]
"""

import csv
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.planning import tasks, timed_plan  # noqa: E402
from support.tools import SHARED  # noqa: E402

GRAPHS = SHARED / "task-graphs"


def read_task_graph(path):
    lines = [line.split() for line in path.read_text().splitlines() if not line.startswith("#")]
    rows = [[int(word) for word in line] for line in lines[1:] if line]
    return tasks([row[3:] for row in rows], [row[1] for row in rows])


def measure(effort, cases):
    optimal = proved = 0
    excess, times = [], []
    for case in cases:
        optimum = int(case["optimum"])
        report, seconds = timed_plan(read_task_graph(GRAPHS / case["file"]),
                                     "--workers", case["workers"], "--effort", effort)
        assert optimum <= report["makespan"], case
        optimal += report["makespan"] == optimum
        proved += report["makespan"] == report["makespan_lower_bound"]
        excess.append(report["makespan"] / optimum - 1)
        times.append(seconds)
    times.sort()
    print(f"| {effort} | {optimal} of {len(cases)} | {proved} | {max(excess):.1%} "
          f"| {1000 * times[len(times) // 2]:.1f} ms | {1000 * times[-1]:.0f} ms |", flush=True)


def main():
    if not GRAPHS.exists():
        print(f"skipped: {GRAPHS} is missing")
        return
    with open(GRAPHS / "optima.csv", newline="") as table:
        cases = list(csv.DictReader(table))
    print("| Effort | Optimal | Proved by the bound | Worst excess | Median time | Longest |")
    print("|---" * 6 + "|")
    for effort in sys.argv[1:] or ["fast", "default"]:
        measure(effort, cases)


if __name__ == "__main__":
    main()
