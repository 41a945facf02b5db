"""Usage, --check, --depfile, and what happens to files when something fails."""

import os
import resource
import shutil
from pathlib import Path

import pytest
from support.examples import DEMO, EXAMPLES
from support.tools import SANITIZE, run, schedc

OLD = "old contents\n"


@pytest.fixture(autouse=True)
def demo(empty_folder):
    shutil.copy(DEMO, "graph.json")


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_help_and_version():
    assert "--replan" in schedc("--help").stdout
    assert "--peak[=POOL]" in schedc("explain", "--help").stdout
    assert schedc("--version").stdout.startswith("schedc 0.")


def test_success_is_silent():
    result = schedc("graph.json", "-o", "sched.c")
    assert result.stdout + result.stderr == ""
    assert sorted(os.listdir()) == ["graph.json", "sched.c", "sched.gen.h"]


@pytest.mark.parametrize(
    "words, message",
    [
        ("", "expected GRAPH"),
        ("graph.json", "no output was asked for"),
        ("graph.json extra -o s.c", "unexpected argument 'extra'"),
        ("graph.json --reprot r", "did you mean '--report'?"),
        ("verfy graph.json plan.json", "did you mean 'schedc verify'?"),
        ("help", "did you mean 'schedc --help'?"),
        ("graph.json -o s.c --contest-names", "needs --npu-plan"),
        ("graph.json -x", "unknown option '-x'"),
        ("graph.json -o", "--output needs a value"),
        ("graph.json -o s.c --replan=yes", "--replan takes no value"),
        ("graph.json -o s.c --workers 0", "--workers must be from 1 to 1024"),
        ("graph.json -o s.c --workers two", "takes a whole number"),
        ("graph.json -o s.c --mode fast", "dataflow, levels or lanes"),
        ("graph.json -o s.c --capacity arena=4K", "ambiguous"),
    ],
)
def test_bad_usage(words, message):
    assert message in schedc(*words.split(), status=2).stderr
    assert os.listdir() == ["graph.json"]


def test_capacity_names_a_pool():
    result = schedc("graph.json", "-o", "s.c", "--capacity", "arana=64", status=1)
    assert "did you mean 'arena'?" in result.stderr
    schedc("graph.json", "-o", "s.c", "--capacity", "arena=36")
    schedc("graph.json", "-o", "s.c", "--capacity", "16", status=1)


def test_only_the_new_report_may_replace_the_previous_one():
    schedc("graph.json", "--report", "plan.json")
    schedc("graph.json", "--previous", "plan.json", "--report", "./plan.json", "--depfile", "d")
    assert "plan.json" not in Path("d").read_text().split(":", 1)[1]
    result = schedc("graph.json", "--previous", "plan.json", "--html", "plan.json", status=1)
    assert "would overwrite the input" in result.stderr
    schedc("graph.json", "--previous", "plan.json", "-o", "s.c", "--depfile", "d")
    assert "plan.json" in Path("d").read_text()


def test_outputs_that_cannot_apply_are_refused():
    assert "timeline" in schedc(EXAMPLES["pulses"], "--npu-plan", "plan", status=1).stderr
    assert "standard output" in schedc("graph.json", "--dot", "-", "--check", status=1).stderr


def test_standard_input_and_output():
    text = Path("graph.json").read_text()
    assert '"makespan": 5' in schedc("-", "--report", "-", input=text).stdout


def test_check_shows_what_differs_and_writes_nothing():
    command = ["graph.json", "-o", "sched.c", "--report", "plan.json"]
    assert "'sched.c' is missing" in schedc(*command, "--check", status=1).stderr
    schedc(*command)
    Path("sched.c").write_bytes(Path("sched.c").read_bytes().replace(b"\n", b"\r\n"))
    schedc(*command, "--check")
    before = snapshot()
    messages = schedc(*command, "--replan", "--check", status=1).stderr
    assert '- "makespan": 5,' in messages and '+ "makespan": 4,' in messages
    assert snapshot() == before


@pytest.mark.parametrize("name", ["plain", "a b", "$(x).", "#1", "c:d", "卷积1", "100%", "x[1]*"])
def test_make_understands_the_depfile(name):
    graph, report = Path(f"{name}.json"), Path(f"{name}.plan")
    os.rename("graph.json", graph)
    schedc(graph, "--report", report, "--depfile", "plan.d")
    Path("Makefile").write_text("include plan.d\n%.plan:\n\t@echo rebuilt\n")
    for age, expected in ((1, False), (2**32, True)):
        os.utime(graph, (age, age))
        assert ("rebuilt" in run("make", report).stdout) == expected


def test_a_path_that_make_cannot_spell_is_refused():
    result = schedc("graph.json", "--report", "a;b", "--depfile", "plan.d", status=1)
    assert "cannot name 'a;b'" in result.stderr


@pytest.mark.parametrize(
    "report, message",
    [
        ("graph.json", "would overwrite the input"),
        ("symbolic", "would overwrite the input"),
        ("hard", "would overwrite the input"),
        ("./sched.gen.h", "two outputs"),
        ("missing/plan.json", "No such file"),
        (".", "Is a directory"),
        ("/dev/full", "No space left"),
    ],
)
def test_one_bad_output_leaves_every_file_alone(report, message):
    Path("sched.c").write_text(OLD)
    os.symlink("graph.json", "symbolic")
    os.link("graph.json", "hard")
    before = snapshot()
    assert message in schedc("graph.json", "-o", "sched.c", "--report", report, status=1).stderr
    assert snapshot() == before


def limited(kind, amount):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (amount, amount))}


def test_a_write_that_stops_halfway_leaves_every_file_alone():
    Path("sched.c").write_text(OLD)
    before = snapshot()
    result = schedc("graph.json", "-o", "sched.c", status=1, **limited(resource.RLIMIT_FSIZE, 500))
    assert "File too large" in result.stderr
    assert snapshot() == before


@pytest.mark.skipif(bool(SANITIZE), reason="sanitizers need the whole address space")
def test_running_out_of_memory_leaves_every_file_alone():
    ops = ",".join(f'{{"name": "op{index}"}}' for index in range(100_000))
    Path("graph.json").write_text(f'{{"ops": [{ops}]}}')
    Path("sched.c").write_text(OLD)
    before = snapshot()
    for mebibytes in (16, 32, 48):
        cap = limited(resource.RLIMIT_AS, mebibytes << 20)
        assert "out of memory" in schedc("graph.json", "-o", "sched.c", status=1, **cap).stderr
        assert snapshot() == before


def test_a_symbolic_link_and_a_mode_are_kept():
    Path("real.json").write_text(OLD)
    os.chmod("real.json", 0o640)
    os.symlink("real.json", "plan.json")
    schedc("graph.json", "--report", "plan.json")
    assert Path("plan.json").is_symlink() and "makespan" in Path("real.json").read_text()
    assert os.stat("real.json").st_mode & 0o777 == 0o640
