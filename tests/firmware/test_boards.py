"""Boots generated tables on emulated boards, in every mode."""

import re
from pathlib import Path

import pytest

from firmware.boards import BOARDS, HERE, boot
from support.tools import ROOT, schedc, write_graph

BANDS = 8

# Name, mode, and whether a timer interrupt completes the first op.
PROGRAMS = [
    ("plain", "dataflow", False),
    ("dataflow", "dataflow", True),
    ("levels", "levels", True),
    ("lanes", "lanes", True),
]


def description(name, is_async):
    slices = [{"name": f"b{i}", "size": 4, "alias": "bands", "offset": 4 * i} for i in range(BANDS)]
    fetch = {"fn": "fetch_later", "async": True} if is_async else {"fn": "fetch_now"}
    return {
        "name": name,
        "workers": 4,
        "includes": ["firmware.h"],
        "buffers": [
            {"name": "input", "size": 4, "role": "input"},
            {"name": "output", "size": 4, "role": "output"},
            {"name": "total", "size": 4, "role": "state"},
            {"name": "sample", "size": 4},
            {"name": "bands", "size": 4 * BANDS},
            *slices,
        ],
        "ops": [
            {"name": "fetch", "reads": ["input"], "writes": ["sample"], **fetch},
            *(
                {"name": f"band{i}", "fn": "band", "reads": ["sample"], "writes": [f"b{i}"],
                 "args": ["sample", f"b{i}", i], "cycles": 100}
                for i in range(BANDS)
            ),
            {"name": "mix", "reads": ["bands", "total"], "writes": ["total", "output"]},
        ],
    }


def write_programs():
    text, rows = "", ""
    for name, mode, is_async in PROGRAMS:
        schedc(write_graph(description(name, is_async)), "-o", f"{name}.c", "--mode", mode)
        text += f"""#include "{name}.c"
static int32_t run_{name}(SchedcWorkers *workers, const uint32_t *input, uint32_t *output) {{
    return {name}_run(workers, &({name}_io){{.input = input, .output = output}});
}}
static const SchedcFailure *failure_{name}(void) {{ return {name}_failure(NULL); }}
"""
        rows += f"{{&{name}_schedule, run_{name}, failure_{name}}}, "
    Path("programs.c").write_text(text + f"const Program PROGRAMS[] = {{{rows}{{0}}}};\n")


def sources_for(board):
    names = ("run", "async", "team", "dataflow", "ordered", "levels", "lanes")
    sources = [ROOT / f"runtime/schedc_{name}.c" for name in names]
    sources.append(ROOT / "runtime/ports" / ("multicore.c" if board.cores > 1 else "baremetal.c"))
    sources.append(HERE / "firmware.c")
    sources.append(HERE / ("riscv.c" if "riscv" in board.compiler else "cortex_m.c"))
    return sources


@pytest.mark.external
@pytest.mark.parametrize("name", BOARDS)
def test_every_core_runs_ops_and_the_result_is_right(name):
    board = BOARDS[name]
    write_programs()
    lines = boot(board, ["programs.c", *sources_for(board)], [f"-DCORES={board.cores}"])
    assert len(lines) == len(PROGRAMS)
    for line, (program, _, is_async) in zip(lines, PROGRAMS):
        interrupts = "interrupts" if is_async else "no interrupts"
        rows = re.fullmatch(f"{program}: {board.cores} cores, {interrupts}, rows at (.*)", line)
        assert rows, line
        assert 0 <= int(rows[1], 16) - board.flash[0] < board.flash[1]
