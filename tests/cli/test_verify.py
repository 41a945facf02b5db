"""`schedc verify` accepts what is right and refuses each kind of damage, in the user's names."""

import copy
import json

import pytest
from support.examples import REPORTS
from support.tools import plan, schedc, write_graph


class Stored:
    """A stored plan and its graph, to be edited."""

    def __init__(self, name):
        self.graph, self.report = (json.loads((REPORTS / file).read_text(encoding="utf-8"))
                                   for file in (f"{name}.json", f"{name}.v1.json"))

    def row(self, key, name):
        return next(row for row in self.report[key] if row.get("name", row.get("buffer")) == name)

    def op(self, name):
        return next(op for op in self.graph["ops"] if op["name"] == name)

    def buffer(self, name):
        return next(buffer for buffer in self.graph["buffers"] if buffer["name"] == name)

    def move(self, offset, *names):
        for row in self.report["buffers"] + self.report["placements"]:
            if row.get("name", row.get("buffer")) in names:
                row["offset"] = offset

    def swap(self, first, second):
        steps = self.report["steps"]
        one, other = (steps.index(self.row("steps", name)) for name in (first, second))
        steps[one], steps[other] = steps[other], steps[one]

    def verify(self, *flags, status=1):
        paths = write_graph(self.graph), write_graph(self.report, "plan.json")
        return schedc("verify", *paths, *flags, status=status)


@pytest.fixture
def demo():
    return Stored("demo")


@pytest.fixture
def mixed():
    return Stored("mixed")


def test_a_right_plan_passes_in_silence(demo):
    result = demo.verify(status=0)
    assert result.stdout + result.stderr == ""


def test_a_right_edit_passes(demo):
    demo.move(48, "sid_2")
    demo.report["pools"][0].update(size=52, proved_least=False)
    demo.report["edges"].append({"from": "n1", "to": "n5", "kind": "RAW", "buffer": "sid_2"})
    demo.verify(status=0)


def test_a_dropped_wait(demo):
    demo.row("steps", "n3")["waits"].remove("n1")
    assert ("'n3' does not wait for 'n1', though it writes 'sid_4' where that reads 'sid_1'"
            in demo.verify().stderr)


def test_a_dropped_edge(demo):
    demo.report["edges"] = [edge for edge in demo.report["edges"] if edge["kind"] != "WAR"]
    assert "'n3' waits for 'n1', but the edges do not say so" in demo.verify().stderr


def test_an_edge_that_is_not_enforced(demo):
    demo.report["edges"].append({"from": "n0", "to": "n2", "kind": "after"})
    assert "'n2' has an edge from 'n0' that its steps do not enforce" in demo.verify().stderr


def test_a_moved_offset(demo):
    demo.move(demo.row("buffers", "sid_2")["offset"], "sid_3", "sid_5")
    assert "'n5' has 'sid_" in demo.verify().stderr


def test_a_pool_aligned_to_nothing_gets_one_message(demo):
    demo.report["pools"][0]["align"] = 0
    errors = demo.verify().stderr
    assert "pool 'arena' is aligned to 0" in errors and errors.count("error:") == 1


def test_an_alias_parted_from_its_root(demo):
    demo.move(demo.row("buffers", "sid_2")["offset"], "sid_4")
    assert "apart from the other names for the bytes of 'sid_1'" in demo.verify().stderr


def test_a_swapped_pair(demo):
    demo.swap("n1", "n3")
    demo.row("steps", "n3")["waits"] = demo.report["edges"] = []
    errors = demo.verify().stderr
    assert "'n1' reads 'sid_1'" in errors and "bytes 0 to 3 are overwritten by 'n3'" in errors


def test_a_skipped_write_back(mixed):
    step = mixed.row("steps", "kept.spill_out0")
    step.update(kind="drop", operands=step["operands"][:1])
    errors = mixed.verify().stderr
    assert "'mix' reads 'kept' at near+48, where its bytes 0 to 31 are not there" in errors


def test_a_part_that_does_not_wait(mixed):
    mixed.row("steps", "widen[1]")["waits"] = []
    assert "part 1 of 'widen' does not wait for" in mixed.verify().stderr


def test_a_part_that_is_not_waited_for(mixed):
    mixed.row("steps", "shrink")["waits"].remove("widen[1]")
    assert "'shrink' does not wait for part 1 of 'widen'" in mixed.verify().stderr


def test_state_that_is_overwritten_before_the_end(mixed):
    mixed.op("signal")["scratch"] = 16
    mixed.report["buffers"].append(mixed.row("buffers", "history") | {"name": "signal.scratch"})
    assert "'history' ends the run at near+0" in mixed.verify().stderr


@pytest.mark.parametrize("edit, message", [
    (lambda stored: stored.graph["ops"].append({"name": "late"}), "'late' is never called"),
    (lambda stored: stored.graph["ops"].pop(), "no op is named 'signal'"),
    (lambda stored: stored.op("widen").update(parts=3), "'widen' lacks some of its parts"),
    (lambda stored: stored.op("high_band").update(after=["low_band"]), "declared to come after"),
    (lambda stored: stored.op("keep").update(unit="dma"), "'keep' may not run on 'worker0'"),
    (lambda stored: stored.op("keep").update(cycles=4), "'keep' is given 3 cycles, but takes 4"),
    (lambda stored: stored.op("keep").update(release=1), "before its release"),
    (lambda stored: stored.op("signal").update(deadline=20), "past its deadline"),
    (lambda stored: stored.op("mix")["reads"].append("both"), "is not given the buffers"),
    (lambda stored: stored.op("signal").update(reads=["both"]), "'signal' reads 'both'"),
    (lambda stored: stored.buffer("history").update(offset=16), "but it is pinned at 16"),
    (lambda stored: stored.buffer("narrow").update(align=32), "not aligned to 32"),
    (lambda stored: stored.buffer("narrow").update(pool="far"), "may not live in that pool"),
    (lambda stored: stored.buffer("narrow").update(size=16), "32 bytes here, but 16 in the graph"),
    (lambda stored: stored.graph["pools"][0].update(capacity=100), "its capacity is 100"),
    (lambda stored: stored.graph["pools"][0].pop("spill"), "its pool does not spill there"),
    (lambda stored: stored.graph.update(handover_cycles=2), "is handed over only at 15"),
    (lambda stored: stored.report["options"].update(max_traffic=63), "more than its max_traffic"),
    (lambda stored: stored.report.update(version=2), "has version 2"),
    (lambda stored: stored.report["ops"].reverse(), "this 'name' should be 'keep'"),
    (lambda stored: stored.report["ops"].pop(), "'ops' has 8 entries"),
    (lambda stored: stored.report["placements"].pop(), "no placement has it there then"),
    (lambda stored: stored.row("placements", "wide").update(first="widen[1]"), "no placement has"),
    (lambda stored: stored.row("placements", "narrow").update(first="keep"), "has one there"),
    (lambda stored: stored.report["buffers"].pop(), "it must be in a pool"),
    (lambda stored: stored.report["pools"].pop(), "pool 'far'"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_plan_that_no_longer_fits_its_graph(mixed, edit, message):
    edit(mixed)
    assert message in mixed.verify().stderr


def test_the_capacity_flag_applies(mixed):
    mixed.graph["pools"][0]["capacity"] = 64
    mixed.verify("--capacity", "near=112", status=0)


def test_a_graph_given_as_the_plan_is_named_for_what_it_is():
    graph = REPORTS / "demo.json"
    assert "this is not a report" in schedc("verify", graph, graph, status=1).stderr


OVERLAPS = {
    "buffers": [{"name": "a", "size": 16}, {"name": "b", "size": 16}],
    "ops": [{"name": "one", "writes": ["a"]},
            {"name": "two", "reads": ["a"], "writes": ["b"], "in_place": {"b": "a"}}],
}


def test_sharing_an_address_needs_in_place():
    assert plan(OVERLAPS)["pools"][0]["size"] == 16
    graph = copy.deepcopy(OVERLAPS)
    del graph["ops"][1]["in_place"]
    errors = schedc("verify", write_graph(graph), "plan.json", status=1).stderr
    assert "they share bytes that they may not" in errors


def test_names_that_an_op_touches_together_keep_their_overlap():
    graph = copy.deepcopy(OVERLAPS)
    del graph["ops"][1]["in_place"]
    plan(graph, "--replan")
    graph["buffers"][1]["alias"] = "a"
    errors = schedc("verify", write_graph(graph), "plan.json", status=1).stderr
    assert "they lose their overlap" in errors


def test_replan_may_leave_overlapping_pins_where_they_are(demo):
    graph = copy.deepcopy(OVERLAPS)
    del graph["ops"][1]["in_place"]
    for buffer in graph["buffers"]:
        buffer["offset"] = 0
    demo.graph, demo.report = graph, plan(graph)
    demo.report["options"]["replan"] = True
    demo.verify(status=0)


def fields_of(value, path=()):
    """Each scalar's container, key and path of keys."""
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        longer = path + (key,) if isinstance(key, str) else path
        if isinstance(child, (dict, list)):
            yield from fields_of(child, longer)
        else:
            yield value, key, ".".join(longer)


OTHER_WORDS = {
    "RAW": "WAR", "WAR": "RAW", "WAW": "RAW", "after": "unit", "near": "far", "far": "near",
    "worker0": "dma", "worker1": "worker0", "dma": "worker0", "read": "write", "write": "read",
    "update": "read", "spill_out": "spill_in", "spill_in": "spill_out", "kept": "history",
}

# Edits that leave the report true, or that only planning again could judge.
STILL_TRUE = {"name", "makespan_lower_bound", "traffic_lower_bound", "pools.lower_bound",
              "pools.proved_least", "options.mode", "options.objective", "options.effort",
              "options.replan", "pools.capacity +", "pools.size +", "placements.first"}


def edits_of(value):
    if isinstance(value, bool):
        return {"": not value}
    if isinstance(value, int):
        return {" +": value + 1, " -": value - 1}
    return {"": OTHER_WORDS.get(value, "signal" if value == "keep" else "keep")}


def test_every_field_is_checked(mixed):
    write_graph(mixed.graph)
    passed = set()
    for container, key, path in fields_of(mixed.report):
        value = container[key]
        for sign, container[key] in edits_of(value).items():
            text = json.dumps(mixed.report)
            result = schedc("verify", "graph.json", "-", input=text, status=None)
            assert result.returncode in (0, 1), result.stderr
            if result.returncode == 0 and path not in STILL_TRUE:
                passed.add(path + sign)
        container[key] = value
    assert passed <= STILL_TRUE
