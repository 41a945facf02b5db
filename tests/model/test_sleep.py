"""Checks the sleep and wake protocol with Spin.

SCHEDC_MODEL='-DWORKERS=3 -DRUNS=1' goes further, and takes minutes.
"""

import os
import shutil
from pathlib import Path

import pytest

from support.tools import run

pytestmark = [
    pytest.mark.external,
    pytest.mark.skipif(not shutil.which("spin"), reason="spin is not installed"),
]


def search(*definitions):
    run("spin", *definitions, "-a", Path(__file__).with_name("sleep.pml"))
    run("cc", "-O2" if "SCHEDC_MODEL" in os.environ else "-O0", "-w", "-DSAFETY", "-DCOLLAPSE",
        "pan.c", "-o", "pan")
    return run("./pan", "-m1000000", "-n", status=None, timeout=3600).stdout


def test_no_wake_up_is_lost_and_no_helper_outstays_a_run():
    result = search(*os.environ.get("SCHEDC_MODEL", "").split())
    assert "errors: 0" in result and "not completed" not in result and "too small" not in result


@pytest.mark.parametrize("fault", ["NO_RECHECK", "FLAGS_SWAPPED", "LOWERED_LAST", "NO_SECOND_LOOK"])
def test_the_model_finds_a_broken_rule(fault):
    assert "errors: 1" in search(f"-DFAULT={fault}")
