"""Arena sizes on one worker, and speed-ups on two, beside other planners' published figures.

Usage: arenas.py [one] [two] [generated] [previous] [--max]
With --max, the generated graphs are also planned at the greatest effort, which takes minutes.
"""

import csv
import json
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.figures import print_heading, print_row  # noqa: E402
from support.planning import FAMILIES, arena, generated, timed_plan  # noqa: E402
from support.planning import changed_lines, with_new_op  # noqa: E402
from support.tools import SHARED, schedc, write_graph  # noqa: E402

GRAPHS = SHARED / "graphs"


def one_worker():
    print_heading("Graph", "Ops", "TFLite Micro", "TVM", "Best known", "schedc", "Bound", "Seconds")
    with open(GRAPHS / "arenas.csv", newline="") as table:
        for row in csv.DictReader(table):
            report, seconds = timed_plan(GRAPHS / f"{row['graph']}.json", "--workers", 1)
            keys = ("ops", "tflite_micro", "tvm_hill_climb", "best_known")
            peers = (int(row[key]) for key in keys)
            print_row(row["graph"], *peers, arena(report), report["pools"][0]["lower_bound"],
                      f"{seconds:.3f}")


def listed_speed_ups():
    """The rows of the table in the data's README."""
    for line in (GRAPHS / "README.md").read_text().splitlines():
        cells = [cell.strip().replace(",", "") for cell in line.strip("|").split("|")]
        if len(cells) == 4 and (GRAPHS / f"{cells[0]}.json").exists():
            yield cells[0], float(cells[1]), int(cells[2]), int(cells[3].split()[-1])


def two_workers():
    print_heading("Graph", "Listed speed-up", "Listed live bytes", "Capacity", "Speed-up", "Arena",
                  "Seconds", "Speed-up, no capacity", "Arena", "Seconds")
    for name, speed_up, live, capacity in listed_speed_ups():
        path = GRAPHS / f"{name}.json"
        work = sum(op["cycles"] for op in json.loads(path.read_text())["ops"])
        cells = []
        for flags in (["--capacity", capacity], []):
            report, seconds = timed_plan(path, "--workers", 2, *flags)
            cells += [f"{work / report['makespan']:.3f}", arena(report), f"{seconds:.3f}"]
        print_row(name, f"{speed_up:.2f}", live, capacity, *cells)


def generated_graphs():
    efforts = ["fast", "default"] + ["max"] * ("--max" in sys.argv)
    print_heading("Family", "Ops", "Listed order", *efforts, "Bound")
    for family in FAMILIES:
        for count in (100, 1000):
            graph = generated(family, count)
            listed, _ = timed_plan(graph, "--keep-order")
            runs = [timed_plan(graph, "--workers", 1, "--effort", effort) for effort in efforts]
            print_row(family, count, arena(listed),
                      *(f"{arena(report):,} in {seconds:.2f} s" for report, seconds in runs),
                      runs[-1][0]["pools"][0]["lower_bound"])


def tables_of(graph, folder, *flags):
    schedc(write_graph(graph, folder / "graph.json"), "-o", folder / "sched.c", *flags)
    return (folder / "sched.c").read_text()


def small_changes():
    print_heading("One op added to", "Workers", "Lines changed afresh", "With --previous", "Most")
    for name in ("gen_randwire_s1", "onnx_shufflenet", "onnx_inception_v2"):
        graph = json.loads((GRAPHS / f"{name}.json").read_text())
        edits = [with_new_op(graph, len(graph["ops"]) * tenth // 10) for tenth in range(1, 10, 2)]
        for workers in (1, 2):
            with tempfile.TemporaryDirectory() as text:
                folder, flags = Path(text), ["--workers", workers]
                old = tables_of(graph, folder, *flags, "--report", folder / "old.json")
                afresh, kept = (
                    [changed_lines(old, tables_of(edit, folder, *flags, *more)) for edit in edits]
                    for more in ([], ["--previous", folder / "old.json"]))
            print_row(name, workers, statistics.median(afresh), statistics.median(kept), max(kept))


def main():
    tables = {"one": one_worker, "two": two_workers, "generated": generated_graphs,
              "previous": small_changes}
    for name in [word for word in sys.argv[1:] if word in tables] or tables:
        if name == "generated" or GRAPHS.exists():
            tables[name]()
        else:
            print(f"skipped '{name}': {GRAPHS} is missing")


if __name__ == "__main__":
    main()
