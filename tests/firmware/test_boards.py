"""Boots generated tables on emulated boards, in every mode."""

import re
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from support.tools import ROOT, STRICT, run, schedc, write_graph

HERE = Path(__file__).resolve().parent
PICOLIBC = ["--specs=picolibc.specs", "--oslib=semihost", "--crt0=semihost"]
SEMIHOSTING = ["-display", "none", "-monitor", "none", "-serial", "none", "-chardev", "stdio,id=c",
               "-semihosting-config", "enable=on,target=native,chardev=c"]
BANDS = 8


class Board(NamedTuple):
    compiler: str
    flags: str
    emulator: str
    flash: tuple
    ram: tuple
    cores: int


BOARDS = {
    "cortex-m0": Board(
        "arm-none-eabi-gcc", "-mthumb -mcpu=cortex-m0", "qemu-system-arm -M microbit",
        (0, 0x40000), (0x20000000, 0x4000), 1,
    ),
    "cortex-m4": Board(
        "arm-none-eabi-gcc",
        "-mthumb -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16 -DSCHEDC_ONE_WORKER",
        "qemu-system-arm -M mps2-an386", (0, 0x400000), (0x20000000, 0x400000), 1,
    ),
    "cortex-m33": Board(
        "arm-none-eabi-gcc", "-mthumb -mcpu=cortex-m33 -mfloat-abi=soft",
        "qemu-system-arm -M mps2-an521", (0x10000000, 0x400000), (0x38000000, 0x200000), 2,
    ),
    "riscv": Board(
        "riscv64-unknown-elf-gcc",
        "-march=rv32imac -misa-spec=2.2 -mabi=ilp32 -mcmodel=medany -Wl,-u,boot "
        "-Wl,--section-start=.boot=0x80000000,--section-start=.boot_data=0x80001000",
        "qemu-system-riscv32 -M virt -bios none -smp 4",
        (0x80002000, 0x100000), (0x80200000, 0x200000), 4,
    ),
}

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


def build(board):
    names = ("run", "async", "team", "dataflow", "ordered", "levels", "lanes")
    sources = [ROOT / f"runtime/schedc_{name}.c" for name in names]
    sources.append(ROOT / "runtime/ports" / ("multicore.c" if board.cores > 1 else "baremetal.c"))
    sources.append(HERE / "firmware.c")
    sources.append(HERE / ("riscv.c" if "riscv" in board.compiler else "cortex_m.c"))
    memory = zip(("flash", "flash_size", "ram", "ram_size"), board.flash + board.ram)
    run(
        board.compiler, *board.flags.split(), *PICOLIBC, "-std=c99", "-Os", *STRICT, "-Wcast-qual",
        "-ffunction-sections", f"-DCORES={board.cores}", f"-I{ROOT / 'runtime'}", f"-I{HERE}",
        *(f"-Wl,--defsym=__{name}={value}" for name, value in memory),
        "programs.c", *sources, "-o", "firmware.elf",
    )


@pytest.mark.external
@pytest.mark.parametrize("name", BOARDS)
def test_every_core_runs_ops_and_the_result_is_right(name):
    board = BOARDS[name]
    for tool in (board.compiler, board.emulator.split()[0]):
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")
    write_programs()
    build(board)
    lines = run(*board.emulator.split(), *SEMIHOSTING, "-kernel", "firmware.elf", input="",
                timeout=120).stdout.splitlines()
    assert len(lines) == len(PROGRAMS)
    for line, (program, _, is_async) in zip(lines, PROGRAMS):
        interrupts = "interrupts" if is_async else "no interrupts"
        rows = re.fullmatch(f"{program}: {board.cores} cores, {interrupts}, rows at (.*)", line)
        assert rows, line
        assert 0 <= int(rows[1], 16) - board.flash[0] < board.flash[1]
