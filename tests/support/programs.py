"""Builds and runs a small C program around generated tables."""

from pathlib import Path

from support.tools import build_program, run, schedc, write_graph

PRELUDE = """
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include "schedc.h"
#define EXPECT(condition) \\
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\\n", __LINE__, #condition), _exit(3)))
#line 1
"""


def generate(graph, *flags):
    """Writes NAME.c and NAME.gen.h, and returns the first."""
    name = graph["name"]
    schedc(write_graph(graph, f"{name}.json"), "-o", f"{name}.c", *flags)
    return Path(f"{name}.c")


def build_main(text, *tables, flags=(), cc="cc"):
    """The text may use EXPECT(condition), and sees the tables' headers."""
    headers = "".join(f'#include "{table.stem}.gen.h"\n' for table in tables)
    Path("main.c").write_text(headers + PRELUDE + text, encoding="utf-8")
    return build_program("main.c", *tables, flags=["-D_GNU_SOURCE", *flags], cc=cc)


def run_main(text, *tables, flags=(), cc="cc"):
    return run(build_main(text, *tables, flags=flags, cc=cc), timeout=60)


def buffer(name, size=4, role="temp", **more):
    return {"name": name, "size": size, "role": role, **more}


def op(name, reads=(), writes=(), **more):
    return {"name": name, "reads": list(reads), "writes": list(writes), **more}
