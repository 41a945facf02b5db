"""Tables and reports as other tools write them. Descriptions are in test_description_forms.py."""

import json
from pathlib import Path

import pytest
from support.tools import ROOT, schedc

CLEAN = "buffer_id,lower,upper,size\na,0,3,4\nb,3,9,4\nc,0,9,8\n"


def pack(text, status=0):
    Path("in.csv").write_text(text)
    return schedc("pack", "in.csv", status=status)


@pytest.mark.parametrize(
    "text",
    [
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace("buffer_id", "Buffer ID"),
        "sep=\t\nid\thint\tlower\tupper\tsize\na\t\t0\t3\t4\nb\t\t3\t9\t4\nc\t\t0\t9\t8\n",
        "".join('"' + line.replace(",", '";"') + '";\r\n' for line in CLEAN.splitlines()),
    ],
    ids=["fenced", "spaced_header", "empty_cells_between_tabs", "all_quoted"],
)
def test_a_table_gives_the_clean_result(text):
    assert pack(text).stdout == pack(CLEAN).stdout


def test_a_rounded_number_is_named():
    assert "lost digits to its exponent" in pack(CLEAN + "d,0,1,1.05E+06\n", status=1).stderr


def test_a_report_whose_numbers_became_reals_is_the_same():
    graph = ROOT / "graphs/demo/graph.json"
    schedc(graph, "--report", "plan.json")
    report = json.loads(Path("plan.json").read_text(), parse_int=float)
    Path("reals.json").write_text(json.dumps(report))
    schedc("verify", graph, "reals.json")
    assert "No differences" in schedc("diff", "plan.json", "reals.json").stdout
