"""The report's format, and its schema."""

import json

import jsonschema
import pytest
from support.examples import DEMO, EXAMPLES, REPORTS
from support.random_graphs import random_flags, random_graph, spilling_graph
from support.tools import ROOT, plan, schedc

SCHEMA = json.loads((ROOT / "schemas/report.schema.json").read_text(encoding="utf-8"))
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)


def dense_graph(width):
    """Every reader of `all` comes before every writer of a slice of it."""
    buffers = [{"name": "all", "size": width, "role": "state"}]
    buffers += [{"name": f"s{i}", "size": 1, "alias": "all", "offset": i} for i in range(width)]
    ops = [{"name": f"r{i}", "reads": ["all"]} for i in range(width)]
    ops += [{"name": f"w{i}", "writes": [f"s{i}"]} for i in range(width)]
    return {"buffers": buffers, "ops": ops}


def test_the_demo_has_the_documented_rows():
    report = plan(DEMO)
    assert (report["version"], report["makespan"], report["traffic"]) == (1, 5, 0)
    assert report["ops"][0] == {"name": "n0", "depth": 1, "unit": "worker0", "start": 0, "end": 1}
    assert {"from": "n1", "to": "n3", "kind": "WAR", "buffer": "sid_1"} in report["edges"]
    assert [row["name"] for row in report["buffers"]] == [f"sid_{i}" for i in range(1, 6)]
    assert (report["pools"][0]["size"], report["pools"][0]["peak"]) == (36, 12)
    assert sum(unit["busy"] for unit in report["units"]) == 6


def test_each_row_has_a_line():
    report = plan(DEMO)
    lines = {line.strip().rstrip(",") for line in open("plan.json", encoding="utf-8")}
    lists = [rows for rows in report.values() if isinstance(rows, list)]
    assert all(json.dumps(row) in lines for rows in lists for row in rows)


def test_numbers_are_exact_past_53_bits():
    large = 2**60 + 1
    graph = {"buffers": [{"name": "t", "size": large}],
             "ops": [{"name": "a", "writes": ["t"], "cycles": large}]}
    report = plan(graph)
    assert (report["makespan"], report["pools"][0]["size"]) == (large, large)
    schedc("verify", "graph.json", "plan.json")


def test_bytes_written_in_place_count_once_in_the_peak():
    graph = {"buffers": [{"name": "a", "size": 64}, {"name": "b", "size": 48},
                         {"name": "far", "size": 16, "offset": 1024}],
             "ops": [{"name": "one", "writes": ["a"]},
                     {"name": "two", "reads": ["a"], "writes": ["b"], "in_place": {"b": "a"}},
                     {"name": "three", "reads": ["b"], "writes": ["far"]}]}
    report = plan(graph, "--objective", "peak")
    offsets = {row["name"]: row["offset"] for row in report["buffers"]}
    assert (offsets["a"], report["pools"][0]["peak"]) == (offsets["b"], 64)


def test_made_up_names_avoid_the_users():
    graph = dense_graph(12)
    graph["ops"] += [{"name": "join0"}, {"name": "a[0]"}, {"name": "a", "parts": 2}]
    names = [step["name"] for step in plan(graph)["steps"]]
    assert len(set(names)) == len(names) and {"join0'", "a[0]'", "a[1]"} <= set(names)
    schedc("verify", "graph.json", "plan.json")


@pytest.mark.parametrize("width, edges", [(20, 400), (330, 0)])
def test_only_too_many_edges_are_left_to_their_joins(width, edges):
    report = plan(dense_graph(width), "--effort", "fast")
    assert (len(report["edges"]), report["edges_complete"]) == (edges, edges > 0)
    assert sum(len(step["waits"]) for step in report["steps"]) == 2 * width
    schedc("verify", "graph.json", "plan.json")


@pytest.mark.parametrize("path", EXAMPLES.values(), ids=EXAMPLES)
def test_an_examples_report_fits_the_schema_and_reads_back(path):
    report = plan(path, "--effort", "fast")
    VALIDATOR.validate(report)
    assert report.keys() <= SCHEMA["properties"].keys()
    schedc("verify", path, "plan.json")
    assert "No differences" in schedc("diff", "plan.json", "plan.json").stdout


def test_random_reports_fit_the_schema():
    for seed in range(12):
        graph = spilling_graph(seed) if seed % 2 else random_graph(seed)
        VALIDATOR.validate(plan(graph, *random_flags(seed)))


def objects_in(value):
    if isinstance(value, dict):
        yield value
    children = value.values() if isinstance(value, dict) else value
    for child in children if isinstance(value, (dict, list)) else []:
        yield from objects_in(child)


def test_what_the_schema_requires_the_reader_does():
    report = json.loads((REPORTS / "mixed.v1.json").read_text(encoding="utf-8"))
    for row in {tuple(row): row for row in objects_in(report)}.values():
        for key in set(row) - {"name"} if row is report else list(row):
            value = row.pop(key)
            if not VALIDATOR.is_valid(report):
                schedc("verify", REPORTS / "mixed.json", "-", input=json.dumps(report), status=1)
            row[key] = value


@pytest.mark.parametrize("stored", sorted(REPORTS.glob("*.v1.json")), ids=lambda path: path.name)
def test_reports_of_version_1_still_open(stored):
    """These files are never made again: they stand for what users have stored."""
    graph = next(path for path in REPORTS.glob(stored.name.split(".")[0] + ".*") if path != stored)
    VALIDATOR.validate(json.loads(stored.read_text(encoding="utf-8")))
    schedc("verify", graph, stored)
    schedc("explain", graph, "--plan", stored, "--critical-path", "--peak")
    schedc(graph, "--previous", stored, "--report", "plan.json")
    schedc("diff", stored, "plan.json")
