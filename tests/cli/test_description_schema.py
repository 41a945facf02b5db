"""The published schema and the reader agree."""

import copy
import json
import re

import jsonschema
import pytest
import yaml
from support.tools import ROOT, plan, schedc, write_graph

SCHEMA = json.loads((ROOT / "schemas/description.schema.json").read_text(encoding="utf-8"))
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)

EVERY_KEY = yaml.safe_load("""
$schema: description.schema.json
version: 1
name: every
workers: 2
handover_cycles: 3
includes: [kernels.h]
units: [{name: dma}]
pools:
  - {name: near, capacity: 1MiB, align: 8, section: .near,
     spill: {to: far, unit: dma, cycles: 2, cycles_per_byte: 0.5, fn: move}}
  - {name: middle, spill: {to: far, out_unit: dma, in_unit: dma}}
  - {name: far}
buffers:
  - {name: x, size: 16, role: input}
  - {name: t, size: 16, align: 4, pool: [near, far]}
  - {name: u, size: 16, pool: near, offset: 64}
  - {name: v, size: 8, alias: u}
ops:
  - {name: a, fn: load, reads: [x], writes: [t], unit: dma, async: true, reloadable: true}
  - {name: b, reads: [t], writes: [u], in_place: {u: t}, parts: 2, scratch: 32, returns: void,
     args: [t, 1, {c: $scratch}], cycles: 4, after: [a], priority: -1}
  - {name: c, scratch: [{offset: 512, size: 8}], release: 1, deadline: 1000}
""")
WRONG_FORMS = [None, [[]], {"unknown": 1}]
NUMBERS = [-1, 1.5, True, "4KB", "010", "", 2**64, "0x4", 4.0]


def objects_in(schema):
    if isinstance(schema, dict) and schema.get("additionalProperties") is False:
        yield schema
    children = schema.values() if isinstance(schema, dict) else schema
    for child in children if isinstance(schema, (dict, list)) else []:
        yield from objects_in(child)


def shapes_in_readers():
    """The required keys and all keys of each Shape in the readers of a description."""
    for path in (ROOT / "compiler/read").rglob("*.c"):
        if re.match("description|timeline|nest", path.relative_to(ROOT / "compiler/read").parts[0]):
            pattern = r'Shape \w+ =\s*\{\s*"[^"]*",\s*(\d+),\s*\{(.*?)\}'
            for count, text in re.findall(pattern, path.read_text(encoding="utf-8"), re.DOTALL):
                keys = [key for key in re.findall('"(.*?)"', text) if key != "x-*"]
                yield frozenset(keys[: int(count)]), frozenset(keys)


def places_in(value, path=()):
    if isinstance(value, (dict, list)):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key), value[key]
            yield from places_in(value[key], (*path, key))


def changed(path, value):
    graph = parent = copy.deepcopy(EVERY_KEY)
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    return graph


def reader_accepts(graph):
    return schedc(write_graph(graph), "--effort", "fast", "-o", "s.c", status=None).returncode == 0


def test_the_schema_is_valid_and_stands_alone():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    targets = re.findall(r'"\$ref": "(.*?)"', json.dumps(SCHEMA))
    assert set(targets) == {f"#/$defs/{name}" for name in SCHEMA["$defs"]}


def test_objects_have_the_same_keys():
    in_schema = {
        (frozenset(entry.get("required", [])), frozenset(entry["properties"]))
        for entry in objects_in(SCHEMA)
    }
    assert in_schema == set(shapes_in_readers())


def test_both_accept_every_key():
    VALIDATOR.validate(EVERY_KEY)
    assert plan(EVERY_KEY)["ops"]


@pytest.mark.parametrize("wrong", WRONG_FORMS, ids=str)
def test_both_refuse_a_wrong_form_anywhere(wrong):
    for path, _ in places_in(EVERY_KEY):
        if path[-1] != "in_place" or not isinstance(wrong, dict):  # its keys are the user's names
            graph = changed(path, wrong)
            assert not VALIDATOR.is_valid(graph) and not reader_accepts(graph), path


@pytest.mark.parametrize("number", NUMBERS, ids=repr)
def test_both_take_the_same_numbers(number):
    for path in [("workers",), ("pools", 0, "align"), ("ops", 1, "cycles"), ("ops", 1, "priority")]:
        graph = changed(path, number)
        assert VALIDATOR.is_valid(graph) == reader_accepts(graph), path


def test_the_examples_fit_the_schema():
    paths = [path for path in ROOT.glob("graphs/*/graph.*") if path.suffix in (".json", ".yaml")]
    assert paths
    for path in paths:
        graph = yaml.safe_load(path.read_text(encoding="utf-8"))
        if "Nodes" not in graph:  # an NPU kernel is in the contest's format
            VALIDATOR.validate(graph)
