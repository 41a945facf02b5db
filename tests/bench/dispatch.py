"""Dispatch cost on two threads, beside oneTBB's flow graph, OpenMP tasks and Taskflow.

Taskflow is found in $TASKFLOW_INCLUDE, or else where the C++ compiler looks.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.figures import print_heading, print_row  # noqa: E402
from support.tools import BUILD, ROOT, SHARED, run, schedc  # noqa: E402

SOURCES = Path(__file__).resolve().parent / "dispatch"
MODES = ["dataflow", "lanes", "levels"]
NETWORKS = ["onnx_inception_v2", "gen_nasnet", "gen_randwire_s1"]
LADDER = [12, 25, 50, 100, 200, 400, 800, 1600]  # nanoseconds an op
ROUNDS = 3
EMPTY_ROUNDS = 9  # calls alone feel a busy sibling core the most
MARGIN = 1.05  # by which two workers must beat the serial loop


def synthetic_shapes():
    """Each shape lists every op's predecessors."""
    chance = random.Random(1)
    return {
        "chain": [[op - 1] if op else [] for op in range(1000)],
        "fan": [[]] + [[0]] * 998 + [list(range(1, 999))],
        "tree": [[(op - 1) // 2] if op else [] for op in range(1023)],
        "wavefront": [
            [op - 32] * (op >= 32) + [op - 1] * (op % 32 > 0) for op in range(32 * 32)
        ],
        "random layers": [
            sorted(chance.sample(range(op // 16 * 16 - 16, op // 16 * 16), 3)) if op >= 16 else []
            for op in range(1024)
        ],
        "six ops": [[], [0], [], [2], [3], [1, 4]],
    }


def network_shape(path):
    """The data edges of a real network."""
    writer, shape = {}, []
    for index, op in enumerate(json.loads(path.read_text())["ops"]):
        shape.append(sorted({writer[name] for name in op.get("reads", []) if name in writer}))
        writer.update(dict.fromkeys(op.get("writes", []), index))
    return shape


class Bench:
    def __init__(self, folder, milliseconds):
        self.folder, self.milliseconds = folder, milliseconds
        self.peers = []
        for name in ("timing", "tables"):
            self.compile("cc", "-c", SOURCES / f"{name}.c", "-o", folder / f"{name}.o")
        self.shapes = synthetic_shapes()
        if (SHARED / "graphs").is_dir():
            for name in NETWORKS:
                self.shapes[name] = network_shape(SHARED / "graphs" / f"{name}.json")
        else:
            print("No ../shared/graphs: real networks are skipped.")

    def compile(self, compiler, *words, **options):
        return run(compiler, "-O2", f"-I{ROOT / 'runtime'}", f"-I{SOURCES}", *words, **options)

    def build_peers(self):
        flags = ["-std=c++20", "-fopenmp"]
        if "TASKFLOW_INCLUDE" in os.environ:
            flags.append(f"-I{os.environ['TASKFLOW_INCLUDE']}")
        for peer, header, more in (
            ("oneTBB", "oneapi/tbb/flow_graph.h", ["-DWITH_TBB", "-ltbb"]),
            ("OpenMP", "omp.h", []),
            ("Taskflow", "taskflow/taskflow.hpp", ["-DWITH_TASKFLOW"]),
        ):
            probe = f"#if !__has_include(<{header}>)\n#error\n#endif\n"
            if run("c++", *flags, "-E", "-xc++", "-", input=probe, status=None).returncode:
                print(f"{peer} is not installed, and is skipped.")
            else:
                self.peers += [peer, "Taskflow corun"] if peer == "Taskflow" else [peer]
                flags += more
        objects = [SOURCES / "peers.cpp", self.folder / "timing.o"]
        self.compile("c++", *objects, *flags, "-pthread", "-o", self.folder / "peers")

    def program(self, shape, mode, planned):
        stem = self.folder / f"{shape}-{mode}-{planned}".replace(" ", "_")
        if not stem.exists():
            ops = [
                {"name": f"o{op}", "fn": "work", "cycles": 10, "after": [f"o{p}" for p in before]}
                for op, before in enumerate(self.shapes[shape])
            ]
            graph = {"name": "shape", "workers": planned, "handover_cycles": 2, "ops": ops}
            stem.with_suffix(".json").write_text(json.dumps(graph))
            schedc(stem.with_suffix(".json"), "-o", stem.with_suffix(".c"), "--mode", mode)
            objects = [self.folder / "timing.o", self.folder / "tables.o", BUILD / "libschedc.a"]
            self.compile("cc", stem.with_suffix(".c"), *objects, "-pthread", "-o", stem)
        return stem

    def time(self, side, shape, turns, workers=2, paced=True, stretch=1):
        """Nanoseconds an op, for each size of op. A side is a peer, a mode or "serial"."""
        words, edges = [self.milliseconds * stretch, *turns], None
        if side in self.peers:
            pairs = [f"{p} {op}" for op, before in enumerate(self.shapes[shape]) for p in before]
            edges = "\n".join([str(len(self.shapes[shape])), *pairs])
            command = [self.folder / "peers", side]
        elif side == "serial":
            command = [self.program(shape, "dataflow", 2), 0, 0]
        else:
            command = [self.program(shape, side, workers), workers, int(paced)]
        lines = run(*command, *words, input=edges).stdout.split()
        return [float(line) / len(self.shapes[shape]) for line in lines]

    def best_times(self, sides, shape, turns, stretch=1, count=ROUNDS):
        """Each side's best of several rounds, taken in turn so that all meet the same noise."""
        rounds = [
            {side: self.time(side, shape, turns, stretch=stretch / count) for side in sides}
            for _ in range(count)
        ]
        return {side: [*map(min, *(times[side] for times in rounds))] for side in sides}

    def calibrate(self):
        self.turn_time = self.best_times(["serial"], "chain", [150])["serial"][0] / 150

    def turns(self, nanoseconds):
        return round(nanoseconds / self.turn_time)


def compare_costs(bench, title, nanoseconds):
    sides = ["serial", *MODES, *bench.peers]
    unpaced = [] if nanoseconds else MODES[:2]
    print_heading(
        "Shape", *sides, *(f"{mode} unpaced" for mode in unpaced), "dataflow x", "lanes x",
        title=f"{title}: ns an op, and how many times as fast as the best peer",
    )
    ratios = []
    for shape in bench.shapes:
        turns = [bench.turns(nanoseconds)]
        rows = bench.best_times(sides, shape, turns, count=ROUNDS if nanoseconds else EMPTY_ROUNDS)
        times = {side: row[0] for side, row in rows.items()}
        forced = [bench.time(mode, shape, turns, paced=False)[0] for mode in unpaced]
        best = min(times[peer] for peer in bench.peers)
        ratios.append((best / times["dataflow"], best / times["lanes"]))
        print_row(shape, *times.values(), *forced, *ratios[-1], decimals=2)
    means = [statistics.geometric_mean(column) for column in zip(*ratios)]
    print_row("geometric mean", *[""] * (len(sides) + len(unpaced)), *means, decimals=2)


def compare_break_even(bench):
    sides = [*MODES[:2], *bench.peers]
    print_heading("Shape", *sides,
                  title="Smallest op, in ns, from which two threads beat the serial loop")
    turns = [bench.turns(nanoseconds) for nanoseconds in LADDER]
    for shape in ("fan", "wavefront", "random layers"):
        times = bench.best_times(["serial", *sides], shape, turns, stretch=0.6)
        cells = []
        for side in sides:
            pairs = zip(times[side], times["serial"])
            lost = [i for i, (two, one) in enumerate(pairs) if two * MARGIN > one]
            cells.append([*LADDER, f"over {LADDER[-1]}"][max(lost, default=-1) + 1])
        print_row(shape, *cells)


def loaded_ratios(bench, shape, workers):
    turns = [bench.turns(1000)]
    serial = bench.time("serial", shape, turns)[0]
    return [bench.time(mode, shape, turns, workers, stretch=2)[0] / serial for mode in MODES]


def print_loaded(bench, load, workers):
    """The median round, since the best would hide the stalls that the load causes."""
    for shape in ("wavefront", "random layers", "six ops"):
        rounds = [loaded_ratios(bench, shape, workers) for _ in range(ROUNDS)]
        print_row(load, shape, *map(statistics.median, zip(*rounds)), decimals=2)


def compare_under_load(bench):
    print_heading("Load", "Shape", *MODES,
                  title="Ops of 1 us: time over a serial run under that load")
    print_loaded(bench, "8 workers on 2 cores", 8)
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as hog:
        try:
            print_loaded(bench, "a process holds a core", 2)
        finally:
            hog.kill()


def main():
    parts = {
        "empty": lambda bench: compare_costs(bench, "Empty ops", 0),
        "microsecond": lambda bench: compare_costs(bench, "Ops of 1 us", 1000),
        "break-even": compare_break_even,
        "load": compare_under_load,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--milliseconds", type=int, default=120, help="for each figure")
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.milliseconds)
        bench.build_peers()
        bench.calibrate()
        for name in options.only or parts:
            parts[name](bench)


if __name__ == "__main__":
    main()
