"""Timed planning runs, and generators of graphs whose order and memory matter."""

import copy
import difflib
import json
import random
import tempfile
from pathlib import Path

from support.figures import timed
from support.tools import schedc, write_graph


def timed_plan(graph, *flags):
    """The report, or None if nothing fits, and the CPU seconds that schedc took."""
    with tempfile.TemporaryDirectory() as folder:
        source, report = write_graph(graph, Path(folder, "graph.json")), Path(folder, "plan.json")
        seconds, result = timed(schedc, source, "--report", report, *flags, status=None)
        assert result.returncode == 0 or "does not fit" in result.stderr, result.stderr
        return (json.loads(report.read_text()) if report.exists() else None), seconds


def arena(report):
    return report["pools"][0]["size"]


def dataflow(inputs, sizes, cycles=None):
    """Op i reads the results of the ops `inputs[i]`, and writes `sizes[i]` bytes."""
    return {
        "buffers": [{"name": f"t{index}", "size": size} for index, size in enumerate(sizes)],
        "ops": [
            {"name": f"n{index}", "fn": f"kernel{len(sources)}", "writes": [f"t{index}"],
             "reads": [f"t{source}" for source in sorted(sources)],
             "cycles": cycles[index] if cycles else 1}
            for index, sources in enumerate(inputs)
        ],
    }


def tasks(inputs, cycles):
    """The same with no buffers."""
    return {"buffers": [], "ops": [
        {"name": f"n{index}", "cycles": cycles[index],
         "after": [f"n{source}" for source in sorted(sources)]}
        for index, sources in enumerate(inputs)
    ]}


def nearby_inputs(choose, count, reach, most=2):
    """Each op reads a few of the `reach` ops before it."""
    return [{choose.randrange(max(0, index - reach), index)
             for _ in range(choose.randint(1, most) if index else 0)} for index in range(count)]


def tree_inputs(choose, count):
    """A random expression, listed leaves first."""
    inputs = [set() for _ in range(count)]
    open_ops = [count - 1]
    for index in reversed(range(count - 1)):
        parent = choose.choice(open_ops)
        inputs[parent].add(index)
        open_ops = [op for op in open_ops if len(inputs[op]) < 3] + [index]
    return inputs


def cell_inputs(choose, count):
    """Cells of short branches, listed a layer at a time, which read the two cells before."""
    inputs, results = [set()], [0, 0]
    while len(inputs) < count:
        heads = [choose.choice(results[-2:]) for _ in range(choose.randint(2, 6))]
        for layer in range(4):
            for branch, head in enumerate(heads):
                if layer == 0 or choose.random() < 0.6:
                    heads[branch] = len(inputs)
                    inputs.append({head})
        results.append(len(inputs))
        inputs.append(set(heads))
    return inputs


FAMILIES = {
    "cells": cell_inputs,
    "tree": tree_inputs,
    "narrow": lambda choose, count: nearby_inputs(choose, count, 8),
    "wide": lambda choose, count: nearby_inputs(choose, count, 60, most=3),
}


def generated(family, count, seed=0):
    choose = random.Random(f"{family} {count} {seed}")
    inputs = FAMILIES[family](choose, count)
    sizes = [256 * choose.choice([1, 2, 3, 4, 6, 8, 16, 32]) for _ in inputs]
    return dataflow(inputs, sizes, [choose.randint(10, 1000) for _ in inputs])


def with_new_op(graph, index):
    """A copy in which a new op stands between op `index` and the first buffer that it reads."""
    graph = copy.deepcopy(graph)
    reader = graph["ops"][index]
    source = next(buffer for buffer in graph["buffers"] if buffer["name"] == reader["reads"][0])
    graph["buffers"].append({"name": "added_result", "size": source["size"]})
    graph["ops"].insert(index, {"name": "added", "fn": "added", "reads": [source["name"]],
                                "writes": ["added_result"], "cycles": reader["cycles"] // 4})
    reader["reads"][0] = "added_result"
    return graph


def changed_lines(old, new):
    """The lines that a diff adds or removes."""
    lines = difflib.unified_diff(old.splitlines(), new.splitlines(), n=0)
    return sum(line[0] in "+-" for line in list(lines)[2:])
