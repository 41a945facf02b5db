"""--previous keeps what it can of an earlier plan, and never at much cost."""

import os
from pathlib import Path

import pytest
from support.planning import arena, changed_lines, generated, with_new_op
from support.random_graphs import random_flags, random_graph
from support.tools import plan

SEEDS = range(*map(int, os.environ.get("SCHEDC_SEEDS", "60").split(":")))


def replan(graph, *flags):
    """Plans against the report that the last run left."""
    return plan(graph, "--previous", "plan.json", *flags)


def test_an_unchanged_graph_keeps_its_plan():
    for seed in SEEDS:
        graph, flags = random_graph(seed), random_flags(seed)
        assert plan(graph, *flags) == replan(graph, *flags), seed


def test_the_plan_of_another_graph_does_no_harm():
    for seed in SEEDS:
        graph, flags = random_graph(seed), random_flags(seed) + ["--mode", "dataflow"]
        fresh = plan(graph, *flags)
        plan(random_graph(seed + 1), "--effort", "fast")
        report = replan(graph, *flags)
        assert report["makespan"] <= fresh["makespan"] * 1.05, seed
        for pool, fresh_pool in zip(report["pools"], fresh["pools"]):
            assert pool["size"] <= fresh_pool["size"] * 1.05, seed


@pytest.mark.parametrize("workers", [1, 2])
def test_one_more_op_changes_few_lines(workers):
    graph = generated("cells", 250) | {"workers": workers}
    flags = ["--effort", "fast", "-o", "sched.c"]
    plan(graph, *flags)
    old = Path("sched.c").read_text()
    replan(with_new_op(graph, 100), *flags)
    assert changed_lines(old, Path("sched.c").read_text()) <= 30


def test_a_renamed_op_keeps_its_place():
    graph = generated("cells", 60) | {"workers": 2}
    old = plan(graph)
    graph["ops"][30]["name"] = "renamed"
    new = replan(graph, "--effort", "fast")
    assert new["buffers"] == old["buffers"]
    assert [op["start"] for op in new["ops"]] == [op["start"] for op in old["ops"]]


def test_a_wasteful_plan_is_not_kept():
    graph = generated("tree", 60) | {"workers": 1}
    fresh = plan(graph, "--effort", "fast")
    assert arena(plan(graph, "--keep-order")) > 1.5 * arena(fresh)
    assert arena(replan(graph, "--effort", "fast")) <= 1.05 * arena(fresh)
