"""Runs schedc and the C compiler for tests and benchmarks."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SCHEDC_BUILD", ROOT / "build"))
SHARED = ROOT.parent / "shared"  # benchmark data; no test needs it
SANITIZE = os.environ.get("SCHEDC_SANITIZE", "")
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]

# A sanitizer's default exit status is 1, which would pass for a clean refusal.
for _variable in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
    os.environ.setdefault(_variable, "exitcode=99")


def run(*command, status=0, timeout=300, **options):
    """Runs a command, and fails unless it exits with `status` (None: any)."""
    words = [str(word) for word in command]
    result = subprocess.run(
        words, capture_output=True, encoding="utf-8", errors="replace", timeout=timeout, **options
    )
    assert status is None or result.returncode == status, (
        f"{' '.join(words)}: exit {result.returncode}\n{result.stdout}{result.stderr}"
    )
    return result


def schedc(*arguments, **options):
    return run(BUILD / "schedc", *arguments, **options)


def write_graph(graph, path="graph.json"):
    """Saves a description given as a dict or as text; a Path is returned as it is."""
    if isinstance(graph, Path):
        return graph
    text = graph if isinstance(graph, str) else json.dumps(graph, indent=1, ensure_ascii=False)
    Path(path).write_text(text, encoding="utf-8")
    return Path(path)


def plan(graph, *flags, path="graph.json"):
    """Compiles a description and returns its report."""
    schedc(write_graph(graph, path), "--report", "plan.json", *flags)
    return json.loads(Path("plan.json").read_text(encoding="utf-8"))


def refusal(graph, *flags, path="graph.json"):
    """Compiles a description that must be refused, and returns the messages."""
    return schedc(write_graph(graph, path), "--report", "plan.json", *flags, status=1).stderr


def build_program(*sources, flags=(), output="program", cc="cc"):
    """Links C files with the runtime, under the build's sanitizers, and returns the program."""
    sanitizers = [f"-fsanitize={SANITIZE}", "-fno-sanitize-recover=all"] if SANITIZE else []
    includes = ["-I.", f"-I{ROOT / 'runtime'}"]
    libraries = [BUILD / "libschedc.a", "-pthread", "-lm"]
    run(cc, "-std=c11", *STRICT, *sanitizers, *includes, *flags, *sources, *libraries, "-o", output)
    return Path(output).resolve()
