"""The emulated boards, and how to boot firmware on one."""

import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from support.tools import ROOT, STRICT, run

HERE = Path(__file__).resolve().parent
PICOLIBC = ["--specs=picolibc.specs", "--oslib=semihost", "--crt0=semihost"]
SEMIHOSTING = ["-display", "none", "-monitor", "none", "-serial", "none", "-chardev", "stdio,id=c",
               "-semihosting-config", "enable=on,target=native,chardev=c"]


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


def boot(board, sources, flags=(), emulator_flags=()):
    """Builds the firmware, runs it, and returns its lines. Without the tools, skips the test."""
    for tool in (board.compiler, board.emulator.split()[0]):
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")
    memory = zip(("flash", "flash_size", "ram", "ram_size"), board.flash + board.ram)
    run(
        board.compiler, *board.flags.split(), *PICOLIBC, "-std=c99", "-Os", *STRICT, "-Wcast-qual",
        "-ffunction-sections", f"-I{ROOT / 'runtime'}", f"-I{HERE}", *flags,
        *(f"-Wl,--defsym=__{name}={value}" for name, value in memory),
        *sources, "-o", "firmware.elf",
    )
    return run(*board.emulator.split(), *SEMIHOSTING, *emulator_flags, "-kernel", "firmware.elf",
               input="", timeout=120).stdout.splitlines()
