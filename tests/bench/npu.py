"""NPU kernels: the contest's five against the public records, then generated ones by size.

Usage: npu.py [--max] [--disguised] [--large]
  --max        also --effort max on the contest's kernels (about ten minutes)
  --disguised  also those kernels with shuffled ids and renamed ops
  --large      also 360,000 nodes
"""

import json
import math
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.figures import in_scratch_folder, print_heading, print_row, timed  # noqa: E402
from support.npu_kernels import attention, convolution, disguised, matmul  # noqa: E402
from support.tools import SHARED, run, schedc, write_graph  # noqa: E402

CONTEST = SHARED / "npu"

# Peak, traffic, cycles and the traffic at those cycles: the better of the two public solvers
# Abcbaisan/GMCM-25A-Reproduction and VennIntelligence/2025A-kernel-sched.
PUBLIC = {
    "Conv_Case0": (6912, 46872, 476530, 46872),
    "FlashAttention_Case0": (4498, 3584, 36344, 4096),
    "FlashAttention_Case1": (7586, 32512, 152364, 34304),
    "Matmul_Case0": (9216, 12416, 140398, 12416),
    "Matmul_Case1": (34816, 316672, 1683725, 316672),
}

# About 36,000 and 360,000 nodes.
GENERATED = {
    "Matmul": (matmul, (17, 17, 17), (37, 37, 37)),
    "FlashAttention": (attention, (20, 19), (62, 62)),
    "Convolution": (convolution, (42, 4, 12), (220, 4, 24)),
}


def cpu_seconds(*arguments):
    return timed(schedc, *arguments, timeout=900)[0]


def judged(path, *flags):
    """The contest checker's verdict on a fresh plan, and the CPU seconds that the plan took."""
    with tempfile.TemporaryDirectory() as folder:
        seconds = cpu_seconds(path, "--npu-plan", folder, *flags)
        files = [Path(folder, f"{name}.txt") for name in ("schedule", "memory", "spill")]
        verdict = run(sys.executable, CONTEST / "check_npu.py", path, *filter(Path.exists, files))
    return json.loads(verdict.stdout), seconds


def contest_table(title, effort, seed=None):
    print_heading(title, "Peak (public)", "Traffic (public)", "Cycles (public)", "at traffic (cap)",
                  "CPU seconds")
    logs = []
    for name, (peak, traffic, cycles, cap) in PUBLIC.items():
        path = CONTEST / f"{name}.json"
        if seed is not None:
            path = write_graph(json.dumps(disguised(json.loads(path.read_text()), seed)))
        (order, lean, fast), seconds = zip(*(
            judged(path, "--effort", effort, *flags)
            for flags in (["--objective=peak"], ["--objective=traffic"], ["--max-traffic", cap])))
        logs.append(math.log(fast["cycles"] / cycles))
        print_row(name, f"{order['peak_v_stay']:,} ({peak:,})",
                  f"{lean['extra_traffic']:,} ({traffic:,})", f"{fast['cycles']:,} ({cycles:,})",
                  f"{fast['extra_traffic']:,} ({cap:,})", ", ".join(f"{s:.1f}" for s in seconds))
    print(f"\nCycles below the public ones, geometric mean: {1 - math.exp(sum(logs) / 5):.1%}")


def generated_table(size_count):
    print_heading("Generated, shuffled", "Nodes", "Traffic", "Cycles", "Cycle bound", "CPU seconds")
    for name, (generator, *shapes) in GENERATED.items():
        for shape in shapes[:size_count]:
            graph = disguised(generator(*shape), 1)
            Path("kernel.json").write_text(json.dumps(graph))
            seconds = cpu_seconds("kernel.json", "--npu-plan", "plan", "--report", "plan.json")
            report = json.loads(Path("plan.json").read_text())
            figures = (report[key] for key in ("traffic", "makespan", "makespan_lower_bound"))
            print_row(name, len(graph["Nodes"]), *figures, f"{seconds:.1f}")


def main(flags):
    if not CONTEST.is_dir():
        print(f"{CONTEST} is missing: skipping the contest's kernels\n")
    else:
        contest_table("Default effort", "default")
        if "--disguised" in flags:
            contest_table("Default effort, shuffled", "default", seed=1)
        if "--max" in flags:
            contest_table("Max effort", "max")
    generated_table(2 if "--large" in flags else 1)


if __name__ == "__main__":
    with in_scratch_folder():
        main(sys.argv[1:])
