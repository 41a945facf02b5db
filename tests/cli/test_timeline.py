"""Timelines: where LOADs go, what syncs wait, and what is refused."""

import json
from pathlib import Path

import pytest
from support.timelines import SHAPES, check_report, deadline_order_works, hidden_timeline
from support.timelines import play, timeline, ttl
from support.tools import plan, refusal, schedc, write_graph


def loads(graph, *flags):
    """Each LOAD's (epoch, start), by its PLAY, from a report that has been checked."""
    report = plan(graph, *flags)
    check_report(graph, report)
    return {
        op["name"].removesuffix(".load"): (op["epoch"], op["start"])
        for op in report["ops"]
        if op["name"].endswith(".load")
    }


def waits(graph):
    report = plan(graph)
    check_report(graph, report)
    return [sync["master_wait"] for sync in report["syncs"]]


TWO_EPOCHS = timeline([play("a", 100, 14), ttl(80)], [play("a", 1250, 9)])


def test_the_master_waits_for_the_last_slave_and_the_margin():
    assert waits(TWO_EPOCHS) == [206]
    report = plan(TWO_EPOCHS)
    assert report["makespan"] == 17 + 206 + 1265
    assert [op["slack"] for op in report["ops"] if "slack" in op] == [86, 1241]


def test_a_master_that_is_ready_last_waits_only_the_margin():
    assert waits(timeline([ttl(500, board="main"), ttl(3)], [], [], sync_margin=7)) == [7, 7]


@pytest.mark.parametrize(
    "events, starts",
    [
        ([play("a", 1250, 350), play("b", 2500, 175)], [0, 350]),
        ([play("a", 100, 14), ttl(80), ttl(90)], [0]),
        ([play("a", 100, 14), play("a", 130, 14), play("b", 145, 14)], [0, 115, 14]),
        ([play("a", 31, 9), play("b", 46, 20), ttl(20)], [21, 0]),
    ],
)
def test_loads_run_as_early_as_their_order_allows(events, starts):
    found = loads(timeline(events))
    assert [found[event["name"]][1] for event in events if "load" in event] == starts


def test_an_event_can_run_during_a_switch():
    graph = timeline([ttl(10, cycles=5), play("a", 25, 10), play("b", 25, 10)], switch=5)
    assert sorted(loads(graph).values()) == [(0, 0), (0, 15)]


def test_the_least_slack_is_as_large_as_it_can_be():
    graph = timeline([play("a", 45, 9), play("b", 60, 20), ttl(20), ttl(41)])
    assert min(op["slack"] for op in plan(graph)["ops"] if "slack" in op) == 19


def test_a_moved_load_uses_a_gap_before_it_delays_the_sync():
    graph = timeline([play("a", 100, 14)], [play("b", 5, 14)])
    assert loads(graph)["b@5"] == (0, 14)
    assert waits(graph) == [206]


def test_a_moved_load_waits_for_its_register_and_the_master_for_it():
    graph = timeline([play("a", 100, 14)], [play("a", 5, 14)])
    assert loads(graph)["a@5"] == (0, 115)
    assert waits(graph) == [220]


def test_of_two_loads_the_one_that_delays_nothing_moves():
    graph = timeline([play("a", 100, 14)], [play("b", 20, 14), play("a", 20, 14)])
    assert waits(graph) == [206]
    assert loads(graph)["a@20"] == (1, 0)


def test_a_load_moves_into_an_epoch_in_which_its_board_has_no_event():
    assert waits(timeline([], [], [play("a", 0, 50)])) == [100, 141]


def test_a_switch_is_kept_across_a_sync():
    second = [play("b", 0, 5), play("c", 0, 5), play("b", 20, 5)]
    found = loads(timeline([play("a", 10, 5)], second, switch=500, sync_margin=0))
    assert found["b@0"] > found["c@0"]


def test_times_beyond_32_and_53_bits_are_exact():
    at = 2**60 + 1
    report = plan(timeline([play("a", at, 14), play("a", at + 29, 14)]))
    assert [op["start"] for op in report["ops"]] == [0, at, at + 15, at + 29]


@pytest.mark.parametrize(
    "text, cycles",
    [("5us", 1250), ("2.4 µs", 600), ("4ns", 1), ("1e-3s", 250000), (".5MS", 125000),
     ("0.000000004000s", 1), ("0us", 0), ("0x10", 16), ("100s", 25 * 10**9)],
)
def test_times_may_have_units(text, cycles):
    assert plan(timeline([ttl(text)], clock_hz="250 MHz"))["ops"][0]["start"] == cycles


def test_channels_and_claims_belong_to_their_board():
    events = [play("a", 100, 14, claims=[0, "dds"]), play("a", 200, 14, claims=[0])]
    events.append(play("b", 100, 14, claims=[0], board="main"))
    events.append(play("a", 120, 14, board="main"))
    assert len(loads(timeline(events))) == 4


def test_an_impossible_load_is_explained():
    message = refusal(timeline([play("a", 100, 14), play("a", 120, 14)]))
    assert "impossible: the LOAD of 'a@120' cannot fit between cycles 115 and 120" in message
    assert "14 cycles needed, 5 free" in message
    assert "'a@100' holds the staging register of channel 'a' until cycle 115" in message
    assert "'a@120' would have to be 9 cycles later, at 129" in message
    assert message.count("graph.json:") == 2
    assert loads(timeline([play("a", 100, 14), play("a", 129, 14)]))


def test_a_conflict_names_only_the_loads_that_make_it():
    easy = [play(f"c{index}", 1000 + 20 * index, 2) for index in range(40)]
    message = refusal(timeline([play("a", 41, 15), play("b", 56, 16), ttl(20), ttl(30), *easy]))
    assert "2 LOADs cannot fit between cycles 0 and 56" in message
    assert "31 cycles needed, 39 free, but no order" in message
    assert "'ttl@30' takes cycles 30 to 31" in message and "'c0@" not in message
    assert "'b@56' would have to be 16 cycles later" in message


def test_switches_alone_can_make_many_loads_impossible():
    events = [play(f"c{index}", 1460, 10 + index % 37) for index in range(52)]
    assert loads(timeline(events, switch=3))
    assert "error: impossible" in refusal(timeline(events, switch=4))


def test_separate_conflicts_are_all_reported():
    events = [play("a", 100, 14), play("a", 120, 14), play("b", 900, 14), play("b", 920, 14)]
    assert refusal(timeline(events, [play("c", 5, 1), play("c", 20, 1)])).count("error:") == 3


def test_a_small_conflict_is_found_inside_a_long_dense_timeline():
    graph = hidden_timeline(SHAPES["few channels"], 1000, 1)
    plays = [event for event in graph["timeline"]["epochs"][0]["events"] if "load" in event]
    for event in plays[500:506]:
        event["load"] = max(event["load"], 38)
    message = refusal(graph)
    assert "error: impossible" in message and "LOADs are not listed" not in message


def test_a_spent_budget_is_not_called_impossible():
    """Even lengths cannot fill the odd gaps, which no bound here can see."""
    lengths = [2 * (100 + 7 * index % 61 + index) for index in range(60)]
    gap = sum(lengths) // 20 + 1 | 1
    lengths[0] += 20 * gap - sum(lengths) - 2
    edges = [ttl((gap + 1) * index - 1) for index in range(1, 21)]
    plays = [play(f"c{index}", 20 * (gap + 1), length) for index, length in enumerate(lengths)]
    message = refusal(timeline(edges + plays), "--effort", "fast")
    assert "search budget was spent" in message and "impossible" not in message


@pytest.mark.parametrize("shape", SHAPES)
def test_hidden_schedules_are_found_where_deadline_order_fails(shape):
    graph = hidden_timeline(SHAPES[shape], 150, 1)
    assert len(loads(graph)) == 150
    assert not deadline_order_works(graph)


def test_the_plain_scheduler_works_where_it_should():
    assert deadline_order_works(timeline([play("a", 100, 14), play("a", 130, 14), ttl(5)]))
    assert not deadline_order_works(timeline([play("a", 31, 9), play("b", 46, 20), ttl(20)]))


def changed(graph, **keys):
    return {**graph, "timeline": {**graph["timeline"], **keys}}


MASTERS = [{"name": name, "master": True} for name in ("main", "rwg")]


@pytest.mark.parametrize(
    "graph, words",
    [
        (timeline([play("a", 100, 1), ttl(114)]), "events 'a@100' and 'ttl@114' overlap"),
        (timeline([play("a", 100, 1), ttl(100)]), "events 'a@100' and 'ttl@100' overlap"),
        (timeline([play("a", 100, 1), play("b", 101, 1)]), "'a@100' and 'b@101' overlap"),
        (timeline([play("a", 9, 1), play("b", 9, 1, 30), ttl(30)]), "'b@9' and 'ttl@30' overlap"),
        (timeline([play("a", 9, 1), play("a", 9, 1, name="again")]), "both PLAY channel 'a'"),
        (
            timeline([play("a", 9, 1, claims=[3])], [play("b", 50, 1, claims=[2, 3])]),
            "channels 'a' and 'b' of board 'rwg' both claim '3', in events 'a@9' and 'b@50'",
        ),
        (changed(TWO_EPOCHS, boards=[{"name": "rwg"}]), "one board needs 'master: true'"),
        (changed(TWO_EPOCHS, boards=MASTERS), "'main' and 'rwg' are both the master"),
        (changed(timeline([]), boards=[{"name": "worker0"}]), "how plans name a worker"),
        (timeline([ttl(1, board="rwq")]), "no board is named 'rwq'"),
        (timeline([ttl(1), ttl(5, name="ttl@1")]), "'ttl@1' is declared twice"),
        (timeline([play("a", 9, 1), ttl(1, name="a@9.load")]), "taken by the LOAD of 'a@9'"),
        (timeline([play("a", 9, 1), play("a ", 50, 1)]), "'a' and 'a ' differ only in spaces"),
        (timeline([ttl(9, load=1)]), "has 'load', so it needs 'channel'"),
        (timeline([ttl(9, claims=["x"])]), "has 'claims', so it needs 'channel'"),
        (timeline([ttl(9, load_fn="f")]), "has 'load_fn', so it needs 'load'"),
        (timeline([ttl("5us")]), "needs the timeline's 'clock_hz'"),
        (timeline([ttl("5ns")], clock_hz=250000000), "'5ns' is not a whole number of cycles"),
        (timeline([ttl("5 min")], clock_hz=1), "a time in s, ms, us, ns or ps"),
        (timeline([ttl("1e30s")], clock_hz=1), "at most 2^62 cycles"),
        (timeline([ttl("5us")], clock_hz="fast"), "whole hertz"),
        (timeline([ttl(-1)]), "at least 0"),
        (timeline([ttl(2**62 - 1)], [ttl(2**61)]), "limit of 2^62 cycles"),
        (timeline([ttl(1, args=["$part"])]), "$part"),
        ({**TWO_EPOCHS, "ops": [{"name": "x"}]}, "'timeline' cannot also have 'ops'"),
        ({**TWO_EPOCHS, "buffers": [{"name": "x", "size": 1}]}, "cannot also have 'buffers'"),
    ],
)
def test_one_mistake_gives_one_message(graph, words):
    message = refusal(graph)
    assert words in message and message.count("error:") == 1
    assert not Path("plan.json").exists()


@pytest.mark.parametrize(
    "flags", [["--mode", "levels"], ["--mode", "lanes"], ["--replan"], ["--workers", "1"],
              ["--objective", "peak"], ["--effort", "fast"]]
)
def test_options_leave_the_times_alone(flags):
    assert loads(TWO_EPOCHS, *flags, "-o", "sched.c") == loads(TWO_EPOCHS)


def edited(report, name, **keys):
    for entry in report["ops"] + report["steps"]:
        if entry["name"] == name:
            entry.update(keys)


@pytest.mark.parametrize(
    "edit, words",
    [
        (lambda report: edited(report, "ttl@80", start=81, end=82), "is moved from cycle 80"),
        (lambda report: edited(report, "b@145.load", start=10, end=24), "is over on board"),
        (lambda report: edited(report, "b@145.load", start=15, end=29), "a switch takes 3"),
        (lambda report: edited(report, "a@130.load", start=117, end=131), "is over on board"),
        (lambda report: edited(report, "b@145.load", slack=0), "slack"),
        (lambda report: report["syncs"][0].update(master_wait=0), "master_wait"),
    ],
)
def test_verify_replays_a_stored_plan(edit, words):
    events = [play("a", 100, 14), play("a", 130, 14), play("b", 145, 14), ttl(80)]
    graph = write_graph(timeline(events, [ttl(0)], switch=3))
    report = plan(graph)
    schedc("verify", graph, "plan.json")
    edit(report)
    Path("plan.json").write_text(json.dumps(report), encoding="utf-8")
    assert words in schedc("verify", graph, "plan.json", status=1).stderr


def test_a_timeline_says_that_it_ignores_the_previous_plan():
    plan(timeline([play("a", 100, 14)]))
    again = schedc("graph.json", "--report", "new.json", "--previous", "plan.json")
    assert "--previous is not used: a timeline's plan" in again.stderr
