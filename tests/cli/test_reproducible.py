"""Every output depends only on the input, the options and the version."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
import yaml
from support.tools import ROOT, run, schedc

OUTPUTS = {
    "-o": "sched.c", "--report": "plan.json", "--html": "plan.html", "--trace": "plan.trace.json",
    "--dot": "graph.dot", "--npu-plan": "npu",
}
NAMES = ["</script>", 'a"b\\', "*/", "$(x)", "卷积1", "Input"]

# Fractions show a decimal comma, and `I` a Turkish change of case.
SPILLS = {
    "name": "first",
    "units": [{"name": "dma"}],
    "pools": [
        {"name": "inner", "capacity": 2048,
         "spill": {"to": "outer", "unit": "dma", "cycles_per_byte": 0.25}},
        {"name": "outer"},
    ],
    "buffers": [{"name": name, "size": 1024} for name in NAMES[:3]],
    "ops": [
        {"name": "old_name", "fn": "fill", "writes": NAMES[:1], "args": [NAMES[0], 0.5]},
        {"name": NAMES[3], "reads": NAMES[:1], "writes": NAMES[1:2], "parts": 2, "cycles": 4001},
        {"name": NAMES[4], "reads": NAMES[1:2], "writes": NAMES[2:3], "async": True},
        {"name": NAMES[5], "reads": NAMES[0:3:2]},
    ],
}
TIMELINE = {
    "name": "first",
    "timeline": {
        "clock_hz": 250000000,
        "boards": [{"name": NAMES[0], "master": True}, {"name": NAMES[1]}],
        "epochs": [
            {"events": [{"name": name, "board": NAMES[1], "channel": name, "at": f"{i}.5us",
                         "load": 9, "args": [0.5], "fn": "play", "load_fn": "load"}
                        for i, name in enumerate(names)]}
            for names in (["old_name", *NAMES[:3]], NAMES[3:])
        ],
    },
}


def example(path):
    return yaml.safe_load((ROOT / "graphs" / path).read_text(encoding="utf-8"))


GRAPHS = {
    "spills": SPILLS,
    "timeline": TIMELINE,
    "audio": example("audio/graph.yaml"),
    "nest": example("matmul/graph.yaml"),
    "npu": json.loads((ROOT / "graphs/npu_matmul/graph.json").read_text(encoding="utf-8")),
}


def outputs_of(graph, folder, *flags, spelling="json", **options):
    """Writes each output that the graph can have into `folder`, and returns their bytes by name."""
    source = folder / f"graph.{spelling}"
    text = json.dumps(graph) if spelling == "json" else yaml.safe_dump(graph, allow_unicode=True)
    (folder / "out").mkdir(parents=True)
    source.write_text(text, encoding="utf-8")
    wanted = OUTPUTS | ({"--hls": "kernel.cpp"} if "nest" in graph else {})
    if "Nodes" not in graph:
        del wanted["--npu-plan"]
    words = [word for flag, name in wanted.items() for word in (flag, folder / "out" / name)]
    schedc(source, "--effort", "fast", *words, *flags, **options)
    files = [path for path in (folder / "out").rglob("*") if path.is_file()]
    return {path.name: path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def turkish(tmp_path_factory):
    if not shutil.which("localedef") or not Path("/usr/share/i18n/locales/tr_TR").exists():
        pytest.skip("needs the package 'locales'")
    folder = tmp_path_factory.mktemp("locales")
    run("localedef", "-i", "tr_TR", "-f", "ISO-8859-9", folder / "tr_TR")
    environment = os.environ | {"LOCPATH": str(folder), "LC_ALL": "tr_TR", "TZ": "Asia/Istanbul"}
    assert run("locale", "decimal_point", env=environment).stdout == ",\n"
    return environment


def keep_to_one_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


@pytest.mark.parametrize("kind", GRAPHS)
def test_folder_spelling_and_core_count_change_no_byte(kind):
    first = outputs_of(GRAPHS[kind], Path("."))
    elsewhere = Path("another folder/deeper").resolve()
    assert len(first) >= 6
    second = outputs_of(GRAPHS[kind], elsewhere, spelling="yaml", preexec_fn=keep_to_one_core)
    assert second == first


@pytest.mark.parametrize("kind", GRAPHS)
def test_the_locale_changes_no_byte(kind, turkish):
    plain = outputs_of(GRAPHS[kind], Path("plain"), env=os.environ | {"LC_ALL": "C"})
    assert outputs_of(GRAPHS[kind], Path("turkish"), env=turkish) == plain


@pytest.mark.parametrize("mode", ["dataflow", "levels", "lanes"])
@pytest.mark.parametrize("kind", ["spills", "timeline"])
def test_a_new_name_changes_only_the_lines_that_hold_it(kind, mode):
    renamed = json.loads(json.dumps(GRAPHS[kind]).replace("old_name", "new_name"))
    old = outputs_of(GRAPHS[kind], Path("old"), "--mode", mode)
    new = outputs_of(renamed, Path("new"), "--mode", mode)
    assert old["sched.c"] != new["sched.c"]
    for name, text in old.items():
        assert text.replace(b"old_name", b"new_name") == new[name], name


@pytest.mark.parametrize("kind", ["spills", "timeline"])
def test_hostile_names_of_every_kind_stay_text(kind):
    text = json.dumps(GRAPHS[kind])
    for name, hostile in zip(["inner", "outer", "dma"], NAMES):
        text = text.replace(f'"{name}"', json.dumps(hostile))
    files = outputs_of(json.loads(text), Path("."))
    run("cc", "-fsyntax-only", "-Wall", "-Werror", f"-I{ROOT / 'runtime'}", "out/sched.c")
    units = {unit["name"] for unit in json.loads(files["plan.json"])["units"]}
    assert units & set(NAMES)
    events = json.loads(files["plan.trace.json"])["traceEvents"]
    assert set(NAMES[4:]) <= {event["name"] for event in events}
    page = files["plan.html"]
    assert len(re.findall(rb"</script", page)) == len(re.findall(rb"<script", page))
    schedc("verify", "graph.json", "out/plan.json")
