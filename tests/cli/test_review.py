"""`schedc diff` and `schedc explain`."""

import json
import re
from pathlib import Path

import pytest
from support.examples import DEMO, EXAMPLES, REPORTS
from support.random_graphs import random_flags, random_graph, spilling_graph
from support.tools import plan, schedc, write_graph

MIXED = (REPORTS / "mixed.json", "--plan", REPORTS / "mixed.v1.json")
HOSTILE = ["</script>", 'a"b\\', "*/", "$(x)", "卷积1", "a|b", "`c``", "%s%n", "new\nline\x1b[2J"]


def rows(text):
    """Each line of a text page, as its cells."""
    return [re.split(r"  +", line.strip()) for line in text.splitlines()]


def one_op(size, cycles, path):
    graph = {"buffers": [{"name": "t", "size": size}],
             "ops": [{"name": "a", "writes": ["t"], "cycles": cycles}]}
    schedc(write_graph(graph), "--report", path)
    return path


def test_diff_names_what_changed():
    graph = json.loads(DEMO.read_text(encoding="utf-8"))
    schedc(DEMO, "--report", "old.json")
    del graph["buffers"][5]["alias"]
    graph["buffers"][3]["size"] = 8
    graph["ops"][0]["cycles"] = 3
    graph["ops"].append({"name": "log", "after": ["n5"]})
    plan(graph, "--workers", 3)
    page = rows(schedc("diff", "old.json", "plan.json").stdout)
    assert ["ops", "6", "7", "+1 (+16.7%)"] in page and ["workers", "2", "3"] in page
    assert ["changed", "n0", "1 cycle", "3 cycles"] in page and ["added", "log", "1 cycle"] in page
    assert ["removed", "n1", "n3", "WAR", "sid_1"] in page
    assert ["added", "n5", "log", "after"] in page
    assert ["resized", "sid_2"] in [row[:2] for row in page]
    assert ["removed", "log", "1 cycle"] in rows(schedc("diff", "plan.json", "old.json").stdout)


@pytest.mark.parametrize("limits, grown", [
    ([], []),
    (["0"], ["makespan", "pool 'arena'"]),
    (["10%"], []),
    (["9.99%"], ["pool 'arena'"]),
    (["makespan=0.1%"], []),
    (["makespan=0.09%", "traffic=0"], ["makespan"]),
    (["arena=100", "pools=0", "1"], []),
    (["pools=99", "5000%"], ["pool 'arena'"]),
])
def test_diff_fails_only_past_a_threshold(limits, grown):
    paths = one_op(1000, 1000, "old.json"), one_op(1100, 1001, "new.json")
    flags = [word for limit in limits for word in ("--fail-above", limit)]
    result = schedc("diff", *paths, *flags, "-o", "page.txt", status=1 if grown else 0)
    assert re.findall(r"error: (.*) grew", result.stderr) == grown
    assert re.findall(r"Regression: (.*) grew", Path("page.txt").read_text()) == grown
    schedc("diff", *reversed(paths), *flags)


@pytest.mark.parametrize("limit, message", [
    ("arnea=1", "did you mean 'arena'"), ("-5%", "a percentage"), ("nan%", "a percentage"),
    ("1.5", "--fail-above"), ("", "--fail-above"),
])
def test_diff_refuses_a_bad_threshold(limit, message):
    path = one_op(1, 1, "old.json")
    assert message in schedc("diff", path, path, f"--fail-above={limit}", status=2).stderr


def test_diff_never_writes_over_a_report():
    path = one_op(1, 1, "old.json")
    schedc("diff", path, path, "-o", path, status=1)
    schedc("verify", "graph.json", path)


def test_long_lists_are_cut_unless_all_is_given():
    plan({"ops": [{"name": f"n{i}"} for i in range(30)]})
    paths = one_op(1, 1, "old.json"), "plan.json"
    assert "And 11 more" in schedc("diff", *paths).stdout
    assert sum(row[0] == "added" for row in rows(schedc("diff", *paths, "--all").stdout)) == 30


def test_explain_gives_the_chain_in_either_order():
    page = schedc("explain", DEMO, "n5", "n0").stdout
    assert page == schedc("explain", DEMO, "n0", "n5").stdout
    assert [row[:2] for row in rows(page) if len(row) == 3][1:] == [
        ["n1", "data"], ["n3", "declared storage"], ["n4", "data"], ["n5", "data"]]
    assert "writes 'sid_4' [0, 4), which 'n1' reads as 'sid_1' [0, 4)" in page
    assert "--replan" in page


def test_explain_says_when_there_is_no_chain():
    assert "neither waits" in schedc("explain", DEMO, "n1", "n3", "--replan").stdout


def test_explain_follows_parts_spills_and_after():
    page = schedc("explain", *MIXED, "high_band", "signal").stdout
    assert "vacates 'kept' [0, 32)" in page and "is declared after 'mix'" in page
    page = schedc("explain", *MIXED, "shrink").stdout
    assert "then waits 1 for the handover" in page and "'widen[0]'" in page and "'widen[1]'" in page


def test_explain_shows_what_is_live_at_the_peak():
    page = rows(schedc("explain", *MIXED, "--peak=near").stdout)
    assert [row[:3] for row in page[-3:]] == [
        ["64", "48", "wide"], ["32", "16", "both"], ["16", "0", "history"]]


def test_the_first_advice_is_true():
    page = rows(schedc("explain", *MIXED, "--advice").stdout)
    assert page[3][0] == "double the capacity of 'near'"
    before, after = (plan(MIXED[0], "--capacity", size)["makespan"] for size in (112, 224))
    assert page[3][1].startswith(f"{after - before} (")


@pytest.mark.parametrize("arguments, status, message", [
    (["n33"], 1, "no op is named 'n33'"),
    (["plan.json"], 1, "--plan"),
    (["--peak=arenas"], 1, "did you mean 'arena'"),
    (["--plan", "plan.json", "--workers", "3"], 2, "--workers cannot be used with --plan"),
])
def test_explain_refuses_what_it_cannot_answer(arguments, status, message):
    result = schedc("explain", DEMO, *arguments, status=status)
    assert message in result.stderr and result.stdout == ""


@pytest.mark.parametrize("seed", range(16))
def test_the_critical_path_and_the_peaks_add_up(seed):
    report = plan((random_graph, spilling_graph)[seed % 2](seed), *random_flags(seed))
    page = schedc("explain", "graph.json", "--plan", "plan.json", "--all").stdout
    pieces = re.split(r"== (.*) ==\n", page)
    sections = dict(zip(pieces[1::2], pieces[2::2]))
    causes = rows(sections["Critical path"].strip().split("\n\n")[-1])[1:]
    assert sum(int(row[2]) for row in causes) == report["makespan"]
    assert "is stored as waiting" not in page
    for pool in report["pools"]:
        live = [row[0] for row in rows(sections.get(f"Pool '{pool['name']}'", ""))]
        assert min(sum(map(int, filter(str.isdigit, live))), pool["size"]) == pool["peak"]


def hostile_pages(*flags):
    buffers = [{"name": name, "size": 16} for name in HOSTILE]
    ops = [{"name": name, "reads": HOSTILE[:index], "writes": [name]}
           for index, name in enumerate(HOSTILE)]
    old = one_op(1, 1, "old.json")
    report = plan({"pools": [{"name": "<b>|`"}], "buffers": buffers, "ops": ops})
    assert [op["name"] for op in report["ops"]] == HOSTILE
    schedc("verify", "graph.json", "plan.json")
    return [schedc(*command, "--all", *flags).stdout for command in (
        ["diff", old, "plan.json"], ["explain", "graph.json"],
        ["explain", "graph.json", HOSTILE[0], HOSTILE[-1]])]


def test_hostile_names_stay_text():
    for page in hostile_pages():
        assert all(name in page for name in HOSTILE[:-1]) and "new\\x0aline\\x1b[2J" in page


def test_hostile_names_stay_text_in_markdown():
    for page in hostile_pages("--format", "markdown"):
        outside_code = re.sub(r"(`+)(?!`).*?(?<!`)\1(?!`)", "", page)
        assert not re.search(r"[<`*$\\\x1b]|卷", outside_code)
        for table in re.findall(r"(?:^\|.*\n)+", page, re.MULTILINE):
            assert len({len(re.findall(r"(?<!\\)\|", line)) for line in table.splitlines()}) == 1


def test_explain_takes_a_part_by_the_name_that_it_prints():
    graph = {"ops": [{"name": "first", "parts": 2}, {"name": "second", "after": ["first"]}]}
    page = schedc("explain", write_graph(graph), "first[1]", "second").stdout
    assert "'second' waits for 'first'" in page


def test_advice_for_a_nest_names_no_generated_op():
    page = schedc("explain", EXAMPLES["matmul"], "--advice").stdout
    assert "changes tried" in page and "split" not in page and "halve" not in page
