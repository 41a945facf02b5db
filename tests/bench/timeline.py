"""Timelines and deadlines: success on hidden schedules beside plain deadline order, and speed.

Usage: timeline.py [--long]
"""

import json
import random
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support import timelines  # noqa: E402
from support.figures import print_heading, print_row, timed  # noqa: E402
from support.tools import BUILD, run, schedc  # noqa: E402

LONG = "--long" in sys.argv
SOLVED_COLUMNS = ("schedc", "Median seconds", "Worst")


def compile_graph(graph, folder, *outputs):
    """Returns the result and the CPU seconds."""
    (folder / "graph.json").write_text(json.dumps(graph), encoding="utf-8")
    outputs = outputs or ("--report", "plan.json")
    seconds, result = timed(schedc, "graph.json", *outputs, status=None, cwd=folder)
    return result, seconds


def solve(graph, folder):
    """Whether a graph that has a schedule got one, and the CPU seconds."""
    result, seconds = compile_graph(graph, folder)
    assert result.returncode == 0 or "budget" in result.stderr, result.stderr
    if result.returncode == 0 and "timeline" in graph:
        timelines.check_report(graph, json.loads((folder / "plan.json").read_text("utf-8")))
    return result.returncode == 0, seconds


def solve_all(graphs, folder):
    """How many got a schedule, and the median and worst seconds."""
    solved, times = zip(*(solve(graph, folder) for graph in graphs))
    return f"{sum(solved)}/{len(solved)}", statistics.median(times), max(times)


def print_timelines(name, plays, graphs, folder):
    plain = f"{sum(map(timelines.deadline_order_works, graphs))}/{len(graphs)}"
    print_row(name, plays, plain, *solve_all(graphs, folder))


def random_shape(seed):
    pick = random.Random(seed).choice
    shape = timelines.Shape(
        channels=pick([4, 6, 8, 12, 16, 24, 32, 52, 64, 100]),
        loads=pick([(1, 10), (5, 40), (14, 14), (20, 60), (100, 140), (9, 350), (10, 1000)]),
        switch=pick([0, 2, 5, 10, 30]),
        rhythm=pick(["random", "late", "early", "bursts", "chords"]),
        ttl_share=pick([0, 0.1, 0.3, 0.5]),
        play_cycles=pick([1, 4, 15]),
    )
    return timelines.hidden_timeline(shape, 2000, seed)


def hidden_schedules(folder):
    print_heading("Hidden schedules, 95% busy", "PLAYs", "Deadline order", *SOLVED_COLUMNS)
    for name, shape in timelines.SHAPES.items():
        for plays, count in ((5, 40), (200, 10), (2000, 4)):
            seeds = range(1000, 1000 + count * (10 if LONG else 1))
            graphs = [timelines.hidden_timeline(shape, plays, seed) for seed in seeds]
            print_timelines(name, plays, graphs, folder)
    graphs = [random_shape(seed) for seed in range(1000, 1400 if LONG else 1040)]
    print_timelines("random shapes", 2000, graphs, folder)


def ordinary_ops(folder):
    print_heading("Ordinary ops, 95% busy", "Ops", *SOLVED_COLUMNS)
    for name, units, workers, edge_share in (
        ("1 unit, no edges", 1, 0, 0),
        ("1 unit", 1, 0, 0.3),
        ("3 units", 3, 0, 0.3),
        ("4 workers", 0, 4, 0.3),
        ("2 units, 2 workers", 2, 2, 0.3),
    ):
        for count in (100, 2000):
            seeds = range(1000, 1020 if LONG else 1003)
            graphs = [timelines.hidden_ops(count, units, workers, s, edge_share) for s in seeds]
            print_row(name, count, *solve_all(graphs, folder))


def experiment(plays, boards, epochs, stretch=1):
    """Boards of six channels, about half busy, with every time multiplied by `stretch`."""
    rng = random.Random(plays)
    names = [f"rwg{index}" for index in range(boards)]
    listed = []
    for epoch in range(epochs):
        events = []
        for board in names:
            at = 100 if epoch == 0 else 0
            for index in range(plays // boards // epochs):
                event = timelines.play(f"c{index % 6}", at * stretch, rng.randint(9, 40) * stretch)
                events.append({**event, "name": f"{board}.{epoch}.{index}", "board": board,
                               "cycles": 15 * stretch, "args": [index % 6, index]})
                at += rng.randint(60, 110)
        listed.append({"events": events})
    slaves = [{"name": name, "sync_cycles": 8, "load_switch": 3 * stretch} for name in names]
    return {"timeline": {"boards": [{"name": "main", "master": True}, *slaves], "epochs": listed}}


def speed(folder):
    print_heading("`-o sched.c`", "Seconds")
    few, many = timelines.SHAPES["few channels"], timelines.SHAPES["mixed lengths"]
    for name, make in (
        ("400 PLAYs, 10 boards, 4 epochs", lambda: experiment(400, 10, 4)),
        ("10,000 PLAYs, 1 board", lambda: experiment(10000, 1, 1)),
        ("100,000 PLAYs, 1 board", lambda: experiment(100000, 1, 1)),
        ("100,000 PLAYs, 1 board, times x 1,000,000", lambda: experiment(100000, 1, 1, 10**6)),
        ("100,000 PLAYs, 10 boards, 1,000 epochs", lambda: experiment(100000, 10, 1000)),
        ("100,000 PLAYs, 1 board, 95% busy, 4 channels",
         lambda: timelines.hidden_timeline(few, 100000, 1)),
        ("100,000 PLAYs, 1 board, 95% busy, 32 channels",
         lambda: timelines.hidden_timeline(many, 100000, 1)),
    ):
        graph = make()
        runs = [compile_graph(graph, folder, "-o", "sched.c")]
        if runs[0][1] < 2:
            runs.append(compile_graph(graph, folder, "-o", "sched.c"))
        assert all(result.returncode == 0 for result, _ in runs), runs[0][0].stderr
        print_row(name, min(seconds for _, seconds in runs))


def brute_force():
    for suite in ("timeline", "deadline"):
        lines = run(BUILD / "unit", f"{suite}.verdicts_agree").stdout.splitlines()
        print("Agreed with brute force on", next(line for line in lines if "scheduled" in line))


def main():
    brute_force()
    with tempfile.TemporaryDirectory() as name:
        for part in (hidden_schedules, ordinary_ops, speed):
            part(Path(name))


if __name__ == "__main__":
    main()
