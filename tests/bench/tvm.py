"""Public TVM models beside TVM's own main: same bytes, workspace, and speed on two workers.

SCHEDC_TVM_MODELS names a folder with a subfolder for each model, which holds its default_lib1.c,
default_lib0.c and tvmgen_default.h. A model has one input and one output.

Usage: tvm.py [MODEL...]
"""

import os
import re
import sys
import time
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parents[1])
from support.figures import in_scratch_folder, print_heading, print_row  # noqa: E402
from support.tools import run  # noqa: E402
from support.tvm import INCLUDES, build, import_model, plan_model, run_model  # noqa: E402

FLAGS = ["-O2", "-w", "-include", "arm_nnsupportfunctions.h", "-fno-strict-aliasing", "-fwrapv"]
RUNS = 2
TIMED_ROUNDS = 3


def declared_workspace(folder):
    header = (folder / "tvmgen_default.h").read_text()
    return int(re.search(r"WORKSPACE_SIZE (\d+)", header)[1])


def link(folder, name, workers):
    """The kernels are compiled once, and the worker count is left to the linker."""
    if not Path("glue.o").exists():
        includes = ["-I.", f"-I{folder}", *INCLUDES]
        rename = "-Dschedc_workers_start=start_workers"
        run("cc", *FLAGS, *includes, rename, "-c", "model.glue.c", "-o", "glue.o", timeout=900)
    Path("start.c").write_text(
        '#include "schedc.h"\n'
        "int32_t start_workers(SchedcWorkers *workers, uint32_t ignored) {\n"
        f"    return schedc_workers_start(workers, {workers});\n}}\n"
    )
    return build(name, "-O2", "sched.c", "start.c", "glue.o")


def measure(folder):
    start = time.perf_counter()
    model = import_model(folder / "default_lib1.c")
    import_seconds = time.perf_counter() - start
    size = max(entry["size"] for entry in model["buffers"] if entry.get("role", "const") != "const")
    is_float = re.search(r"___tvm_main__\(float", (folder / "default_lib1.c").read_text())
    settings = (RUNS, size, "float" if is_float else "int8")
    original = build("original", *FLAGS, f"-I{folder}", *sorted(folder.glob("default_lib*.c")))
    expected, _ = run_model(original, *settings)
    sizes = {}
    for flags in ((), ("--replan",)):
        for workers in (1, 2, 4):
            sizes[workers, *flags] = plan_model(workers, *flags)
            program = link(folder, f"planned{workers}{len(flags)}", workers)
            assert run_model(program, *settings)[0] == expected, (folder, workers, flags)
    pairs = [
        [run_model(program, *settings)[1] for program in (original, "./planned21")]
        for _ in range(TIMED_ROUNDS)
    ]
    theirs, ours = map(min, zip(*pairs))
    speed = f"{theirs / ours:.2f}" if theirs > 1e-4 else "too short to time"
    figures = [declared_workspace(folder), sizes[1,], sizes[1, "--replan"], sizes[2, "--replan"]]
    print_row(folder.name, len(model["ops"]), f"{import_seconds:.2f} s", *figures, speed)


def main():
    models = os.environ.get("SCHEDC_TVM_MODELS")
    if not models:
        print("skipped: SCHEDC_TVM_MODELS is not set")
        return
    print_heading("Model", "Calls", "Import", "TVM's bytes", "Pinned", "Replanned", "Two workers",
                  "Speed-up")
    for folder in sorted(Path(models).resolve().iterdir()):
        if folder.name in (sys.argv[1:] or [folder.name]):
            with in_scratch_folder():
                measure(folder)


if __name__ == "__main__":
    main()
