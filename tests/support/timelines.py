"""Timelines for tests and benchmarks: builders, generators around a hidden schedule, a checker of
reports and the plain scheduler that schedc is compared with."""

import bisect
import heapq
import random
from collections import defaultdict
from dataclasses import dataclass

BUSY = 0.95


def play(channel, at, load, cycles=15, **more):
    event = {"name": f"{channel}@{at}", "board": "rwg", "channel": channel, "at": at}
    return {**event, "cycles": cycles, "load": load, "fn": "play", "load_fn": "load", **more}


def ttl(at, **more):
    return {"name": f"ttl@{at}", "board": "rwg", "at": at, "fn": "ttl", **more}


def timeline(*epochs, switch=0, **more):
    """A master and a waveform generator, with a list of events for each epoch."""
    boards = [
        {"name": "main", "master": True, "sync_cycles": 17},
        {"name": "rwg", "sync_cycles": 8, "load_switch": switch},
    ]
    epochs = [{"events": list(events)} for events in epochs]
    return {"name": "lab", "timeline": {"boards": boards, "epochs": epochs, **more}}


@dataclass
class Shape:
    """`rhythm` is how LOADs and PLAYs alternate in the hidden schedule."""

    channels: int
    loads: tuple
    switch: int
    rhythm: str
    ttl_share: float = 0.1
    play_cycles: int = 15


SHAPES = {
    "few channels": Shape(4, (9, 40), 3, "random"),
    "long switches": Shape(12, (5, 60), 25, "random", 0.2),
    "mixed lengths": Shape(32, (9, 350), 6, "random", 0.2),
    "just in time": Shape(16, (9, 120), 5, "late", 0.3),
    "bursts": Shape(32, (9, 120), 8, "bursts", 0.3),
    "chords": Shape(16, (20, 60), 2, "chords", 0.3),
    "far ahead": Shape(52, (20, 60), 3, "early", 0.3, 1),
}


class Hidden:
    """Lays instructions end to end, idling for 5% of the time, and then forgets the LOADs."""

    def __init__(self, shape, seed):
        self.shape, self.random = shape, random.Random(seed)
        self.free = [f"c{index}" for index in range(shape.channels)]
        self.staged, self.events = [], []
        self.now, self.owed, self.load_end, self.last = 0, 0.0, 0, None

    def spend(self, cycles):
        self.now += cycles
        self.owed += cycles * (1 - BUSY) / BUSY
        if self.random.random() < 1 / 3:
            self.now += int(self.owed)
            self.owed -= int(self.owed)

    def take(self, items):
        return items.pop(self.random.randrange(len(items)))

    def edges(self):
        while self.random.random() < self.shape.ttl_share:
            self.events.append(ttl(self.now))
            self.spend(1)

    def load(self):
        self.edges()
        channel, cycles = self.take(self.free), self.random.randint(*self.shape.loads)
        switch = self.shape.switch if self.last not in (None, channel) else 0
        wait = max(0, self.load_end + switch - self.now) if switch else 0
        self.load_end, self.last = self.now + wait + cycles, channel
        self.staged.append((channel, cycles))
        self.spend(wait + cycles)

    def play(self, count=1):
        self.edges()
        for channel, cycles in [self.take(self.staged) for _ in range(count)]:
            self.events.append(play(channel, self.now, cycles, self.shape.play_cycles))
            self.free.append(channel)
        self.spend(self.shape.play_cycles)

    def loads_next(self):
        """How many LOADs come before the next PLAYs."""
        rhythm, free = self.shape.rhythm, len(self.free)
        if rhythm in ("bursts", "chords"):
            return self.random.randint(1, free)
        if rhythm == "late":
            return min(free, self.random.randint(1, 3))
        count = max(0, free - self.shape.channels // 4) if rhythm == "early" else 0
        odds, channels = 0.5 if rhythm == "early" else None, self.shape.channels
        while count < free and self.random.random() < (odds or (free - count) / channels):
            count += 1
        return count

    def step(self, loads_left):
        count = min(self.loads_next(), loads_left)
        for _ in range(count):
            self.load()
        rhythm, staged = self.shape.rhythm, len(self.staged)
        if rhythm == "chords":
            self.play(self.random.randint(1, staged))
        elif staged:
            some = self.random.randint(1, staged)
            for _ in range({"bursts": some, "late": staged}.get(rhythm, 1)):
                self.play()
        return count


def hidden_timeline(shape, plays, seed):
    hidden = Hidden(shape, seed)
    while plays or hidden.staged:
        plays -= hidden.step(plays)
    return timeline(hidden.events, switch=shape.switch)


def windows_of(events):
    """Each PLAY's (release, deadline, cycles, channel), for one board and one epoch."""
    free_from, windows = defaultdict(int), []
    for event in sorted(events, key=lambda event: event["at"]):
        if "load" in event:
            channel = event["channel"]
            windows.append((free_from[channel], event["at"], event["load"], channel))
            free_from[channel] = event["at"] + event["cycles"]
    return windows


def deadline_order_works(graph):
    """Whether always running the released LOAD that is due first, in the first gap that holds it,
    meets every PLAY. For a timeline from `timeline` with one epoch."""
    events = graph["timeline"]["epochs"][0]["events"]
    switch = graph["timeline"]["boards"][1]["load_switch"]
    busy = sorted((event["at"], event["at"] + event.get("cycles", 1)) for event in events)
    waiting, released = sorted(windows_of(events), reverse=True), []
    end, last = 0, None
    while waiting or released:
        now = end if released else max(end, waiting[-1][0])
        while waiting and waiting[-1][0] <= now:
            release, deadline, cycles, channel = waiting.pop()
            heapq.heappush(released, (deadline, release, cycles, channel))
        deadline, release, cycles, channel = heapq.heappop(released)
        start = max(release, end + (0 if last in (None, channel) else switch))
        index = max(0, bisect.bisect_left(busy, (start, 0)) - 1)
        while index < len(busy) and busy[index][0] < start + cycles:
            start, index = max(start, busy[index][1]), index + 1
        end, last = start + cycles, channel
        if end > deadline:
            return False
    return True


def check_board(board, events, ops, starts):
    """`events` are (epoch, event) pairs; `starts` gives each epoch's first cycle."""
    slots, loads, free_from = defaultdict(int), [], defaultdict(int)
    for epoch, event in sorted(events, key=lambda pair: (pair[0], pair[1]["at"])):
        op, at = ops[event["name"]], starts[epoch] + event["at"]
        assert (op["unit"], op["epoch"], op["start"]) == (board["name"], epoch, event["at"])
        slots[at] = max(slots[at], at + event.get("cycles", 1))
        if "load" in event:
            load = ops[event["name"] + ".load"]
            start = starts[load["epoch"]] + load["start"]
            assert load["epoch"] in (epoch, epoch - 1) and start >= free_from[event["channel"]]
            assert load["slack"] == at - start - event["load"] >= 0
            loads.append((start, start + event["load"], event["channel"]))
            free_from[event["channel"]] = slots[at]
    loads.sort()
    for (_, end, channel), (start, _, other) in zip(loads, loads[1:]):
        assert start >= end + (0 if channel == other else board.get("load_switch", 0))
    spans = sorted([*slots.items(), *(load[:2] for load in loads)])
    assert all(end <= start for (_, end), (start, _) in zip(spans, spans[1:]))


def check_report(graph, report):
    """Checks a report against the rules, for a timeline whose times are in cycles."""
    line, ops = graph["timeline"], {op["name"]: op for op in report["ops"]}
    ends, starts = defaultdict(int), [0]
    for op in report["ops"]:
        ends[op["unit"], op["epoch"]] = max(ends[op["unit"], op["epoch"]], op["end"])
    assert len(report["syncs"]) == len(line["epochs"]) - 1
    for epoch, sync in enumerate(report["syncs"]):
        ready = {
            board["name"]: ends[board["name"], epoch] + board.get("sync_cycles", 0)
            for board in line["boards"]
        }
        master = next(ready[board["name"]] for board in line["boards"] if board.get("master"))
        assert sync["master_wait"] == max(ready.values()) - master + line.get("sync_margin", 100)
        starts.append(starts[-1] + master + sync["master_wait"])
    events = defaultdict(list)
    for epoch, entry in enumerate(line["epochs"]):
        for event in entry["events"]:
            events[event["board"]].append((epoch, event))
    for board in line["boards"]:
        check_board(board, events[board["name"]], ops, starts)


def hidden_ops(count, units, workers, seed, edge_share=0.3, reach=6):
    """Ordinary ops around a hidden schedule that keeps each lane 95% busy. A window reaches up to
    `reach` mean op lengths beyond the op's hidden place, on each side."""
    rng = random.Random(seed)
    lanes = [f"u{index}" for index in range(units)] + [None] * workers
    free, placed = [0] * len(lanes), []
    for index in range(count):
        lane = min(range(len(lanes)), key=free.__getitem__)
        start, cycles = free[lane] + rng.randint(0, 4), rng.randint(5, 70)
        op = {"name": f"op{index}", "fn": "work", "cycles": cycles}
        op["release"] = max(0, start - rng.randint(0, reach * 38))
        op["deadline"] = start + cycles + rng.randint(0, reach * 38)
        done = [other["name"] for end, other in placed[-4 * len(lanes):] if end <= start]
        if done and rng.random() < edge_share:
            op["after"] = [rng.choice(done)]
        if lanes[lane]:
            op["unit"] = lanes[lane]
        free[lane] = start + cycles
        placed.append((free[lane], op))
    ops = [op for _, op in placed]
    if not edge_share:
        rng.shuffle(ops)
    declared = [{"name": name} for name in lanes[:units]]
    return {"workers": max(workers, 1), "units": declared, "ops": ops}
