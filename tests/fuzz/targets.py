"""The fuzz targets: one for each reader, with its seeds and the command lines that it runs."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path

import yaml
from support.tools import BUILD, ROOT, plan

SEEDS = ROOT / "tests/fuzz/seeds"


@dataclass
class Target:
    files: list  # where an input is saved
    runs: list  # command lines; the first takes every seed
    seeds: list
    head: str = ""
    importing: str = ""  # a command line of schedc-tvm, which writes what the runs read


def seed(name):
    return (SEEDS / name).read_text(encoding="utf-8")


def compact(value):
    """JSON with an entry a line, which suits the edits in mutate.c."""
    return json.dumps(value, ensure_ascii=False).replace("}, ", "},\n")


def compiling(graph, outputs, variants):
    return [f"{graph} --effort fast {outputs} {variant}".strip() for variant in variants]


def description_target(file, seeds):
    variants = [
        "",
        "--replan",
        "--mode levels",
        "--mode lanes --replan",
        "--objective peak",
        "--keep-order",
        "--objective traffic --html p.html --trace p.trace --dot p.dot",
    ]
    runs = compiling(file, "-o s.c --report p.json", variants)
    others = [f"explain {file} --effort fast", f"tradeoff {file} --effort fast --points 3"]
    return Target([file], runs + others, seeds)


def nest_target(file, seeds, head=""):
    runs = compiling(file, "--report p.json", ["-o s.c", "--hls k.cpp"])
    return Target([file], runs, seeds, head)


def statement_target():
    head = seed("nest.yaml").split("  statement:")[0] + "  statement: >-\n    "
    statements = [
        "C[i][j] += A[i][k] * B[j][k]",
        "C[i][j] = C[i][j] + (A[i][j + k] - 1) * -B[k][3 - j];",
        "C[j][i] += 2 * A[k][2 * i] * B[j][k]",
    ]
    return nest_target("graph.yaml", statements, head)


def npu_target(files, seeds):
    variants = ["", "--objective traffic", "--objective peak"]
    return Target(files, compiling(files[0], "--npu-plan plan", variants), seeds)


def npu_json():
    nodes = []
    for row in csv.DictReader(seed("npu_nodes.csv").splitlines()):
        node = {key: int(cell) if cell.isdigit() else cell for key, cell in row.items() if cell}
        nodes.append({**node, "Bufs": json.loads(f"[{row['Bufs']}]")} if row["Bufs"] else node)
    edges = [json.loads(f"[{line}]") for line in seed("npu_edges.csv").splitlines()[1:]]
    return compact({"Nodes": nodes, "Edges": edges})


def report_target(path):
    Path(path).write_text(seed(path), encoding="utf-8")
    reports = [compact(plan(Path(path), "--mode", mode)) for mode in ("dataflow", "lanes")]
    Path("old.json").write_text(reports[0], encoding="utf-8")
    runs = [
        f"verify {path} input.json",
        f"explain {path} --plan input.json --critical-path --peak",
        "diff old.json input.json",
        f"{path} --effort fast --previous input.json --report p.json",
    ]
    return Target(["input.json"], runs, reports)


def profile_target():
    Path("graph.yaml").write_text(seed("aliases.yaml"), encoding="utf-8")
    events = [
        {"name": "a", "ph": "X", "cat": "aliases", "ts": 0, "dur": 1.5},
        {"name": "e", "ph": "X", "cat": "aliases", "ts": 2, "dur": 4, "args": {"cycles": 400}},
        {"name": "thread_name", "ph": "M"},
    ]
    runs = compiling("graph.yaml", "--profile run.json --report p.json", [""])
    return Target(["run.json"], runs, [compact({"traceEvents": events}), compact(events)])


# Real headers would take most of each run.
TVM_HEAD = """\
typedef signed char int8_t; typedef unsigned char uint8_t;
typedef int int32_t; typedef unsigned uint32_t;
void *TVMBackendAllocWorkspace(int, int, unsigned long long, int, int);
int TVMBackendFreeWorkspace(int, int, void *);
"""


def tvm_target():
    runs = compiling("model.json", "-o s.c", ["", "--replan"])
    seeds = [seed("tvm_planned.txt"), seed("tvm_stacked.txt")]
    return Target(["default_lib1.c"], runs, seeds, TVM_HEAD, "default_lib1.c -o model.json")


def descriptions():
    names = ("aliases", "expressions", "spills", "deadlines", "together")
    return [seed(f"{name}.yaml") for name in names]


def as_json(texts):
    return [compact(yaml.safe_load(text)) for text in texts]


# Each makes its target, and leaves the files that it needs in the current folder.
TARGETS = {
    "yaml": lambda: description_target("graph.yaml", descriptions()),
    "json": lambda: description_target("graph.json", as_json(descriptions())),
    "timeline": lambda: description_target("graph.yaml", [seed("timeline.yaml")]),
    "nest": lambda: nest_target("graph.yaml", [seed("nest.yaml")]),
    "statement": statement_target,
    "npu-json": lambda: npu_target(["kernel.json"], [npu_json()]),
    "npu-csv": lambda: npu_target(
        ["k_Nodes.csv", "k_Edges.csv"], [seed("npu_nodes.csv") + "\f" + seed("npu_edges.csv")]
    ),
    "pack-csv": lambda: Target(
        ["buffers.csv"],
        ["pack buffers.csv --effort fast", "pack buffers.csv --effort fast --capacity 64"],
        [seed("packing.csv")],
    ),
    "report": lambda: report_target("aliases.yaml"),
    "spill-report": lambda: report_target("spills.yaml"),
    "profile": profile_target,
}
if (BUILD / "schedc-tvm").exists():
    TARGETS["tvm"] = tvm_target
