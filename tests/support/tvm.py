"""Builds a TVM model as TVM wrote it, and through schedc-tvm, under the same application."""

import json
from pathlib import Path

from support.tools import BUILD, ROOT, SANITIZE, run, schedc

HOST = ROOT / "tests/support/tvm_host"
INCLUDES = [f"-I{HOST}", f"-idirafter{ROOT / 'graphs/tvm'}", f"-I{ROOT / 'runtime'}"]
SANITIZERS = [f"-fsanitize={SANITIZE}", "-fno-sanitize-recover=all"] if SANITIZE else []


def schedc_tvm(*arguments, **options):
    return run(BUILD / "schedc-tvm", *arguments, **options)


def import_model(kernels, *flags):
    schedc_tvm(kernels, "-o", "model.json", *flags)
    return json.loads(Path("model.json").read_text())


def build(output, *words):
    libraries = [BUILD / "libschedc.a", "-pthread", "-lm"]
    run("cc", *SANITIZERS, "-I.", *INCLUDES, *words, HOST / "main.c", *libraries, "-o", output)
    return Path(output).resolve()


def plan_model(workers, *flags):
    """Writes the tables for model.json, and returns the workspace's size."""
    schedc("model.json", "-o", "sched.c", "--report", "plan.json", "--workers", workers, *flags)
    return json.loads(Path("plan.json").read_text())["pools"][0]["size"]


def run_model(program, runs, size, kind):
    """The outputs' hashes, and the seconds of the fastest run."""
    hashes, seconds = run(program, runs, size, kind).stdout.splitlines()
    return hashes.split(), float(seconds)
