"""Ordinary ops with releases and deadlines."""

import random

import pytest
from support.examples import MODES
from support.timelines import hidden_ops
from support.tools import plan, refusal, schedc


def op(name, cycles, release=0, deadline=None, **more):
    limit = {} if deadline is None else {"deadline": deadline}
    return {"name": name, "cycles": cycles, "release": release, **limit, **more}


def on_unit(*ops):
    return {"units": [{"name": "dma"}], "ops": [{**entry, "unit": "dma"} for entry in ops]}


def starts(graph, *flags):
    """Each op's start, from a plan that is on time."""
    found = {entry["name"]: entry for entry in plan(graph, *flags)["ops"]}
    for entry in graph["ops"]:
        assert found[entry["name"]]["start"] >= entry.get("release", 0)
        assert found[entry["name"]]["end"] <= entry.get("deadline", 2**62)
    return {name: entry["start"] for name, entry in found.items()}


@pytest.mark.parametrize("mode", MODES)
def test_a_unit_idles_for_an_urgent_op(mode):
    graph = on_unit(op("long", 10, 0, 30), op("urgent", 3, 2, 5))
    assert starts(graph, "--mode", mode) == {"urgent": 2, "long": 5}


def test_deadlines_come_before_priorities():
    ops = [op("proud", 5, priority=9), op("due", 5, 0, 5)]
    assert starts({"workers": 1, "ops": ops})["due"] == 0


def test_parts_share_the_workers_to_meet_a_deadline():
    graph = {"workers": 4, "ops": [op("other", 50), op("wide", 102, 0, 26, parts=4)]}
    assert starts(graph)["other"] == 25
    assert "102 cycles needed, 78 free" in refusal(graph, "--workers", "3")


def test_parts_on_a_unit_run_back_to_back():
    assert starts(on_unit(op("a", 9, 0, 13, parts=3), op("b", 4, 0, 4))) == {"b": 0, "a": 4}


def test_a_late_path_is_named():
    ops = [op("a", 5, 10), op("b", 7, after=["a"]), op("c", 2, 0, 20, after=["b"])]
    message = refusal({"ops": ops})
    assert "impossible: op 'c' cannot meet its deadline of 20: it starts at 22" in message
    assert "waits for op 'a', which takes cycles 10 to 15" in message
    assert "would have to be 4 later" in message


def test_a_crowded_unit_is_named_with_only_the_ops_that_crowd_it():
    message = refusal(on_unit(op("a", 6, 0, 10), op("b", 2, 4, 7), op("idle", 1, 0, 99)))
    assert "on unit 'dma': 8 cycles needed, 10 free, but no order" in message
    assert "the deadline of 'a' would have to be 2 later" in message and "'idle'" not in message


def test_a_proof_by_search_names_the_deadlines_that_it_needs():
    ops = [op(name, 6, 0, 10) for name in "abc"] + [op("idle", 1, 0, 99)]
    message = refusal({"workers": 2, "ops": ops})
    assert "impossible: no schedule for 2 workers" in message and "'idle'" not in message
    assert all(f"op '{name}'" in message for name in "abc")


def test_a_long_proof_is_reported_at_the_trouble():
    releases = [i // 3 * 10 for i in range(60)]
    ops = [op(f"o{i}", 6, at, at + (10 if at == 80 else 30)) for i, at in enumerate(releases)]
    first_line = refusal({"workers": 2, "ops": ops}).splitlines()[0]
    assert any(f"the deadline of op 'o{i}', 90" in first_line for i in (24, 25, 26))


def test_barriers_count_in_levels_mode():
    graph = {"workers": 2, "ops": [op("slow", 10), op("a", 1), op("b", 1, 0, 5, after=["a"])]}
    assert starts(graph, "--mode", "lanes")["b"] == 1
    assert "with --mode levels" in refusal(graph, "--mode", "levels")


def test_levels_leave_workers_idle_when_handovers_would_make_an_op_late():
    ops = [op("a", 2), op("b", 2), op("copy", 1, unit="dma"), op("c", 2, 0, 6, after=["a", "b"])]
    graph = {"workers": 2, "handover_cycles": 5, "units": [{"name": "dma"}], "ops": ops}
    assert {entry["unit"] for entry in plan(graph, "--mode", "levels")["ops"]} == {"worker0", "dma"}
    ops[-1]["deadline"] = 5
    assert "no schedule for 2 workers or fewer" in refusal(graph, "--mode", "levels")


def test_a_kept_order_can_be_impossible():
    graph = on_unit(op("first", 5), op("second", 5, 0, 5))
    assert starts(graph)["second"] == 0
    assert "with --keep-order" in refusal(graph, "--keep-order")


def two_chains(deadline, **pool):
    ops, buffers = [], []
    for name in "ab":
        buffers.append({"name": name, "size": 64})
        ops.append(op(f"make_{name}", 10, writes=[name]))
        ops.append(op(f"use_{name}", 10, 0, deadline, reads=[name]))
    return {"workers": 2, "pools": [{"name": "ram", **pool}], "buffers": buffers, "ops": ops}


@pytest.mark.parametrize("objective", ["time", "peak"])
@pytest.mark.parametrize("mode", MODES)
def test_memory_is_shared_only_where_deadlines_allow(mode, objective):
    flags = ["--mode", mode, "--objective", objective]
    assert plan(two_chains(20), *flags)["pools"][0]["size"] == 128
    assert starts(two_chains(40, capacity=64), *flags)
    schedc("verify", "graph.json", "plan.json")


def test_a_plan_that_fits_but_is_late_is_never_emitted():
    message = refusal(two_chains(39, capacity=64))
    assert "both fits the pools and meets the deadline" in message and "impossible" not in message


@pytest.mark.parametrize("units, workers", [(1, 0), (3, 0), (0, 3), (2, 2)])
def test_hidden_schedules_are_found(units, workers):
    assert starts(hidden_ops(200, units, workers, seed=1, reach=3), "--effort", "fast")


def around_a_plan(seed, workers):
    """Deadlines and a capacity that a plan with random priorities is known to meet."""
    rng = random.Random(seed)
    buffers = [{"name": f"b{index}", "size": 16 * rng.randint(1, 8)} for index in range(14)]
    ops = []
    for index, buffer in enumerate(buffers):
        earlier = [other["name"] for other in buffers[max(0, index - 6):index]]
        reads = rng.sample(earlier, min(index, rng.randint(0, 2)))
        ops.append(op(f"o{index}", rng.randint(1, 9), reads=reads, writes=[buffer["name"]]))
    graph = {"workers": workers, "buffers": buffers, "ops": ops}
    ranked = [{**entry, "priority": rng.randint(0, 99)} for entry in ops]
    hidden = plan({**graph, "ops": ranked}, "--effort", "fast")
    for entry in rng.sample(hidden["ops"], 7):
        ops[int(entry["name"][1:])]["deadline"] = entry["end"] + rng.randint(0, 8)
    return graph, hidden["pools"][0]["size"]


@pytest.mark.parametrize("workers", [1, 2])
def test_one_order_is_found_for_deadlines_and_a_capacity_together(workers):
    for seed in range(6):
        graph, size = around_a_plan(seed, workers)
        assert starts(graph, "--capacity", f"arena={size}")
    assert plan(graph, "--objective", "peak")["pools"][0]["size"] <= size
