"""Runs each test in an empty folder, and ends the run with a line of totals."""

import os

import pytest
from support.tools import BUILD, ROOT, run


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def make():
    """Runs the project's Makefile, on the build under test."""
    folder = os.path.relpath(BUILD, ROOT)
    return lambda *arguments: run("make", "-C", ROOT, f"BUILD={folder}", *arguments)


@pytest.fixture(scope="session")
def prefix(make, tmp_path_factory):
    """A folder in which schedc is installed."""
    folder = tmp_path_factory.mktemp("prefix")
    make("install", f"PREFIX={folder}")
    return folder


@pytest.fixture
def installed(prefix, monkeypatch):
    """Gives the test the environment of a user of `prefix`."""
    for name in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "CC", "CFLAGS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", f"{prefix}/bin", prepend=os.pathsep)
    monkeypatch.setenv("PKG_CONFIG_PATH", f"{prefix}/lib/pkgconfig")


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return
    passed, failed, errors, skipped = (
        len(reporter.stats.get(key, [])) for key in ("passed", "failed", "error", "skipped")
    )
    tail = f", {skipped} skipped" if skipped else ""
    print(f"{passed} passed, {failed + errors} failed{tail}")
