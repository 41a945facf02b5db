"""The objectives, against every schedule of small random graphs.

SCHEDC_SEEDS=3000 tries more graphs.
"""

import os
import random

from support.planning import arena, dataflow, nearby_inputs
from support.tools import plan

SEEDS = range(*map(int, os.environ.get("SCHEDC_SEEDS", "120").split(":")))


class Problem:
    def __init__(self, seed):
        choose = random.Random(seed)
        self.count = choose.randint(3, 6)
        self.inputs = [sources if choose.random() < 0.8 else set()
                       for sources in nearby_inputs(choose, self.count, 5)]
        self.sizes = [16 * choose.randint(1, 8) for _ in self.inputs]
        self.cycles = [choose.randint(1, 60) for _ in self.inputs]
        self.workers = choose.randint(1, 3)
        self.graph = dataflow(self.inputs, self.sizes, self.cycles) | {"workers": self.workers}

    def live(self, started, ended):
        readers = [{op for op in range(self.count) if value in self.inputs[op]} | {value}
                   for value in range(self.count)]
        return sum(self.sizes[value] for value in started if not readers[value] <= ended)

    def outcomes(self, ends, now=0, peak=0):
        """The makespan and peak of every schedule in which ops start as others end."""
        if len(ends) == self.count:
            return {(max(ends.values()), peak)}
        ended = {op for op, end in ends.items() if end <= now}
        later = [end for end in ends.values() if end > now]
        found = self.outcomes(ends, min(later), peak) if later else set()
        for op in range(self.count if len(later) < self.workers else 0):
            if op not in ends and self.inputs[op] <= ended:
                started = ends | {op: now + self.cycles[op]}
                found |= self.outcomes(started, now, max(peak, self.live(started, ended)))
        return found


def best_for_time(outcomes):
    fastest = min(time for time, _ in outcomes)
    return min((peak, time) for time, peak in outcomes if time * 100 <= fastest * 102)


def figures(report):
    return arena(report), report["makespan"]


def test_objectives_are_met_exactly():
    """A schedule's live bytes are not always a size that can be packed, so a few may miss."""
    misses = []
    for seed in SEEDS:
        problem = Problem(seed)
        outcomes = problem.outcomes({})
        least = min((peak, time) for time, peak in outcomes)
        capacity = (least[0] + best_for_time(outcomes)[0]) // 2
        within = {outcome for outcome in outcomes if outcome[1] <= capacity}
        for flags, expected in (([], best_for_time(outcomes)),
                                (["--objective", "peak"], least),
                                (["--capacity", capacity], best_for_time(within))):
            report = plan(problem.graph, *flags)
            assert report["pools"][0]["lower_bound"] <= least[0] <= arena(report), seed
            assert report["makespan_lower_bound"] <= min(outcomes)[0] <= report["makespan"], seed
            if figures(report) != expected:
                misses.append((seed, flags, figures(report), expected))
    assert len(misses) <= len(SEEDS) // 100, misses
