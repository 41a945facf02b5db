"""Orders, workers and addresses, as the report shows them."""

import random

import pytest
from support.planning import arena, dataflow, generated, tasks
from support.random_graphs import random_graph
from support.tools import plan, refusal, schedc, write_graph


def by_name(entries):
    return {entry["name"]: entry for entry in entries}


def order(report):
    return [op["name"] for op in report["ops"]]


def branches(count=4, workers=4):
    """Each branch makes a large value and reduces it; all the large ones are listed first."""
    inputs = [set()] * count + [{index} for index in range(count)] + [set(range(count, 2 * count))]
    graph = dataflow(inputs, [1024] * count + [16] * (count + 1), [10] * len(inputs))
    return graph | {"workers": workers}


def test_one_worker_gets_the_order_of_least_peak():
    pool = plan(branches(workers=1))["pools"][0]
    assert (pool["size"], pool["lower_bound"], pool["proved_least"]) == (1088, 1088, True)


def test_keep_order_keeps_it():
    report = plan(branches(), "--keep-order")
    assert order(report) == [f"n{index}" for index in range(9)]
    assert arena(report) == 4 * 1024 + 16


@pytest.mark.parametrize("flags, size, makespan", [
    ([], 4160, 30),
    (["--objective", "traffic"], 4160, 30),
    (["--capacity", 2200], 2112, 50),
    (["--objective", "peak"], 1088, 90),
])
def test_speed_is_given_up_only_as_asked(flags, size, makespan):
    report = plan(branches(), *flags)
    assert (arena(report), report["makespan"]) == (size, makespan)
    assert report["makespan_lower_bound"] == 30


@pytest.mark.parametrize("last_cycles, size", [(100, 4160), (10000, 1088)])
def test_two_percent_of_the_time_may_buy_memory(last_cycles, size):
    graph = branches()
    graph["ops"][-1]["cycles"] = last_cycles
    assert arena(plan(graph)) == size


def test_a_worker_waits_when_that_is_faster():
    graph = tasks([[], [], [], [], []], [3, 3, 2, 2, 2]) | {"workers": 2}
    report = plan(graph)
    assert report["makespan"] == report["makespan_lower_bound"] == 6


@pytest.mark.parametrize("handover, makespan, workers", [(0, 12, 2), (3, 15, 2), (50, 22, 1)])
def test_handovers_are_paid_only_where_they_gain(handover, makespan, workers):
    graph = tasks([[], [0], [0], [1, 2]], [1, 10, 10, 1])
    report = plan(graph | {"workers": 2, "handover_cycles": handover})
    assert report["makespan"] == makespan
    assert len({op["unit"] for op in report["ops"]}) == workers


def test_parts_share_the_workers_and_async_ops_hold_none():
    graph = tasks([[], [], []], [40, 20, 20]) | {"workers": 2}
    graph["ops"][0]["parts"] = 4
    graph["ops"][1]["async"] = graph["ops"][2]["async"] = True
    assert plan(graph)["makespan"] == 20


def test_a_unit_runs_an_ops_parts_back_to_back():
    graph = tasks([[], [], [1]], [8, 1, 30]) | {"units": [{"name": "npu"}]}
    graph["ops"][0] |= {"unit": "npu", "parts": 4}
    graph["ops"][1] |= {"unit": "npu", "release": 3}
    ops = by_name(plan(graph)["ops"])
    assert (ops["n1"]["start"], ops["n0"]["start"], ops["n0"]["end"]) == (3, 4, 12)


def test_priority_gives_way_only_to_capacity():
    graph = branches(workers=1)
    for rank, op in enumerate(graph["ops"][:4]):
        op["priority"] = 1 + rank
    assert order(plan(graph))[:4] == ["n3", "n2", "n1", "n0"]
    assert arena(plan(graph, "--capacity", 1100)) == 1088


def test_reuse_prefers_edges_that_are_implied():
    chains = dataflow([set(), set()] + [{index} for index in range(10)], [64] * 12,
                      [3, 5, 7, 2, 4, 4, 1, 6, 5, 3, 2, 2])
    report = plan(chains | {"workers": 2})
    assert arena(report) == 256
    assert {edge["kind"] for edge in report["edges"]} == {"RAW"}


def relu_chain(**changes):
    graph = dataflow([set(), {0}, {1}], [64, 64, 64]) | {"workers": 1}
    graph["ops"][1]["in_place"] = {"t1": "t0"}
    graph["ops"][2]["in_place"] = {"t2": "t1"}
    for buffer in graph["buffers"]:
        buffer |= changes.get(buffer["name"], {})
    return graph


@pytest.mark.parametrize("changes, size", [
    ({}, 64),
    ({"t0": {"offset": 32}}, 96),
    ({"t2": {"role": "output", "pool": "arena"}}, 64),
    ({"t2": {"size": 80}}, 144),
    ({"t0": {"role": "state"}}, 128),
])
def test_in_place_is_taken_where_it_is_allowed(changes, size):
    assert arena(plan(relu_chain(**changes))) == size


def test_in_place_waits_for_the_other_readers():
    graph = relu_chain()
    graph["ops"].append({"name": "peek", "reads": ["t0"]})
    report = plan(graph)
    assert (arena(report), order(report)) == (64, ["n0", "peek", "n1", "n2"])
    assert arena(plan(graph, "--keep-order")) == 128


def two_pools(sizes, fast, slow=None):
    graph = dataflow([set()] * len(sizes) + [set(range(len(sizes)))], [*sizes, 0])
    for buffer in graph["buffers"]:
        buffer["pool"] = ["fast", "slow"]
    limit = {"capacity": slow} if slow else {}
    return graph | {"pools": [{"name": "fast", "capacity": fast}, {"name": "slow"} | limit]}


@pytest.mark.parametrize("graph, sizes", [
    (two_pools([64, 48, 48], 1000), [160, 0]),
    (two_pools([64, 48, 48], 112), [112, 48]),
    (two_pools([64, 48, 48], 96, 64), [96, 64]),
])
def test_buffers_take_the_best_pool_that_lets_all_fit(graph, sizes):
    assert [pool["size"] for pool in plan(graph)["pools"]] == sizes


def test_the_order_serves_the_pool_that_is_short():
    graph = dataflow([set(), {0}, set(), {2}, {1, 3}], [512, 1024, 512, 1024, 0]) | {"workers": 4}
    graph["pools"] = [{"name": "big"}, {"name": "small", "capacity": 512}]
    graph["buffers"][0]["pool"] = graph["buffers"][2]["pool"] = "small"
    assert [pool["size"] for pool in plan(graph)["pools"]] == [2048, 512]


def test_replan_is_no_worse_than_a_declared_plan():
    graph = generated("wide", 150) | {"workers": 1}
    report = plan(graph)
    for buffer in report["buffers"]:
        by_name(graph["buffers"])[buffer["name"]]["offset"] = buffer["offset"]
    graph["ops"] = [by_name(graph["ops"])[name] for name in order(report)]
    assert arena(plan(graph, "--replan", "--effort", "fast")) <= arena(report)


def test_an_overflow_says_what_is_live_and_that_it_is_proved():
    message = refusal(branches(), "--capacity", 1000)
    assert "pool 'arena': it needs 1088 bytes, 88 more than the capacity of 1000" in message
    assert "proved impossible: every order needs at least 1088 bytes" in message
    assert "at the peak, 1088 bytes are live while 'n" in message
    assert message.count("is live then") == 5 and "graph.json:" in message.splitlines()[-3]


def test_an_overflow_that_is_not_proved_says_so():
    graph = generated("wide", 100)
    bound = plan(graph, "--effort", "fast")["pools"][0]["lower_bound"]
    message = refusal(graph, "--capacity", bound, "--effort", "fast")
    assert "one may exist" in message and "proved" not in message


def test_names_do_not_change_the_plan():
    graph = generated("cells", 40)
    first = plan(graph, "--effort", "fast")
    for index, op in enumerate(graph["ops"]):
        op["name"] = f"z{999 - index}"
    second = plan(graph, "--effort", "fast")
    assert first["buffers"] == second["buffers"]
    assert [op | {"name": ""} for op in first["ops"]] == [op | {"name": ""} for op in second["ops"]]


def test_each_tradeoff_row_is_what_its_capacity_gives():
    table = schedc("tradeoff", write_graph(branches())).stdout
    rows = [line.split() for line in table.splitlines()]
    points = [(int(row[0]), int(row[1])) for row in rows[1:]]
    assert points == [(1088, 90), (2112, 50), (4160, 30)]
    for point, row in zip(points, rows[1:]):
        report = plan(branches(), *row[3:])
        assert (arena(report), report["makespan"]) == point


def test_overlapping_pins_count_towards_the_bound():
    graph = dataflow([set(), {0}, {1}], [64, 64, 64]) | {"workers": 1}
    for buffer, offset in zip(graph["buffers"], [0, 64, 0]):
        buffer["offset"] = offset
    graph["ops"][1]["scratch"] = 256
    pool = plan(graph)["pools"][0]
    assert (pool["size"], pool["lower_bound"]) == (384, 384)


def test_new_lanes_keep_placements_apart():
    """Scheduling again after placement once let a partly read value overlap its successor."""
    graph = random_graph(1238)
    graph["pools"][0].pop("spill", None)
    flags = ["--replan", "--capacity", 281, "--report", "plan.json"]
    result = schedc(write_graph(graph), *flags, status=None)
    assert result.returncode == 0 or "does not fit" in result.stderr


@pytest.mark.parametrize("family, change, flags, divisor", [
    ("wide", lambda graph: graph | {"handover_cycles": 300}, [], 30),
    ("tree", dict, ["--workers", 16], 30),
    ("tree", dict, ["--mode", "levels"], 5),
], ids=["handovers", "many workers", "levels"])
def test_a_long_graph_is_fast_with_few_of_its_bytes_live(family, change, flags, divisor):
    graph = change(generated(family, 4000))
    report = plan(graph, "--effort", "fast", *flags)
    assert report["makespan"] < 1.1 * report["makespan_lower_bound"]
    assert arena(report) < sum(buffer["size"] for buffer in graph["buffers"]) / divisor


def test_units_run_only_as_far_ahead_as_speed_needs():
    choose = random.Random(2)
    inputs = [{index - choose.randint(1, reach) for reach in (30, 300) if reach <= index}
              for index in range(4000)]
    graph = dataflow(inputs, [512] * 4000, [choose.randint(1, 100) for _ in inputs])
    graph["units"] = [{"name": f"u{index}"} for index in range(4)]
    for op in graph["ops"]:
        op["unit"] = f"u{choose.randrange(4)}"
    report = plan(graph, "--effort", "fast")
    assert report["makespan"] < 1.05 * report["makespan_lower_bound"]
    assert arena(report) < 700 * 512  # about 1,000 buffers are live when nothing holds them back


def test_one_op_writes_thousands_of_buffers_in_place():
    old, new = ([f"{letter}{index}" for index in range(5000)] for letter in "ab")
    report = plan({
        "buffers": [{"name": name, "size": 64} for name in old + new],
        "ops": [{"name": "make", "writes": old},
                {"name": "update", "reads": old, "writes": new, "in_place": dict(zip(new, old))},
                {"name": "use", "reads": new}]})
    assert arena(report) == 5000 * 64


def test_a_long_graph_packs_as_tightly_as_a_short_one():
    pool = plan(generated("cells", 10000))["pools"][0]
    assert pool["size"] <= 1.02 * pool["peak"]
