"""A timeline's tables, and the executor that runs them."""

from pathlib import Path

import pytest
from support.timelines import play, timeline, ttl
from support.tools import ROOT, STRICT, build_program, run, schedc, write_graph

GRAPH = timeline(
    [ttl(5, board="main", fn="shutter"), play("a", 100, 14, args=[1]), play("b", 100, 9, args=[2])],
    [play("a", 2**40, 14, args=[3])],
)

# Prints each call with its cycle. Its arguments are a call to overrun and by how much, then a call
# to fail, where 0 is the sync.
PROGRAM = r"""
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include "sched.gen.h"

static uint64_t now, overrun;
static long calls, slow_call, failing_call;

static int32_t call(const char *name, int32_t number) {
    printf("%s%d@%" PRIu64 " ", name, (int)number, now);
    now += ++calls == slow_call ? overrun : 0;
    return calls == failing_call ? 7 : 0;
}
int32_t load(int32_t number) { return call("load", number); }
int32_t play(int32_t number) { return call("play", number); }
int32_t shutter(void) { return call("shutter", 0); }

static uint64_t wait_until(void *context, uint64_t cycle) {
    (void)context;
    return now = cycle > now ? cycle : now;
}
static int32_t send_trigger(void *context) {
    (void)context;
    return call("trigger", 0);
}
static int32_t await_trigger(void *context, uint64_t *cycle) {
    (void)context;
    *cycle = now = 5000;
    return failing_call == 0 ? 9 : 0;
}

int main(int count, char **words) {
    (void)count;
    slow_call = atol(words[2]), overrun = (uint64_t)atol(words[3]), failing_call = atol(words[4]);
    SchedcBoardPort port = {NULL, wait_until, send_trigger, await_trigger, .tolerance = 2};
    SchedcBoardFailure failure;
    const SchedcBoard *board = words[1][0] == 'm' ? &lab_board_main : &lab_board_rwg;
    int32_t code = schedc_board_run(board, &port, 1000, &failure);
    printf("| %s, %s, epoch %u, status %d, late by %" PRIu64, schedc_error_text(code),
           failure.instruction ? failure.instruction->name : "-", (unsigned)failure.epoch,
           (int)failure.status, failure.late_by);
}
"""


def test_the_executor_keeps_time_and_stops_at_a_fault():
    schedc(write_graph(GRAPH), "-o", "sched.c")
    Path("main.c").write_text(PROGRAM, encoding="utf-8")
    program = build_program("sched.c", "main.c")
    first = "load1@1000 load2@1014 play1@1100 play2@1100 "
    late = "| an instruction missed its cycle"
    for arguments, output in {
        "main 0 0 -1": "shutter0@1005 trigger0@1223 | success, -, epoch 0, status 0, late by 0",
        "main 1 221 -1": f"shutter0@1005 {late}, -, epoch 0, status 0, late by 3",
        "rwg 0 0 -1": f"{first}load3@5000 play3@{5000 + 2**40} | success",
        "rwg 1 16 -1": "load1@1000 load2@1016 play1@1100",
        "rwg 1 17 -1": f"load1@1000 {late}, b@100.load, epoch 0, status 0, late by 3",
        "rwg 3 15 -1": "load1@1000 load2@1014 play1@1100 play2@1115 load3@5000",
        "rwg 4 118 -1": f"{first}{late}, -, epoch 0, status 0, late by 3",
        "rwg 0 0 5": f"{first}load3@5000 | an op failed, a@{2**40}.load, epoch 1, status 7",
        "rwg 0 0 0": f"{first}| a sync failed, -, epoch 0, status 9",
    }.items():
        assert run(program, *arguments.split()).stdout.startswith(output), arguments


def compile_tables(*flags, status=0):
    include = f"-I{ROOT / 'runtime'}"
    return run("cc", "-std=c99", *STRICT, include, *flags, "-c", "sched.c", status=status)


def symbols():
    return {line.split()[-1] for line in run("nm", "-g", "sched.o").stdout.splitlines()}


@pytest.mark.parametrize(
    "board, names",
    [("main", {"lab_board_main", "shutter"}), ("rwg", {"lab_board_rwg", "load", "play"})],
)
def test_a_board_links_only_its_own_tables_and_kernels(board, names):
    schedc(write_graph(GRAPH), "-o", "sched.c")
    compile_tables(f"-DLAB_BOARD=LAB_BOARD_{board}", "-fno-pie")
    assert symbols() == names
    kinds = {line.split()[-2].lower() for line in run("nm", "sched.o").stdout.splitlines()}
    assert not kinds & {"d", "b"}, "the tables must be fit for flash"


def test_a_misspelled_board_stops_the_build():
    schedc(write_graph(GRAPH), "-o", "sched.c")
    assert "names no board" in compile_tables("-DLAB_BOARD=LAB_BOARD_rgw", status=1).stderr


def test_any_names_give_tables_that_compile():
    names = ["a b", "a_b", "*/ \"卷积\"\n", "int", "7", "idle"]
    events = [dict(name=name, board=name, channel=name, at=9, load=1) for name in names[:-1]]
    events.append(ttl(0, board="a_b", fn="lab_board_int"))
    boards = [{"name": name} for name in names]
    schedc(write_graph(timeline(events, boards=boards)), "-o", "sched.c")
    compile_tables()
    assert len([name for name in symbols() if name.startswith("lab_board_")]) == len(names) + 1
