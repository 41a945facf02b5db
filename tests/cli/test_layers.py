"""Includes point one way."""

import re
from graphlib import TopologicalSorter

import pytest
from support.tools import ROOT

STAGES = {"read", "expand", "plan", "verify", "emit"}
MAY_INCLUDE = {
    "base": set(),
    "model": {"base"},
    **{stage: {"base", "model"} for stage in STAGES},
    "cli": {"base", "model", *STAGES},
    "tvm": {"base", "model", "cli", *STAGES},
}


def included_folders(folder):
    for path in sorted(folder.rglob("*.[ch]")):
        for name in re.findall(r'^#include "([^"/]+)/', path.read_text(), re.MULTILINE):
            yield path, name


@pytest.mark.parametrize("folder", sorted(ROOT.glob("compiler/*/")), ids=lambda path: path.name)
def test_a_layer_includes_only_those_below_it(folder):
    allowed = MAY_INCLUDE[folder.name] | {folder.name}
    assert [entry for entry in included_folders(folder) if entry[1] not in allowed] == []


def test_the_runtime_includes_nothing_from_the_compiler():
    forbidden = {*MAY_INCLUDE, "compiler"}
    assert [entry for entry in included_folders(ROOT / "runtime") if entry[1] in forbidden] == []


def part_of(path):
    """A folder of a layer, or a file in it, which counts as the folder of the same name."""
    return "/".join(path.split("/")[:2]).removesuffix(".c").removesuffix(".h")


def test_no_parts_of_a_layer_include_each_other():
    needs = {}
    for path in sorted(ROOT.glob("compiler/**/*.[ch]")):
        part = part_of(str(path.relative_to(ROOT / "compiler")))
        included = re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)
        needs.setdefault(part, set()).update({part_of(name) for name in included} - {part})
    order = list(TopologicalSorter(needs).static_order())  # a cycle raises, and is named
    assert order.index("plan/pack") < order.index("plan/place") < order.index("plan/search")
