"""The examples in graphs/: their committed tables are fresh, and their programs are right."""

import pytest
from support.examples import EXAMPLES, MODES
from support.tools import ROOT, build_program, run, schedc

PROGRAMS = [name for name in EXAMPLES if (ROOT / "graphs" / name / "main.c").exists()]


def run_example(name, tables):
    folder = ROOT / "graphs" / name
    sources = [*sorted(tables.glob("*.c")), *sorted(folder.glob("*.c"))]
    return run(build_program(*sources, flags=["-O1", f"-I{folder}", f"-I{tables}"])).stdout


@pytest.mark.parametrize("name", EXAMPLES)
def test_generated_tables_are_fresh(name):
    """`make generated` rewrites them."""
    schedc(EXAMPLES[name], "-o", ROOT / "generated" / name / "sched.c", "--check")


@pytest.mark.threads
@pytest.mark.parametrize("name", PROGRAMS)
def test_program_checks_its_own_result(name):
    assert run_example(name, ROOT / "generated" / name).strip()


@pytest.mark.threads
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "name, line", [("demo", "2 * 10 + 3 = 23"), ("audio", "400 of 400 frames equal")]
)
def test_replanned_in_each_mode(name, line, mode, tmp_path):
    schedc(EXAMPLES[name], "-o", "sched.c", "--replan", "--mode", mode)
    assert line in run_example(name, tmp_path)
