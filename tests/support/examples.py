"""The inputs that several test files share."""

from support.tools import ROOT

EXAMPLES = {path.parent.name: path for path in sorted(ROOT.glob("graphs/*/graph.*"))}
DEMO = EXAMPLES["demo"]
REPORTS = ROOT / "tests/cli/reports"  # stored plans, with their graphs
MODES = ["dataflow", "levels", "lanes"]
