"""A description gives one plan however it is spelled or saved."""

import json
import re
from pathlib import Path

import pytest
import yaml
from support.tools import ROOT, plan, refusal, schedc, write_graph

GRAPH = {
    "name": "forms",
    "buffers": [
        {"name": "输入", "size": 1024, "role": "input"},
        {"name": "17", "size": 1024},
        {"name": "no", "size": 64, "role": "output"},
    ],
    "ops": [
        {"name": "a", "fn": "step", "cycles": 9, "reads": ["输入"], "writes": ["17"]},
        {"name": "b", "fn": "step", "cycles": 5, "reads": ["17"], "writes": ["no"]},
    ],
}
JSON = json.dumps(GRAPH, indent=1, ensure_ascii=False)
YAML = yaml.safe_dump(GRAPH, allow_unicode=True)
SHORTHAND = """\
%YAML 1.1
---
name: forms  # a comment
x-step: &step {fn: step, cycles: 9}
buffers:
  - {name: 输入, size: &size 1KiB, role: input}
  - {name: 17, size: *size}
  - {name: no, size: 0x40, role: output}
ops:
  - {<<: *step, name: a, reads: [输入], writes: [17]}
  - {cycles: 5.0, <<: *step, name: b, reads: [17], writes: [no]}
---
"""

FORMS = {
    "graph.yaml": YAML,
    "shorthand.yml": SHORTHAND,
    "json_as.yaml": JSON,
    "escaped.json": json.dumps(GRAPH),
    "windows.JSON": "\ufeff" + JSON.replace("\n", "\r\n"),
    "windows.YAML": "\ufeff" + YAML.replace("\n", "\r\n"),
    "json_without_extension": "\n\t" + JSON,
    "yaml.txt": YAML,
}


@pytest.mark.parametrize("path", FORMS)
def test_every_spelling_gives_the_same_plan(path):
    assert plan(FORMS[path], path=path) == plan(GRAPH)


def test_standard_input():
    schedc("-", "--report", "piped.json", input=YAML)
    assert json.loads(Path("piped.json").read_text(encoding="utf-8")) == plan(GRAPH)


@pytest.mark.parametrize("path, text", [("g.json", JSON), ("g.yaml", YAML)], ids=["json", "yaml"])
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "gbk"])
def test_other_encodings_are_named(path, text, encoding):
    Path(path).write_bytes(text.encode(encoding))
    assert re.search("save .* as UTF-8", refusal(Path(path)))


def test_sizes_past_the_precision_of_a_double_are_exact():
    size = 2**53 + 1
    buffers = [{"name": "t", "size": size}]
    report = plan({"buffers": buffers, "ops": [{"name": "n", "writes": ["t"]}]})
    assert report["buffers"][0]["size"] == size


def test_a_long_chain_of_aliases():
    buffers = [{"name": f"b{n}", "size": 4, "alias": f"b{n + 1}"} for n in range(20000)]
    buffers.append({"name": "b20000", "size": 4, "role": "output"})
    assert plan({"buffers": buffers, "ops": [{"name": "n", "writes": ["b0"]}]})["makespan"] == 1


def test_a_pin_need_not_meet_the_default_alignment():
    buffers = [{"name": "t", "size": 4, "offset": 4}]
    report = plan({"buffers": buffers, "ops": [{"name": "n", "writes": ["t"]}]})
    assert report["buffers"][0]["offset"] == 4


def test_an_empty_list_of_includes_still_gets_prototypes():
    schedc(write_graph({"includes": [], "ops": [{"name": "tick"}]}), "-o", "s.c")
    assert "int32_t tick(void);" in Path("s.c").read_text() + Path("s.gen.h").read_text()


def test_the_examples_in_the_reference_compile():
    page = (ROOT / "docs/description.md").read_text(encoding="utf-8")
    examples = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    assert examples
    for example in examples:
        assert plan(example, path="graph.yaml")["ops"]
    typo = examples[0].replace("left, right", "left, rihgt")
    assert refusal(typo, path="graph.yaml") in page
