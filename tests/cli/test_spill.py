"""Pools that spill, in schedc's own format."""

from pathlib import Path

import pytest
from support.hashing import Batch
from support.npu_kernels import convolution, described, disguised, matmul
from support.shapes import skips
from support.tools import plan, refusal, schedc


def sram_graph(capacity, buffers, ops, **spill):
    """Each op is `reads>writes`, with one letter a buffer; `x` and `y` are the caller's."""
    return {
        "pools": [{"name": "sram", "capacity": capacity, "spill": {"to": "psram", **spill}},
                  {"name": "psram"}],
        "units": [{"name": "dma"}],
        "buffers": [{"name": "x", "size": 8, "role": "input"},
                    {"name": "y", "size": 8, "role": "output"},
                    *({"name": name, **(shape if isinstance(shape, dict) else {"size": shape})}
                      for name, shape in buffers.items())],
        "ops": [{"name": f"op{index}", "reads": list(op.split(">")[0]),
                 "writes": list(op.split(">")[1]), "cycles": 10} for index, op in enumerate(ops)],
    }


def long_skip(capacity=128, **spill):
    """`a` is needed three times, and fits beside neither `b` and `c` nor `d` and `e`."""
    sizes = {"a": 64, "b": 64, "c": 64, "d": 64, "e": 64, "s": 16, "t": 16}
    return sram_graph(capacity, sizes, ["x>a", "a>b", "b>c", "c>s", "as>t", "t>d", "d>e", "ae>y"],
                      **spill)


def moves(report):
    return [step["kind"] for step in report["steps"] if step.get("kind", "join") != "join"]


def test_an_unchanged_buffer_is_written_back_once():
    report = plan(long_skip(unit="dma", cycles=5, cycles_per_byte=0.5))
    assert moves(report) == ["spill_out", "spill_in", "drop", "spill_in"]
    assert (report["traffic"], report["peak"]) == (3 * 64, 128)
    assert 64 <= report["traffic_lower_bound"] <= report["traffic"]
    assert {unit["name"]: unit["busy"] for unit in report["units"]}["dma"] == 3 * 37


def test_a_reloadable_op_is_called_again():
    graph = long_skip()
    graph["ops"][0]["reloadable"] = True
    assert moves(plan(graph)) == ["drop", "reload"] * 2


def test_nothing_spills_when_it_fits():
    assert plan(long_skip(256))["spills"] == 0


def test_dead_bytes_of_a_rewritten_buffer_are_not_copied():
    ops = ["x>a", "a>r", "r>b", "b>c", "c>r", "ra>y"]
    report = plan(sram_graph(128, dict.fromkeys("abcr", 64), ops))
    assert report["traffic"] == 2 * 64


def in_place_graph():
    graph = sram_graph(112, {"a": 48, "b": 16, "c": 96, "d": 96},
                       ["x>a", "a>b", "b>c", "c>d", "d>b", "ab>y"])
    graph["ops"][3]["in_place"] = {"d": "c"}
    return graph


def mixed_graph():
    """A concat that is spilled half written, state, a pin, a pooled input and a pooled output."""
    buffers = {"i": {"size": 32, "role": "input", "pool": "sram"}, "t": 64, "u": 64, "v": 64,
               "l": {"size": 32, "alias": "t"}, "h": {"size": 32, "alias": "t", "offset": 32},
               "s": {"size": 8, "role": "state"}, "p": {"size": 8, "offset": 0},
               "o": {"size": 16, "role": "output", "pool": "sram"}}
    graph = sram_graph(160, buffers, ["is>ls", "l>u", "u>v", "v>h", "t>p", "ip>oy"], unit="dma")
    graph["ops"][2] |= {"parts": 2, "scratch": 0}
    graph["ops"][3] |= {"async": True, "scratch": 8}
    return graph


@pytest.mark.threads
def test_spilled_plans_give_the_serial_bytes():
    batch = Batch()
    for graph, flags in (
        (described(matmul(3, 3, 3)), ["--capacity=L1=512", "--capacity=L0C=256"]),
        (described(convolution(3, 2, 3, 448)), ["--mode", "lanes"]),
        (long_skip(), ["--mode", "levels"]),
        (in_place_graph(), []),
        (mixed_graph(), []),
        (mixed_graph(), ["--replan", "--keep-order"]),
    ):
        assert batch.add(graph, "--effort", "fast", *flags)["spills"] > 0
    batch.run(workers=(0, 4), repeats=2)


def test_a_buffer_takes_a_later_pool_when_the_operands_do_not_fit():
    graph = long_skip()
    graph["buffers"].append({"name": "z", "size": 16, "pool": ["sram", "psram"]})
    graph["ops"][2]["writes"].append("z")
    report = plan(graph)
    assert [buffer["pool"] for buffer in report["buffers"] if buffer["name"] == "z"] == ["psram"]


def test_state_that_is_in_the_way_is_named():
    graph = long_skip()
    graph["buffers"].append({"name": "filter", "size": 16, "role": "state"})
    graph["ops"][0]["writes"].append("filter")
    messages = refusal(graph)
    assert "found no room in pool 'sram' (128 bytes) for the operands of op" in messages
    assert "state and outputs are never spilled: 'filter' (16)" in messages


def test_a_full_spill_pool_is_named():
    assert "pool 'psram' holds 32 bytes, but with what is spilled into it needs 64" in refusal(
        long_skip(), "--capacity", "psram=32")


def test_crowded_pools_are_sampled_without_losing_their_holes():
    """Both pools hold about a thousand buffers at once, and one of them cannot spill."""
    graph = skips(8000)
    graph["pools"] = [{"name": "sram", "capacity": 400000, "spill": {"to": "far"}},
                      {"name": "tight", "capacity": 700000}, {"name": "far"}]
    for buffer in graph["buffers"][::2]:
        buffer["pool"] = "tight"
    report = plan(graph, "--effort", "fast", "--keep-order")
    assert 0 < report["traffic"] < 3 * report["traffic_lower_bound"]
    assert report["pools"][0]["peak"] > 0.95 * 400000


def ends(report):
    return {entry["name"]: entry["end"] for entry in report["ops"]}


def two_skips():
    """`a` or `b` must leave while `c` is there. `b` costs less traffic, but is wanted sooner."""
    graph = sram_graph(224, {"a": 128, "b": 32, "c": 96}, ["x>a", "a>b", "x>c", "b>", "a>y"],
                       unit="dma", cycles=50)
    for index in range(1, 5):
        graph["ops"][index]["after"] = [f"op{index - 1}"]
    graph["ops"][0]["reloadable"] = True
    return graph


@pytest.mark.parametrize("mode", ["dataflow", "levels"])
def test_a_deadline_changes_what_is_spilled(mode):
    graph = two_skips()
    assert plan(graph, "--mode", mode)["traffic"] == 2 * 32
    graph["ops"][3]["deadline"] = 40
    report = plan(graph, "--mode", mode)
    assert report["traffic"] == 128 and ends(report)["op3"] <= 40
    assert "that meets the deadlines" in refusal(graph, "--mode", mode, "--max-traffic", "64")


def test_a_late_spill_is_not_called_impossible():
    graph = long_skip(cycles=50)
    graph["ops"][-1]["deadline"] = 80
    message = refusal(graph)
    assert "one may still exist" in message and "impossible" not in message
    assert "whose spills move" in message and "with large enough pools, every deadline" in message


@pytest.mark.parametrize("handover", [0, 3])
@pytest.mark.parametrize("seed", range(3))
def test_deadlines_around_a_spilled_plan_are_met(seed, handover):
    graph = skips(24, seed) | {"workers": 2, "handover_cycles": handover}
    graph["pools"] = [{"name": "sram", "capacity": 3072, "spill": {"to": "far", "cycles": 20}},
                      {"name": "far"}]
    hidden = plan(graph, "--max-traffic", "1000000", "--effort", "fast")
    assert hidden["spills"] > 0
    for entry in graph["ops"][::4]:
        entry["deadline"] = ends(hidden)[entry["name"]] + 10
    found = ends(plan(graph))
    assert all(found[entry["name"]] <= entry["deadline"] for entry in graph["ops"][::4])


def test_a_spilled_plan_says_that_it_ignores_the_previous_one():
    plan(long_skip())
    again = schedc("graph.json", "--report", "new.json", "--previous", "plan.json")
    assert "--previous is not used: a plan that spills" in again.stderr


def test_plan_files_number_the_ops_and_then_the_buffers():
    graph = long_skip()
    plan(graph, "--npu-plan", "plan")
    order = [int(line) for line in Path("plan/schedule.txt").read_text().split()]
    node_count = len(graph["ops"]) + 2 * len(graph["buffers"])
    assert order[:2] == [len(graph["ops"]) + 2 * 2, 0]
    assert [node for node in order if node >= node_count] == [node_count + k for k in range(4)]
    assert [line.split(":")[0] for line in Path("plan/spill.txt").read_text().split()] == ["2"] * 2


def test_max_effort_does_not_lose_to_the_default():
    """On this kernel the longer search alone ends with more traffic."""
    graph = disguised(convolution(2, 2, 2, 96), 1)
    flags = ["--objective", "traffic", "--capacity", "L1=768"]
    usual, longer = plan(graph, *flags), plan(graph, *flags, "--effort", "max")
    assert longer["traffic"] <= usual["traffic"]
    assert longer["options"]["effort"] == "max"
