"""Random graphs with every feature mixed give the serial program's bytes.

SCHEDC_SEEDS=5000 tries more graphs, and SCHEDC_SEEDS=5000:6000 others.
"""

import os

import pytest
from support.hashing import Batch, renamed, with_hashing_kernels
from support.oracle import Replay, edge_ancestors, implied_edges
from support.random_graphs import random_flags, random_graph, spilling_graph
from support.tools import run, schedc, write_graph

SEEDS = range(*map(int, os.environ.get("SCHEDC_SEEDS", "150").split(":")))
BATCH_SIZE = 50


def check_edges(graph, report, seed):
    """They order every conflict, and none is implied by the others."""
    replay = Replay(renamed(graph), report)
    assert replay.gives_serial_bytes() and replay.is_ordered(), seed
    _, before = edge_ancestors(report)
    assert [pair for pair in replay.conflicts() if pair[0] not in before[pair[1]]] == [], seed
    assert implied_edges(report) == [], seed


def add_squeezed(batch, graph, flags, report, seed):
    """Plans the graph again with less room than it took, which may be too little."""
    capacity = report["pools"][0]["size"] * (6 + seed % 4) // 10
    result, report = batch.try_add(graph, *flags, "--capacity", capacity)
    if report is None:
        assert "internal" not in result.stderr, seed
    else:
        assert report["pools"][0]["size"] <= capacity
        check_edges(graph, report, seed)


@pytest.mark.threads
@pytest.mark.parametrize("first", SEEDS[::BATCH_SIZE])
def test_random_graphs_give_the_serial_bytes(first):
    batch = Batch()
    for seed in range(first, min(first + BATCH_SIZE, SEEDS.stop)):
        graph, flags = random_graph(seed), random_flags(seed)
        report = batch.add(graph, *flags)
        check_edges(graph, report, seed)
        if len(graph["pools"]) > 1:
            add_squeezed(batch, graph, flags, report, seed)
    batch.run()


@pytest.mark.threads
@pytest.mark.parametrize("first", SEEDS[::BATCH_SIZE])
def test_spilled_graphs_give_the_serial_bytes(first):
    batch = Batch()
    spilled = 0
    for seed in range(first, min(first + BATCH_SIZE, SEEDS.stop)):
        graph = spilling_graph(seed)
        result, report = batch.try_add(graph, *random_flags(seed))
        assert report, (seed, result.stderr)
        check_edges(graph, report, seed)
        spilled += report["spills"] > 0
    batch.run()
    assert spilled >= len(batch.names) // 12


def test_the_harness_notices_wrong_tables():
    graph = {"buffers": [{"name": "b0", "size": 8}, {"name": "b1", "size": 8},
                         {"name": "b2", "size": 8, "role": "output"}],
             "ops": [{"name": "one", "writes": ["b0"]}, {"name": "two", "writes": ["b1"]},
                     {"name": "both", "reads": ["b0", "b1"], "writes": ["b2"]}]}
    batch = Batch()
    batch.add(graph)
    graph["buffers"][1]["alias"] = "b0"
    schedc(write_graph(with_hashing_kernels(graph, "case0")), "-o", "case0.c")
    assert "'b2' differs from the serial program's" in run(batch.build(), 1, 0, status=1).stderr
