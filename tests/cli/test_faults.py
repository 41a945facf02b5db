"""Whatever fails, the outputs are all new or all old. Past a limit, the refusal is cheap."""

import os
import resource
import shutil
import signal
import subprocess
from itertools import count
from pathlib import Path

import pytest
from support.tools import BUILD, ROOT, SANITIZE, run, schedc

COMPILE = ["graph.json", "-o", "sched.c", "--report", "plan.json"]
without_sanitizers = pytest.mark.skipif(bool(SANITIZE), reason="sanitizers own the allocator")


@pytest.fixture(autouse=True)
def old_files(empty_folder):
    shutil.copy(ROOT / "graphs/demo/graph.json", "graph.json")
    for name in ("sched.c", "plan.json"):
        Path(name).write_text("old contents\n")


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """Runs schedc with a fault that faults.c knows."""
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    run("cc", "-shared", "-fPIC", ROOT / "tests/cli/faults.c", "-o", library)

    def run_with(fault, number, words, status):
        return schedc(*words, status=status, env={"LD_PRELOAD": library, fault: str(number)})

    return run_with


def snapshot():
    return {path: path.read_bytes() for path in Path().iterdir()}


def restore(files):
    for path in Path().iterdir():
        path.unlink()
    for path, contents in files.items():
        path.write_bytes(contents)


@pytest.mark.parametrize("name", ["x" * 300, "graph.json/x"], ids=["long", "in_file"])
def test_an_impossible_name_leaves_every_file_alone(name):
    before = snapshot()
    assert "cannot write" in schedc(*COMPILE, "--dot", name, status=1).stderr
    assert snapshot() == before


def test_a_file_that_the_shell_appends_to_keeps_its_text():
    with open("plan.json", "a") as log:
        subprocess.run([BUILD / "schedc", "graph.json", "--dot", "/dev/stdout"], stdout=log)
    text = Path("plan.json").read_text()
    assert text.startswith("old contents\n") and "digraph" in text


@without_sanitizers
@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_failed_rename_undoes_those_before_it(faulty, number):
    before = snapshot()
    assert "busy" in faulty("FAIL_RENAME", number, COMPILE, status=1).stderr
    assert snapshot() == before


@without_sanitizers
def test_a_signal_waits_until_all_files_are_replaced(faulty):
    faulty("STOP_AT_RENAME", 2, COMPILE, status=-signal.SIGTERM)
    schedc(*COMPILE, "--check")
    assert sorted(os.listdir()) == ["graph.json", "plan.json", "sched.c", "sched.gen.h"]


@without_sanitizers
@pytest.mark.parametrize(
    "words, stride",
    [(COMPILE, 1), (["graph.yaml", "-o", "sched.c"], 23), (["pack", "in.csv", "-o", "sched.c"], 1)],
    ids=["json", "yaml", "csv"],
)
def test_a_failed_allocation_is_named_or_harmless(faulty, words, stride):
    shutil.copy("graph.json", "graph.yaml")
    Path("in.csv").write_text("id,lower,upper,size\na,0,3,4\nb,2,9,4\n")
    before = snapshot()
    schedc(*words)
    after = snapshot()
    for number in count(1, stride):
        restore(before)
        result = faulty("FAIL_ALLOCATION", number, words, status=None)
        assert snapshot() == {0: after, 1: before}[result.returncode], number
        assert result.returncode == 0 or "memory" in result.stderr, result.stderr
        if "injected" not in result.stderr:
            break
    assert number > 1


def refusal_within(mebibytes, path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20, mebibytes << 20))

    return schedc(path, "-o", "sched.c", status=1, preexec_fn=cap).stderr


@without_sanitizers
def test_an_oversized_file_is_not_read():
    os.truncate("graph.json", 2**30 + 1)
    assert "limit of 1 GiB" in refusal_within(64, "graph.json")


@without_sanitizers
@pytest.mark.parametrize(
    "path, piece, message",
    [
        ("graph.json", "[" * 32 + "0" + "]" * 32 + ",", "more values than the limit"),
        ("graph.yaml", "- " * 32 + "0\n", "more values than the limit"),
        ("k_Nodes.csv", "," * 32 + "\n", "more cells than the limit"),
    ],
    ids=["json", "yaml", "csv"],
)
def test_too_many_values_are_refused_before_they_are_stored(path, piece, message):
    Path("k_Edges.csv").write_text("StartNodeId,EndNodeId\n")
    Path(path).write_text(piece * 2**21)
    messages = refusal_within(256, path)
    os.unlink(path)
    assert message in messages
