"""Random delays, failing kernels and pool restarts. SCHEDC_STRESS_RUNS=1000000 is the long form."""

import os
import random
from pathlib import Path

import pytest

from support.tools import ROOT, build_program, run, schedc, write_graph

HERE = Path(__file__).resolve().parent
OPS = 24
NOTHING = {"c": "NULL"}


def random_inputs(draw):
    reach = draw.choice([3, 8, OPS])
    return [
        [max(op - draw.randint(1, reach), -1) if draw.random() < 0.7 else -1 for _ in range(2)]
        for op in range(OPS)
    ]


def random_op(draw, index, inputs, features):
    cells = [f"cell{earlier}" if earlier >= 0 else NOTHING for earlier in inputs]
    op = {"name": f"op{index}", "fn": "stress_op", "cycles": draw.randint(1, 9)}
    if features and draw.random() < 0.25:
        op[draw.choice(features)] = True
    if "priority" in op:
        op["priority"] = draw.randint(-2, 2)
    if "unit" in op:
        op["unit"] = draw.choice(["dma", "npu"])
    return op | {
        "reads": ["trial", *sorted({cell for cell in cells if cell != NOTHING})],
        "writes": [f"cell{index}"],
        "args": ["trial", index, "$token" if "async" in op else NOTHING, f"cell{index}", *cells],
    }


def write_case(name, mode, features, draw):
    """Returns the C that defines a StressCase's functions, and its initializer."""
    inputs = random_inputs(draw)
    graph = {
        "name": name,
        "workers": draw.randint(2, 4),
        "includes": ["stress.h"],
        "units": [{"name": "dma"}, {"name": "npu"}],
        "buffers": [{"name": "trial", "size": 8, "role": "input"}]
        + [{"name": f"cell{op}", "size": 16} for op in range(OPS)],
        "ops": [random_op(draw, op, inputs[op], features) for op in range(OPS)],
    }
    schedc(write_graph(graph), "-o", f"{name}.c", "--mode", mode, "--effort", "fast")
    source = f"""#include "{name}.c"
static int32_t run_{name}(void *instance, SchedcWorkers *workers, Trial *const *trial) {{
    return {name}_run_instance(instance, workers, &({name}_io){{trial}});
}}
static const SchedcFailure *failure_{name}(void *instance) {{ return {name}_failure(instance); }}
"""
    pairs = ", ".join(f"{{{left}, {right}}}" for left, right in inputs)
    return source, f"{{sizeof({name}_instance), run_{name}, failure_{name}, {{{pairs}}}}},\n"


@pytest.mark.threads
def test_no_hang_and_no_wrong_byte():
    runs = int(os.environ.get("SCHEDC_STRESS_RUNS", 3000))
    seed = int(os.environ.get("SCHEDC_STRESS_SEED", 1))
    draw = random.Random(seed)
    kinds = [
        (mode, features)
        for mode in ("dataflow", "levels", "lanes")
        for features in ([], ["unit"], ["priority"], ["async", "async", "unit", "priority"])
    ]
    sources, rows = zip(*(write_case(f"case{i}", *kind, draw) for i, kind in enumerate(kinds)))
    Path("cases.c").write_text(
        f"{''.join(sources)}const StressCase STRESS_CASES[] = {{{''.join(rows)}}};\n"
        f"const size_t STRESS_CASE_COUNT = {len(rows)};\n"
    )
    flags = [f"-I{HERE}", f"-I{ROOT / 'compiler'}", "-D_GNU_SOURCE", "-g"]
    program = build_program("cases.c", HERE / "stress.c", flags=flags)
    assert int(run(program, runs, seed, timeout=None).stdout) >= runs
