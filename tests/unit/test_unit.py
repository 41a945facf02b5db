"""Runs each CUnit test in a process of its own."""

import pytest

from support.tools import BUILD, run


@pytest.mark.parametrize("name", run(BUILD / "unit", "--list").stdout.split())
def test_unit(name):
    run(BUILD / "unit", name)
