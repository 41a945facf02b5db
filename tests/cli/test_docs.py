"""The manual's examples work as written.

Each page runs in a folder that holds `graphs/` and the demo as `graph.json`, with schedc installed.
A fenced block whose opening line names a file after the language is saved as that file. An `sh`
block is run, and an `output` block must be part of what the last one printed.
"""

import re
import shutil
from pathlib import Path

import pytest
from support.tools import ROOT, run

PAGES = sorted(ROOT.glob("docs/*.md"))
BLOCK = re.compile(r"^```(\w+)(?: (\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@pytest.mark.external
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, installed):
    shutil.copytree(ROOT / "graphs", "graphs")
    shutil.copy("graphs/demo/graph.json", "graph.json")
    printed = ""
    for language, name, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if name:
            Path(name).write_text(text, encoding="utf-8")
        elif language == "sh":
            printed = run("bash", "-eo", "pipefail", "-c", "exec 2>&1\n" + text).stdout
        elif language == "output":
            assert text in printed


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES if f"docs/{page.name}" not in readme] == []
