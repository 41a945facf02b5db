"""Each mistake in a description gives one message, at its place, in the user's names."""

import re

import pytest
from support.tools import refusal

BUFFERS = "buffers: [{name: in, size: 8, role: input}, {name: temp, size: 8}]\n"


def op(keys):
    return BUFFERS + "ops: [{name: first}, {name: n, %s}, {name: last}]" % keys


def buffer(keys, pools="[{name: a}, {name: b, align: 8}]"):
    return "pools: %s\nops: []\nbuffers: [{name: base, size: 8}, {name: x, %s}]" % (pools, keys)


def pool(keys):
    return "ops: []\nunits: [{name: dma}]\npools: [{name: far}, {name: p, %s}]" % keys


def errors(messages):
    return re.findall(r"^\S+?:(\d+):(\d+): error: (.*)$", messages, re.MULTILINE)


# A § stands where the message must point.
MISTAKES = [
    ("§[]", "must be a description"),
    ("§name: x", "needs 'ops'"),
    ("§{makespan: 1, ops: [{name: a, depth: 1}], steps: []}", "this is a report"),
    ("§opps: []", "did you mean 'ops'"),
    ("§OPS: []", "did you mean 'ops'"),
    ("ops: []\n§ops: []", "'ops' is repeated"),
    ("version: §2\nfuture: 1", "format version 2"),
    ("ops: []\nworkers: §0", "at least 1"),
    ("ops: §{name: a}", "must be a list"),
    ("ops: [§{fn: f}]", "needs the key 'name'"),
    ("ops: [{name: §''}]", "at least one character"),
    ("ops: [{name: 卷积}, {name: §卷积}]", "'卷积' is declared twice"),
    ("ops: []\nincludes: [§'a.h\" x']", "a header"),
    ('ops: []\nincludes: [§"a.h\\n#define x"]', "a header"),
    ("ops: []\nunits: [{name: §worker0}]", "name a worker"),
    ("§bufers: [{name: a, size: 1}]\nops: [{name: n, writes: [a]}]", "did you mean 'buffers'"),
    ("buffers: [{§nmae: a, size: 1}]\nops: [{name: n, writes: [a]}]", "did you mean 'name'"),
    (buffer("§siz: 4"), "did you mean 'size'"),
    (buffer("size: §-4"), "at least 0"),
    (buffer("size: §1.5"), "whole number"),
    (buffer("size: §4KB"), "KiB"),
    (buffer("size: §010"), "octal"),
    (buffer("size: §99999999999999999999"), "at most"),
    (buffer("size: 4, align: §12"), "power of two"),
    (buffer("size: 4, role: §Input"), "did you mean 'input'"),
    (buffer("size: 4, role: §scratch"), "const or state"),
    (buffer("size: 4, pool: §sram"), "no pool is named 'sram'"),
    (buffer("size: 4, pool: [a, §a]"), "twice"),
    (buffer("size: 4, pool: §[]"), "at least one pool"),
    (buffer("size: 4, pool: [a, b], §offset: 0"), "one pool"),
    (buffer("size: 4, role: const, §pool: a"), "cannot live in a pool"),
    (buffer("size: 4, role: input, §offset: 0"), "give it a 'pool'"),
    (buffer("size: 4, align: 8, offset: §4"), "buffer 'x' is aligned to 8"),
    (buffer("size: 4, pool: b, offset: §4"), "pool 'b' is aligned to 8"),
    (buffer("size: 4, alias: §bsae"), "did you mean 'base'"),
    (buffer("size: 4, alias: §x"), "alias of itself"),
    (buffer("size: 4, alias: y}, {name: y, size: 4, alias: §x"), "cycle"),
    (buffer("size: 4, alias: base}, {name: §y, size: 2, alias: x, offset: 3"), "fit inside 'x'"),
    (buffer("size: §no}, {name: y, size: 4, alias: x"), "whole number"),
    (buffer("size: 4, alias: base, role: §output"), "has the role of 'base'"),
    (buffer("size: 4, alias: base, pool: §b"), "lives where 'base' does"),
    (buffer("size: 4, alias: base, offset: 2, align: §4"), "starts 2 bytes into 'base'"),
    (pool("section: §'.a\")));'"), "section name"),
    (pool("spill: {to: §p}"), "come back"),
    (pool("spill: {to: far, unit: §dmx}"), "did you mean 'dma'"),
    (pool("spill: {to: far, unit: dma, §in_unit: dma}"), "both directions"),
    (pool("spill: {to: far, cycles_per_byte: §-1}"), "at least 0"),
    (op("§colour: red"), "which takes name, fn"),
    (op("fn: §'f()'"), "C identifier"),
    (op("fn: §while"), "reserve"),
    (op("reads: §in, args: [in]"), "put it in [ ]"),
    (op("§raeds: [in], args: [in]"), "did you mean 'reads'"),
    (op("reads: [§tmep], writes: [tmep], args: [temp]"), "did you mean 'temp'"),
    (op("writes: [§in]"), "writes the input 'in'"),
    (op("after: [§n]"), "after itself"),
    (op("after: [first, §last]"), "listed later"),
    (op("unit: §dma"), "no unit is named 'dma'"),
    (op("async: §yes, args: [$token]"), "true or false"),
    (op("parts: §0, args: [$part]"), "at least 1"),
    (op("priority: §2147483648"), "to 2147483647"),
    (op("reads: [in], writes: [temp], in_place: {§in: temp}"), "does not write 'in'"),
    (op("writes: [temp], in_place: {temp: §in}"), "does not read 'in'"),
    (op("parts: 2, §scratch: [{offset: 0, size: 4}]"), "pinned"),
    (op("scratch: [§{size: 4}]"), "needs the key 'offset'"),
    (op("§reloadable: true"), "exactly one buffer"),
    ("buffers: [{name: s, size: 8, role: state}]\n"
     "ops: [{name: n, reads: [s], writes: [s], §reloadable: true}]", "'s' may change"),
    (op("args: [§temp]"), "neither reads nor writes"),
    (op("args: [{c: §'${temp} + 1'}]"), "neither reads nor writes"),
    (op("args: [§$scratch]"), "needs 'scratch'"),
    (op("args: [§$parts]"), "needs 'parts'"),
    (op("async: false, args: [§$token]"), "needs 'async: true'"),
    (op("async: true, §args: []"), "must pass $token"),
    (op("args: [§$scrach]"), "did you mean '$scratch'"),
    (op("args: [§4294967296]"), "int32_t"),
    (op("args: [§1e999]"), "finite"),
    (op("args: [§[1]]"), "{c: EXPRESSION}"),
    (op("args: [{c: §'f(1'}]"), "bracket open"),
    (op("args: [{c: §'1); g(2'}]"), "not open"),
    (op("args: [{c: §'1, 2'}]"), "one argument"),
    (op("args: [{c: §'1 // one'}]"), "'//' comment"),
    (op("args: [{c: §' '}]"), "is empty"),
    ("buffers: [{name: §n.scratch, size: 1}]\nops: [{name: n, scratch: 4}]", "scratch of op 'n'"),
    ("buffers: [{name: 7, size: 1}]\nops: [{name: n, writes: [7], args: [§7]}]", "in quotes"),
    ("x-a: &a {cycles: §-1}\nops: [{<<: *a, name: m}, {<<: *a, name: n}]", "at least 0"),
    ("ops:\n§\t- name: a", "not tabs"),
    ("ops: &a [§*a]", "inside its own anchor"),
    ("ops: §*a", "no anchor '&a'"),
    ("ops: §!include more.yaml", "tag"),
    ("ops: [{<<: §3}]", "takes a mapping"),
    ("ops: []\n---\n§ops: []", "second YAML document"),
    ('ops: [{name: §"a\\0b"}]', "NUL"),
    ("ops: " + "[" * 63 + "§" + "[" * 20000, "limit of 64"),
    ("§", "empty"),
    ("§```yaml\nops: []\n```", "Markdown fence"),
]

JSON_MISTAKES = [
    ('{"ops": []§,}', "trailing comma"),
    ('{"ops": [{"name": "a", "after": ["b"§, ]}]}', "trailing comma"),
    ('{\n  §// ops\n  "ops": []}', "no comments"),
    ('{"ops": [{"name": "a" §/* b */}]}', "no comments"),
    ("{§'ops': []}", "straight double quotes"),
    ("{§“ops”: []}", "straight double quotes"),
    ("{§ops: []}", "double quotes around keys"),
    ('{"ops": [{"name": "a", "async": §True}]}', "lower case"),
    ('{"ops": [{"name": "a", "cycles": §0x10}]}', "no JSON number"),
    ('{"ops": [{"name": "a", "cycles": §NaN}]}', "no NaN"),
    ('{"ops": [{"name": "a"}\n §{"name": "b"}]}', "expected ','"),
    ('{"ops": [{"name": "a"§]}', "expected '}'"),
    ('{"ops": §[{"name": "a"}\n', "ends before"),
    ('{"ops": [{"name": §"a}\n]}', "no closing quote"),
    ('{"ops": [{"name": "a§\\u0000b"}]}', "NUL"),
    ('{"ops": [{"name": "C:§\\users"}]}', "no JSON escape"),
    ('{"ops": [{"name": "§\\ud83d"}]}', "surrogate"),
    ('{"ops": []} §{}', "follows the end"),
    ('{"ops": [{"name": "a", §"name": "b"}]}', "'name' is repeated"),
    ('{"ops": [{"name": "a", "reads": §null}]}', "write []"),
    ('{"ops": ' + "[" * 63 + "§" + "[" * 20000, "limit of 64"),
]

CASES = [("g.yaml", *case) for case in MISTAKES] + [("g.json", *case) for case in JSON_MISTAKES]


@pytest.mark.parametrize("path, text, phrase", CASES, ids=[case[2] for case in CASES])
def test_one_mistake_gives_one_message_at_its_place(path, text, phrase):
    lines_before = text[: text.index("§")].split("\n")
    messages = refusal(text.replace("§", ""), path=path)
    [(line, column, message)] = errors(messages)
    assert phrase in message
    assert (int(line), int(column)) == (len(lines_before), len(lines_before[-1]) + 1), messages


def test_separate_mistakes_all_appear_with_their_lines():
    text = """\
workers: many
buffers:
  - {name: a, size: 4, align: 3}
  - {name: b, size: 4, alias: c}
ops:
  - {name: m, fn: 1x, writes: [a]}
  - {name: n, reads: [z]}
"""
    messages = refusal(text, path="g.yaml")
    assert [int(line) for line, _, _ in errors(messages)] == [1, 3, 4, 6, 7]
    assert "    - {name: n, reads: [z]}\n" + " " * 24 + "^\n" in messages


UNWRITTEN = """\
buffers:
  - {name: temp, size: 4}
  - {name: out, size: 4, role: output}
  - {name: other, size: 4, %s}
ops:
  - {name: m, %s}
  - {name: n, reads: [temp], cycles: many}
"""


@pytest.mark.parametrize("buffer_keys, op_keys, lines", [
    ("align: 3", "reads: [typo], writes: [other]", [3, 4, 6, 7, 7]),
    ("alias: temp", "writes: [other, out]", [7]),
    ("alais: temp", "writes: [other]", [4, 7]),
    ("alias: typo", "writes: [other]", [4, 7]),
    ("align: 4", "writes: [typo]", [6, 7]),
    ("align: 4", "write: [temp, out]", [6, 7]),
])
def test_unwritten_buffers_are_reported_unless_another_mistake_may_be_the_cause(
    buffer_keys, op_keys, lines
):
    messages = refusal(UNWRITTEN % (buffer_keys, op_keys), path="g.yaml")
    assert sorted(int(line) for line, _, _ in errors(messages)) == lines


def test_a_no_break_space_is_pointed_out():
    assert "1:6: note: this is a no-break space" in refusal("name:\u00a0a\nops: []", path="g.yaml")


def test_a_flood_of_mistakes_is_cut_short():
    ops = [{"name": f"n{index}", "reads": [f"b{index}"]} for index in range(5000)]
    assert len(errors(refusal({"ops": ops}))) == 100


def test_exponential_aliases_are_refused():
    lines = ["x-0: &a0 [x, x]"] + [f"x-{n}: &a{n} [*a{n - 1}, *a{n - 1}]" for n in range(1, 60)]
    assert "aliases expand past the limit" in refusal("\n".join(lines), path="g.yaml")
