"""Runs one board of a timeline on an emulated Cortex-M4, against a hardware timer."""

import pytest

from firmware.boards import BOARDS, HERE, boot
from support.timelines import play, timeline, ttl
from support.tools import ROOT, schedc, write_graph

TOLERANCE = 25  # as in timed.c

# The master's kernel exists nowhere, so the firmware links only if it leaves that board out.
GRAPH = timeline(
    [
        ttl("10us", board="main", fn="absent"),
        play("a", "60us", "20us", "4us", args=[0, 1], name="first"),
        play("b", "80us", "20us", "4us", args=[1, 2], name="second"),
    ],
    [
        play("a", "4us", "20us", "4us", args=[0, 3]),
        play("a", "40us", "20us", "4us", args=[0, 4]),
    ],
    clock_hz="25MHz",
)


@pytest.mark.external
def test_each_play_latches_its_waveform_on_time_and_a_slow_load_is_caught():
    schedc(write_graph(GRAPH), "-o", "sched.c")
    sources = ["sched.c", HERE / "timed.c", ROOT / "runtime/schedc_board.c"]
    # With -icount the timer follows the instructions run, whatever else the host is doing.
    lines = boot(BOARDS["cortex-m4"], sources, flags=["-DLAB_BOARD=LAB_BOARD_rwg"],
                 emulator_flags=["-icount", "shift=2"])
    on_time, too_slow = (line.split() for line in lines)
    plays = [tuple(map(int, word.split("@"))) for word in on_time[1:]]
    assert on_time[0] == "done" and [waveform for waveform, _ in plays] == [1, 2, 3, 4]
    for (_, cycle), due in zip(plays, (1500, 2000, 100, 1000)):
        assert due <= cycle <= due + TOLERANCE
    assert too_slow == ["second.load"]
