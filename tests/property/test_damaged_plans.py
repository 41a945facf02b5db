"""On randomly damaged plans, the verifier and a byte-by-byte oracle reach the same verdicts."""

import copy
import os
import random
import re
from collections import Counter

from support.oracle import Replay
from support.random_graphs import random_flags, random_graph, spilling_graph
from support.tools import plan, schedc, write_graph

SEEDS = range(*map(int, os.environ.get("SCHEDC_SEEDS", "120").split(":")))

# The verifier stops at the first stage that fails, and these are its stages in order.
STAGES = {
    "bytes": "where its bytes",
    "order": "does not wait for",
    "later": "starts at|has depth|the plan|placement has|placement at [^,]* while|edge|should be",
}


def drop_wait(report, draw):
    waiting = [step for step in report["steps"] if step["waits"]]
    if waiting:
        waits = draw.choice(waiting)["waits"]
        waits.remove(draw.choice(waits))


def wait_for_another(report, draw):
    index = draw.randrange(len(report["steps"]))
    waits = report["steps"][index]["waits"]
    if waits:
        waits[draw.randrange(len(waits))] = draw.choice(report["steps"][:index])["name"]


def swap_pair(report, draw):
    steps = report["steps"]
    index = draw.randrange(len(steps))
    if index:
        first, second = steps[index - 1], steps[index]
        second["waits"] = [name for name in second["waits"] if name != first["name"]]
        steps[index - 1], steps[index] = second, first
        report["edges"] = []


def move_offset(report, draw):
    """Moves whatever is at one offset onto another."""
    operands = [operand for step in report["steps"] for operand in step.get("operands", [])]
    rows = [row for row in report["buffers"] + report["placements"] + operands if row["pool"]]
    if rows:
        source, target = (dict(draw.choice(rows)) for _ in range(2))
        for row in rows:
            if (row["pool"], row["offset"]) == (source["pool"], source["offset"]):
                row["offset"] = target["offset"]
        for pool in report["pools"]:
            pool.update(size=pool["size"] + 128, proved_least=False)
            pool.pop("capacity", None)


def skip_write_back(report, draw):
    spills = [step for step in report["steps"] if step.get("kind") == "spill_out"]
    if spills:
        step = draw.choice(spills)
        step.update(kind="drop", operands=step["operands"][:1], end=step["start"])


DAMAGES = [drop_wait, wait_for_another, swap_pair, move_offset, move_offset, skip_write_back]


def stage_reached(report):
    """The stage that refuses it, "right", or None when it fails before bytes are replayed."""
    result = schedc("verify", "graph.json", write_graph(report, "damaged.json"), status=None)
    assert result.returncode in (0, 1), result.stderr
    first_line = result.stderr.partition("\n")[0]
    stages = [stage for stage, words in STAGES.items() if re.search(words, first_line)]
    return "right" if result.returncode == 0 else next(iter(stages), None)


def test_the_verifier_agrees_with_the_oracle():
    verdicts = Counter()
    for seed in SEEDS:
        graph = random_graph(seed, most_ops=14) if seed % 2 else spilling_graph(seed, most_ops=24)
        good = plan(graph, *random_flags(seed))
        assert stage_reached(good) == "right", seed
        for index, damage in enumerate(DAMAGES):
            report = copy.deepcopy(good)
            damage(report, random.Random(f"{seed} {index}"))
            stage = stage_reached(report) if report != good else None
            verdicts[stage] += 1
            if stage:
                replay = Replay(graph, report)
                assert replay.gives_serial_bytes() == (stage != "bytes"), (seed, index)
                assert stage == "bytes" or replay.is_ordered() == (stage != "order"), (seed, index)
    assert min(verdicts[stage] for stage in STAGES) >= len(SEEDS) // 10, verdicts
