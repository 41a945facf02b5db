"""Edges, depths and the mistakes that only the order of ops shows."""

import re
from pathlib import Path

import pytest
from support.examples import DEMO
from support.tools import plan, refusal, schedc, write_graph


def op(name, reads="", writes="", **more):
    return {"name": name, "reads": reads.split(), "writes": writes.split(), **more}


def buffer(name, size=16, **more):
    return {"name": name, "size": size, **more}


def edges(report):
    return {(edge["from"], edge["to"], edge["kind"]) for edge in report["edges"]}


def offsets(report):
    return {entry["name"]: entry["offset"] for entry in report["buffers"]}


def test_demo_keeps_its_storage_and_gains_an_edge():
    report = plan(DEMO)
    depths = {entry["name"]: entry["depth"] for entry in report["ops"]}
    assert [depths[f"n{index}"] for index in range(6)] == [1, 2, 1, 3, 4, 5]
    assert {"from": "n1", "to": "n3", "kind": "WAR", "buffer": "sid_1"} in report["edges"]
    assert (report["makespan"], report["pools"][0]["size"]) == (5, 36)


def test_demo_replanned_loses_the_edge():
    report = plan(DEMO, "--replan")
    assert ("n1", "n3", "WAR") not in edges(report)
    assert report["makespan"] == 4


@pytest.mark.parametrize("flags", [[], ["--replan"]])
def test_halves_of_a_concat_are_independent_and_keep_their_distance(flags):
    graph = {
        "buffers": [
            buffer("whole", 32),
            buffer("low", alias="whole"),
            buffer("high", alias="whole", offset=16),
        ],
        "ops": [op("a", writes="low"), op("b", writes="high"), op("c", reads="whole")],
    }
    report = plan(graph, *flags)
    assert edges(report) == {("a", "c", "RAW"), ("b", "c", "RAW")}
    assert offsets(report)["high"] - offsets(report)["low"] == 16


def test_replan_keeps_a_reshape_in_place():
    graph = {
        "buffers": [buffer("flat"), buffer("square", alias="flat")],
        "ops": [op("a", writes="flat"), op("reshape", "flat", "square"), op("c", reads="square")],
    }
    report = plan(graph, "--replan")
    assert offsets(report)["flat"] == offsets(report)["square"]
    assert report["pools"][0]["size"] == 16


def test_each_kind_is_named_and_implied_edges_are_dropped():
    graph = {
        "units": [{"name": "dma"}],
        "buffers": [buffer("y", role="output")],
        "ops": [
            op("first", writes="y"),
            op("again", writes="y"),
            op("look", reads="y"),
            op("last", writes="y", after=["first"]),
            op("send", unit="dma", after=["last"]),
            op("other", unit="dma", after=["send"]),
        ],
    }
    assert edges(plan(graph)) == {
        ("first", "again", "WAW"),
        ("again", "look", "RAW"),
        ("look", "last", "WAR"),
        ("last", "send", "after"),
        ("send", "other", "unit"),
    }


def test_empty_state_orders_its_users_and_an_empty_temp_does_not():
    def graph(role):
        ops = [op("a", writes="port"), op("b", "port", "port")]
        return {"buffers": [buffer("port", 0, role=role)], "ops": ops}

    assert edges(plan(graph("state"))) == {("a", "b", "RAW")}
    assert edges(plan(graph("temp"))) == set()


def readers_then_writers(count):
    slices = [buffer(f"s{index}", 1, alias="all", offset=index) for index in range(count)]
    readers = [op(f"r{index}", reads="all") for index in range(count)]
    writers = [op(f"w{index}", writes=f"s{index}") for index in range(count)]
    return {"buffers": [buffer("all", count, role="inout"), *slices], "ops": readers + writers}


def test_a_join_is_listed_as_its_edges_until_they_are_too_many():
    small = plan(readers_then_writers(20), "--effort", "fast")
    assert len(small["edges"]) == 400 and len(small["steps"]) == 41
    assert {(edge["kind"], edge["buffer"]) for edge in small["edges"]} == {("WAR", "all")}
    large = plan(readers_then_writers(400), "--effort", "fast")
    assert not large["edges_complete"] and len(large["steps"]) == 801


def test_parts_keep_the_kind_and_buffer_of_their_edges():
    graph = {
        "buffers": [buffer("x", role="inout")],
        "ops": [op("a", reads="x", parts=9, cycles=90), op("b", writes="x", parts=9, cycles=90)],
    }
    assert plan(graph)["edges"] == [{"from": "a", "to": "b", "kind": "WAR", "buffer": "x"}]


def test_unwritten_bytes_are_reported_once_with_their_range():
    graph = {
        "buffers": [buffer("whole", 32), buffer("low", alias="whole"), buffer("y", role="output")],
        "ops": [op("a", writes="low"), op("b", reads="whole"), op("c", reads="whole")],
    }
    messages = refusal(graph)
    assert messages.count("error:") == 2
    assert "op 'b' reads 'whole', but no earlier op writes its bytes 16 to 31" in messages
    assert "no op writes the output 'y'" in messages


def test_a_writer_listed_too_late_is_pointed_out():
    graph = {"buffers": [buffer("t")], "ops": [op("use", reads="t"), op("make", writes="t")]}
    assert "op 'make' writes it later" in refusal(graph)


@pytest.mark.parametrize("flags", [[], ["--replan"]])
@pytest.mark.parametrize(
    "role, ops, message",
    [
        ("temp", [op("a", writes="x"), op("b", writes="y"), op("c", reads="x")], "op 'b' destroys"),
        ("temp", [op("a", writes="x y")], "op 'a' writes both"),
        ("output", [op("a", writes="x"), op("b", writes="y")], "the caller reads after the run"),
        ("state", [op("a", writes="y"), op("b", writes="x")], "state keeps its bytes"),
        (
            "temp",
            [op("a", writes="x"), op("b", scratch=[{"offset": 0, "size": 4}]), op("c", reads="x")],
            "op 'b' destroys",
        ),
    ],
)
def test_a_pin_that_destroys_a_needed_value_is_refused(role, ops, message, flags):
    buffers = [buffer("x", offset=0, role=role, pool="arena"), buffer("y", offset=8)]
    messages = refusal({"pools": [{"name": "arena"}], "buffers": buffers, "ops": ops}, *flags)
    assert message in messages and messages.count("error:") == 1


def test_overlapping_pins_add_an_edge_that_replan_removes():
    graph = {
        "buffers": [buffer("x", offset=0), buffer("y", offset=8)],
        "ops": [op("a", writes="x"), op("b", reads="x"), op("c", writes="y"), op("d", reads="y")],
    }
    assert ("b", "c", "WAR") in edges(plan(graph))
    assert offsets(plan(graph)) == {"x": 0, "y": 8}
    assert plan(graph, "--replan")["makespan"] == 2


def test_totals_past_the_limit_are_refused():
    ops = [op(f"op{index}", cycles=str(2**61)) for index in range(3)]
    assert "2^62 cycles in all" in refusal({"ops": ops})


def test_a_buffer_read_twice_is_passed_twice():
    buffers = [buffer("x", role="input"), buffer("y", role="output")]
    schedc(write_graph({"buffers": buffers, "ops": [op("add", "x x", "y")]}), "-o", "sched.c")
    assert "add(const void *, const void *, void *)" in Path("sched.c").read_text()


@pytest.mark.parametrize("flags", [[], ["--replan"]])
def test_pinned_scratch_may_share_bytes_with_a_dead_input_and_with_a_result(flags):
    graph = {
        "buffers": [buffer("x", offset=0), buffer("y", offset=16)],
        "ops": [
            op("a", writes="x"),
            op("b", "x", "y", scratch=[{"offset": 0, "size": 32}]),
            op("c", reads="y"),
        ],
    }
    assert plan(graph, *flags)["pools"][0]["size"] == 32


def test_derived_kernel_names_clash_with_nothing():
    schedc(write_graph({"ops": [op("main"), op("a_b"), op("a/b")]}), "-o", "sched.c")
    declared = re.findall(r"^int32_t (\w+)\(void\);", Path("sched.c").read_text(), re.MULTILINE)
    assert len(set(declared)) == 3 and {"main_", "a_b"} < set(declared)


def test_spill_costs_count_towards_the_limit_on_cycles():
    near = {"name": "near", "capacity": 16, "spill": {"to": "far", "cycles": str(2**62)}}
    graph = {
        "pools": [near, {"name": "far"}],
        "buffers": [buffer("x"), buffer("y")],
        "ops": [op("a", writes="x"), op("b", writes="y"), op("c", reads="x")],
    }
    assert "2^62 cycles in all" in refusal(graph)
