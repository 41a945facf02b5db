"""A short, seeded run of each fuzz target. `make fuzz` is the long one."""

import fcntl
import os
from pathlib import Path

import pytest
from fuzz.campaign import harness_command
from fuzz.targets import TARGETS
from support.tools import BUILD, ROOT, run, schedc
from support.tvm import schedc_tvm

RUNS = 1500


@pytest.fixture(scope="module")
def harness():
    with open(BUILD / "fuzz.lock", "w") as lock:  # pytest's workers share one build
        fcntl.flock(lock, fcntl.LOCK_EX)
        run("make", "-C", ROOT, f"BUILD={os.path.relpath(BUILD, ROOT)}", "fuzzer", timeout=900)


@pytest.mark.parametrize("name", TARGETS)
def test_seeds_are_accepted(name):
    target = TARGETS[name]()
    for text in target.seeds:
        for file, part in zip(target.files, text.split("\f"), strict=True):
            Path(file).write_text(target.head + part, encoding="utf-8")
        if target.importing:
            schedc_tvm(*target.importing.split())
        schedc(*target.runs[0].split())
        for command_line in target.runs[1:]:
            assert schedc(*command_line.split(), status=None).returncode in (0, 1)


@pytest.mark.external
@pytest.mark.parametrize("name", TARGETS)
def test_short_run_is_clean(name, harness):
    command = harness_command(TARGETS[name]())
    assert "Done" in run(*command, "-seed=1", f"-runs={RUNS}", "-max_total_time=3", "corpus").stderr
