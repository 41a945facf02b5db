"""Replays the contest's plan files against their kernel, sharing no code with schedc."""

import json
from collections import Counter
from pathlib import Path

from support.npu_kernels import CAPACITIES


def read_pairs(path):
    return [tuple(map(int, line.split(":"))) for line in path.read_text().split()]


class Replay:
    """Fails on any broken rule, and measures `peak`, `traffic` and `cycles`."""

    def __init__(self, graph, folder, capacities=CAPACITIES):
        graph = json.loads(graph.read_text()) if isinstance(graph, Path) else graph
        folder = Path(folder)
        self.capacities = capacities if (folder / "memory.txt").exists() else None
        self.nodes = {node["Id"]: dict(node, before=[]) for node in graph["Nodes"]}
        self.shapes = {node["BufId"]: node for node in graph["Nodes"] if node["Op"] == "ALLOC"}
        for source, target in graph["Edges"]:
            self.nodes[target]["before"].append(source)
        self.peak = self.traffic = 0
        self.homes = dict(read_pairs(folder / "memory.txt")) if self.capacities else {}
        if self.capacities:
            assert self.homes.keys() == self.shapes.keys()
            self.add_spills(read_pairs(folder / "spill.txt"))
        self.resident, self.vacated, self.idle, self.arrived = {}, {}, Counter(), {}
        self.ends, self.pipes, self.is_loaded = {}, Counter(), {}
        for node_id in map(int, (folder / "schedule.txt").read_text().split()):
            assert node_id not in self.ends
            self.ends[node_id] = self.run(self.nodes[node_id])
        assert self.ends.keys() == self.nodes.keys() and not self.resident
        self.cycles = max(self.ends.values(), default=0)

    def add_spills(self, spills):
        for buffer, offset in spills:
            out = len(self.nodes)
            self.nodes[out] = {"Op": "SPILL_OUT", "BufId": buffer, "Pipe": "MTE3", "before": []}
            self.nodes[out + 1] = {"Op": "SPILL_IN", "BufId": buffer, "Pipe": "MTE2",
                                   "before": [out], "offset": offset}

    def run(self, node):
        start = max([self.pipes[node.get("Pipe")], *(self.ends[other] for other in node["before"])])
        if "Bufs" in node:
            end = self.compute(node, start)
        elif node["Op"] in ("ALLOC", "SPILL_IN"):
            end = self.enter(node, start)
        else:
            end = self.leave(node, start)
        if "Pipe" in node:
            self.pipes[node["Pipe"]] = end
        return end

    def compute(self, node, start):
        assert self.resident.keys() >= set(node["Bufs"])
        end = max([start, *(self.arrived[buffer] for buffer in node["Bufs"])]) + node["Cycles"]
        for buffer in node["Bufs"]:
            self.idle[buffer] = max(self.idle[buffer], end)
            if buffer not in self.is_loaded:
                self.is_loaded[buffer] = node["Op"] == "COPY_IN"
            elif buffer == node["Bufs"][0] and node["Op"] != "COPY_OUT":
                self.is_loaded[buffer] = False
        return end

    def copy(self, buffer):
        self.traffic += self.shapes[buffer]["Size"]
        return 150 + 2 * self.shapes[buffer]["Size"]

    def enter(self, node, start):
        buffer = node["BufId"]
        cache, size = self.shapes[buffer]["Type"], self.shapes[buffer]["Size"]
        assert buffer not in self.resident
        cells = set()
        if self.capacities:
            offset = node.get("offset", self.homes[buffer])
            assert offset + size <= self.capacities[cache]
            cells = {(cache, address) for address in range(offset, offset + size)}
            assert all(cells.isdisjoint(held) for held in self.resident.values())
        elif cache.startswith("L0"):
            assert all(self.shapes[other]["Type"] != cache for other in self.resident)
        self.resident[buffer] = cells
        self.peak = max(self.peak, sum(self.shapes[held]["Size"] for held in self.resident
                                       if self.shapes[held]["Type"] in ("L1", "UB")))
        start = max([start, *(self.vacated.get(cell, 0) for cell in cells)])
        end = start + (self.copy(buffer) if node["Op"] == "SPILL_IN" else 0)
        self.arrived[buffer] = self.idle[buffer] = end
        return end

    def leave(self, node, start):
        buffer = node["BufId"]
        writes_back = node["Op"] == "SPILL_OUT" and not self.is_loaded[buffer]
        end = max(start, self.idle[buffer]) + (self.copy(buffer) if writes_back else 0)
        self.vacated.update(dict.fromkeys(self.resident.pop(buffer), end))
        return end
