"""NPU kernels in the contest's format: plan files, objectives, the readers and their errors."""

import csv
import re
from pathlib import Path

import pytest
from support import npu_kernels
from support.npu_kernels import CAPACITIES, Kernel, attention, convolution, disguised, matmul
from support.npu_plans import Replay
from support.tools import ROOT, build_program, plan, refusal, run, schedc, write_graph

SMALL_L1 = CAPACITIES | {"L1": 1024}


def replayed(graph, *flags, capacities=CAPACITIES, effort="fast"):
    """The report, once the plan files have been replayed and agree with it."""
    limits = [f"--capacity={name}={size}" for name, size in capacities.items()]
    report = plan(graph, "--npu-plan", "plan", "--effort", effort, *limits, *flags)
    replay = Replay(graph, "plan", capacities)
    assert replay.peak == report["peak"]
    if not report["options"]["order_only"]:
        assert (replay.traffic, replay.cycles) == (report["traffic"], report["makespan"])
    assert report["makespan_lower_bound"] <= report["makespan"]
    assert report["traffic_lower_bound"] <= report["traffic"]
    return report


@pytest.mark.parametrize("objective", ["peak", "traffic", "time"])
@pytest.mark.parametrize("graph", [matmul(3, 3, 4), attention(3, 3), convolution(3, 2, 3, 96)],
                         ids=["matmul", "attention", "convolution"])
def test_plan_files_agree_with_the_report(graph, objective):
    report = replayed(disguised(graph, 1), "--objective", objective, capacities=SMALL_L1)
    assert (report["spills"] > 0) == (objective != "peak")
    assert Path("plan/memory.txt").exists() == (objective != "peak")


def test_an_order_alone_empties_the_files_of_an_earlier_plan():
    graph = matmul(3, 3, 4)
    assert replayed(graph, "--keep-order", capacities=SMALL_L1)["spills"] > 0
    plan(graph, "--npu-plan", "plan", "--objective", "peak", "--effort", "fast")
    assert Path("plan/memory.txt").read_text() == Path("plan/spill.txt").read_text() == ""


def test_peak_of_a_matmul_is_one_matrix_and_a_row():
    report = replayed(disguised(matmul(5, 3, 4), 2), "--objective", "peak")
    assert report["peak"] == 128 * (3 * 4 + 4)


def test_bands_are_found_whatever_the_ids():
    graph, flags = matmul(6, 6, 8), ["--objective", "traffic"]
    listed = replayed(graph, *flags, "--keep-order")["traffic"]
    found = [replayed(disguised(graph, seed), *flags)["traffic"] for seed in (1, 2)]
    assert max(found) <= 1.1 * min(found) and max(found) < listed / 2


def test_keep_order_keeps_the_ids_rising():
    graph = matmul(3, 3, 4)
    assert replayed(graph, "--keep-order", capacities=SMALL_L1)["spills"] > 0
    ops = [node["Id"] for node in graph["Nodes"] if "Pipe" in node]
    order = map(int, Path("plan/schedule.txt").read_text().split())
    assert [node for node in order if node in ops] == ops


def test_max_traffic_is_a_limit():
    graph = matmul(3, 3, 4)
    least = replayed(graph, "--objective", "traffic", capacities=SMALL_L1)
    assert replayed(graph, capacities=SMALL_L1)["traffic"] <= 1.1 * least["traffic"]
    fastest = replayed(graph, "--max-traffic", least["traffic"], capacities=SMALL_L1)
    assert fastest["traffic"] <= least["traffic"]
    assert "no plan within --max-traffic 0; the least found moves" in refusal(
        graph, "--capacity", "L1=512", "--max-traffic", 0, "--effort", "fast")


def test_a_changed_load_is_written_back():
    kernel = Kernel()
    changed = kernel.op("SCALE", "VECTOR", 5, kernel.load(600, "UB"))
    kernel.op("COPY_OUT", "MTE3", 5, kernel.load(600, "UB"))
    kernel.op("COPY_OUT", "MTE3", 5, changed)
    report = replayed(kernel.finished(), "--keep-order")
    assert (report["spills"], report["traffic"]) == (1, 1200)


def test_edges_through_alloc_and_free_are_kept():
    kernel = Kernel()
    for _ in range(2):
        kernel.op("COPY_OUT", "MTE3", 5, kernel.load(64))
    kernel.buffer("UB", 8)
    kernel.op("WAIT", "SCALAR", 3, kernel.buffer("L1", 0))
    graph = kernel.finished()
    frees = [node["Id"] for node in graph["Nodes"] if node["Op"] == "FREE"]
    graph["Edges"] += [[frees[1], kernel.allocs[0]], [kernel.allocs[1], kernel.users[3][0]]]
    assert replayed(graph)["makespan"] == 2 * (198 + 5)


def test_an_empty_kernel():
    assert replayed({"Nodes": [], "Edges": []})["makespan"] == 0


HASHING_MAIN = """
#include <stdio.h>
#include "sched.gen.h"

static uint32_t absorb(uint32_t hash, const void *bytes, int32_t size) {
    for (int32_t i = 0; i < size; i++) {
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 16777619U;
    }
    return hash;
}

static void fill(uint32_t hash, void *bytes, int32_t size) {
    for (int32_t i = 0; i < size; i++) {
        hash = hash * 1664525U + 1013904223U;
        ((uint8_t *)bytes)[i] = (uint8_t)(hash >> 24);
    }
}

int main(void) {
    static uint8_t input[1 << 16], output[1 << 16];
    SchedcWorkers workers;
    int32_t status = schedc_workers_start(&workers, 4);
    fill(1, input, sizeof input);
    for (int run = 0; run < 8 && status == 0; run++) {
        fill(2, output, sizeof output);
        status = graph_run(run ? &workers : NULL, &(graph_io){.input = input, .output = output});
        printf("%x\\n", (unsigned)absorb(1, output, sizeof output));
    }
    schedc_workers_stop(&workers);
    return status != 0;
}
"""


def hashing_program(folder):
    """Builds the tables with a kernel for each prototype, which hashes what it reads."""
    kernels = []
    for name, reads, updates, writes in sorted(set(re.findall(
            r"int32_t (npu_\w+_(\d+)r(\d)u(\d+)w)\(", (folder / "sched.c").read_text()))):
        inputs, count = int(reads) + int(updates), int(reads) + int(updates) + int(writes)
        parameters = ", ".join(f"{'const ' * (i < int(reads))}void *p{i}, int32_t n{i}"
                               for i in range(count))
        kernels.append(f"int32_t {name}({parameters}) {{ uint32_t hash = 1;\n"
                       + "".join(f"hash = absorb(hash, p{i}, n{i});\n" for i in range(inputs))
                       + "".join(f"fill(hash, p{i}, n{i});\n" for i in range(int(reads), count))
                       + "return 0; }\n")
    (folder / "kernels.c").write_text(HASHING_MAIN + "".join(kernels))
    return build_program(folder / "sched.c", folder / "kernels.c", output=folder / "run")


@pytest.mark.threads
def test_spilled_tables_give_the_bytes_of_unlimited_caches():
    graph, outputs = convolution(3, 2, 3, 448), set()
    unlimited = [f"--capacity={name}=1MiB" for name in CAPACITIES]
    for folder, flags in ((Path("real"), []), (Path("unlimited"), unlimited)):
        folder.mkdir()
        report = plan(graph, "-o", folder / "sched.c", "--effort", "fast", *flags)
        kinds = {step.get("kind", "call") for step in report["steps"]} - {"call", "join"}
        assert kinds == (set() if flags else {"spill_out", "spill_in", "drop", "reload"})
        outputs |= set(run(hashing_program(folder)).stdout.split())
    assert len(outputs) == 1


def write_csv_pair(graph, case, **dialect):
    with open(f"{case}_Nodes.csv", "w", newline="", encoding="utf-8-sig") as stream:
        columns = ["Id", "Op", "BufId", "Size", "Type", "Pipe", "Cycles", "Bufs"]
        writer = csv.DictWriter(stream, columns, **dialect)
        writer.writeheader()
        writer.writerows(node | {"Bufs": ",".join(map(str, node.get("Bufs", [])))}
                         for node in graph["Nodes"])
    with open(f"{case}_Edges.csv", "w", newline="") as stream:
        csv.writer(stream, **dialect).writerows([["StartNodeId", "EndNodeId"], *graph["Edges"]])


@pytest.mark.parametrize("given, delimiter", [("Case_Nodes.csv", ","), ("Case_Edges.csv", ";")])
def test_either_csv_file_gives_the_plan_of_the_json(given, delimiter):
    graph, flags = matmul(2, 2, 3), ["--contest-names", "--capacity=L1=512", "--effort=fast"]
    write_csv_pair(graph, "Case", delimiter=delimiter)
    schedc(given, "--npu-plan", "csv", *flags)
    schedc(write_graph(graph, "Case.json"), "--npu-plan", "json", *flags)
    for name in ("Case_schedule.txt", "Case_memory.txt", "Case_spill.txt"):
        assert Path("csv", name).read_text() == Path("json", name).read_text() != ""


def test_csv_errors_name_their_place():
    write_csv_pair(matmul(1, 1, 1), "Case")
    nodes = Path("Case_Nodes.csv")
    nodes.write_text(nodes.read_text().replace('"3,1"', "x").replace("MTE2", "", 1))
    messages = refusal(nodes)
    assert "Case_Nodes.csv:4:" in messages and "this node needs its Pipe" in messages
    assert "Bufs must list buffer ids" in messages
    Path("Case_Edges.csv").unlink()
    assert "Case_Edges.csv" in refusal(nodes)
    assert "<case>_Nodes.csv" in refusal(nodes.rename("other.csv"))


def test_a_name_in_another_encoding_never_reaches_the_report():
    write_csv_pair(matmul(1, 1, 1), "Case")
    nodes = Path("Case_Nodes.csv")
    nodes.write_bytes("节点\n".encode("gbk") + nodes.read_text("utf-8-sig").encode())
    schedc(nodes, "--report", "plan.json")
    nodes.write_bytes(nodes.read_bytes().replace(b"MTE2", "搬运".encode("gbk")))
    assert "save the file as UTF-8" in refusal(nodes)


def changed(node_id=None, edge=None, **fields):
    """A load (1) of buffer 0, an op (3) that makes buffer 1 from it, and their FREEs (4, 5)."""
    kernel = Kernel()
    source = kernel.load(600, "UB")
    kernel.vector("EXP", 9, 300, source)
    graph = kernel.finished()
    for changing in node_id or []:
        graph["Nodes"][changing] |= fields
    graph["Edges"] += [edge] if edge else []
    return graph


@pytest.mark.parametrize("graph, message", [
    (changed([0, 4], Size=2000), "buffer 'buf0' needs 2000 bytes, but pool 'UB' holds 1024"),
    (changed([2, 5], Size=500), "the operands of op 'EXP_3' need 1100 bytes together, but pool "
                                "'UB' holds 1024: 'buf0' (600), 'buf1' (500)"),
    (changed(edge=[3, 1]), "the edges form a cycle: 1 (COPY_IN) -> 3 (EXP) -> 1 (COPY_IN)"),
    (changed(edge=[3, 3]), "the edges form a cycle: 3 (EXP) -> 3 (EXP)"),
    (changed(edge=[3, 6]), "no node has the id 6"),
    (changed(edge=[3]), "an edge must be a pair"),
    (changed([3], Id=1), "node id 1 is used twice"),
    (changed([3], Id=9), "node id 9 is out of range"),
    (changed([3], Bufs=[7]), "buffer 7 has no ALLOC"),
    (changed([3], Op="SPILL_IN"), "SPILL_IN belongs in a plan"),
    (changed([3], Cycles=-1), "'Cycles' must be"),
    (changed([2], BufId=0), "buffer 0 has a second ALLOC"),
    (changed([5], BufId=0), "buffer 1 has no FREE"),
    (changed([4], Size=1), "the FREE of buffer 0 differs from its ALLOC"),
    (changed([0, 4], Type="L2"), "Type must be L1, UB, L0A, L0B or L0C, not 'L2'"),
    ({"Nodes": []}, "Edges"),
])
def test_mistakes_are_named(graph, message):
    messages = refusal(graph, "--npu-plan", "plan")
    assert message in messages and re.match(r"graph\.json:\d+:\d+: error: ", messages)
    assert not Path("plan").exists()


def test_an_order_alone_needs_one_buffer_at_a_time_in_l0():
    graph = changed([0, 2, 4, 5], Type="L0C")
    assert "one buffer at a time in 'L0C': op 'EXP_3'" in refusal(
        graph, "--objective", "peak", "--npu-plan", "plan")


@pytest.mark.parametrize("name, graph", [
    ("matmul", matmul(2, 2, 3)),
    ("attention", attention(1, 2)),
    ("convolution", convolution(2, 2, 2, 512)),
], ids=lambda value: value if isinstance(value, str) else "")
def test_examples_are_what_the_generators_give(name, graph):
    assert (ROOT / f"graphs/npu_{name}/graph.json").read_text() == npu_kernels.as_text(graph)
