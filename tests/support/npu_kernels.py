"""Generates NPU kernels in the contest's format: Matmul, FlashAttention and convolution.

    python3 tests/support/npu_kernels.py matmul 4 4 12 > kernel.json
"""

import json
import random
import sys

CAPACITIES = {"L1": 4096, "UB": 1024, "L0A": 256, "L0B": 256, "L0C": 512}
PIPES = ["CUBE", "VECTOR", "MTE1", "MTE2", "MTE3", "FIXP"]


class Kernel:
    """Ops in program order. Each waits for the last writer of each of its buffers."""

    def __init__(self):
        self.nodes, self.edges = [], []
        self.allocs, self.writers, self.users = [], {}, []

    def add_node(self, **fields):
        self.nodes.append({"Id": len(self.nodes), **fields})
        return len(self.nodes) - 1

    def buffer(self, cache, size):
        self.allocs.append(self.add_node(Op="ALLOC", BufId=len(self.allocs), Size=size, Type=cache))
        self.users.append([])
        return len(self.allocs) - 1

    def op(self, name, pipe, cycles, *buffers):
        """Writes the first buffer, unless it is a COPY_OUT, and returns it."""
        node = self.add_node(Op=name, Pipe=pipe, Cycles=cycles, Bufs=list(buffers))
        for buffer in buffers:
            self.edges.append([self.writers.get(buffer, self.allocs[buffer]), node])
            self.users[buffer].append(node)
            self.writers.setdefault(buffer, node)
        if name != "COPY_OUT":
            self.writers[buffers[0]] = node
        return buffers[0]

    def load(self, size, cache="L1"):
        return self.op("COPY_IN", "MTE2", 2 * size + 70, self.buffer(cache, size))

    def stage(self, cache, size, source):
        return self.op("MOVE", "MTE1", 20 + size // 8, self.buffer(cache, size), source)

    def multiply(self, total, left, right):
        left, right = self.stage("L0A", 128, left), self.stage("L0B", 128, right)
        return self.op("MATMUL", "CUBE", 128, total, right, left)

    def vector(self, name, cycles, size, *inputs):
        return self.op(name, "VECTOR", cycles, self.buffer("UB", size), *inputs)

    def finished(self):
        for buffer, alloc in enumerate(self.allocs):
            shape = {key: self.nodes[alloc][key] for key in ("BufId", "Size", "Type")}
            free = self.add_node(Op="FREE", **shape)
            self.edges += [[node, free] for node in (alloc, *self.users[buffer][1:])]
        return {"Nodes": self.nodes, "Edges": self.edges}


class Loads(dict):
    """Loads each tile once, when it is first asked for."""

    def __init__(self, kernel, size):
        super().__init__()
        self.kernel, self.size = kernel, size

    def __missing__(self, key):
        self[key] = self.kernel.load(self.size)
        return self[key]


def matmul(rows, columns, depth):
    kernel = Kernel()
    tiles = Loads(kernel, 128)
    for row in range(rows):
        for column in range(columns):
            total = kernel.buffer("L0C", 256)
            for k in range(depth):
                kernel.multiply(total, tiles["a", row, k], tiles["b", k, column])
            kernel.op("COPY_OUT", "FIXP", 260, total)
    return kernel.finished()


def attention_block(kernel, tiles, row, block):
    """One block of keys for one block of queries: its maximum, its sum and two output tiles."""
    def drained(total):
        return kernel.op("COPY", "FIXP", 40, kernel.buffer("UB", 128), total)

    total = kernel.buffer("L0C", 256)
    for half in range(2):
        kernel.multiply(total, tiles["q", row, half], tiles["k", block, half])
    scores = drained(total)
    most = kernel.vector("ROWMAX", 400, 2, scores)
    weights = kernel.vector("EXP", 220, 128, kernel.vector("SUB", 150, 128, scores, most))
    weight_sum = kernel.vector("ROWSUM", 440, 2, weights)
    staged = kernel.op("COPY", "MTE3", 270, kernel.buffer("L1", 256), weights)
    outputs = [drained(kernel.multiply(kernel.buffer("L0C", 256), staged, tiles["v", block, half]))
               for half in range(2)]
    return most, weight_sum, outputs


def merged_attention(kernel, old, new):
    most = kernel.vector("MAX", 24, 2, old[0], new[0])
    scales = [kernel.vector("EXP", 30, 2, kernel.vector("SUB", 24, 2, part[0], most))
              for part in (old, new)]

    def blended(size, cycles, *values):
        scaled = [kernel.vector("MUL", cycles, size, *pair) for pair in zip(values, scales)]
        return kernel.vector("ADD", cycles, size, *scaled)

    outputs = [blended(128, 38, *pair) for pair in zip(old[2], new[2])]
    return most, blended(2, 24, old[1], new[1]), outputs


def attention(rows, blocks):
    kernel = Kernel()
    tiles = Loads(kernel, 256)
    for row in range(rows):
        state = attention_block(kernel, tiles, row, 0)
        for block in range(1, blocks):
            state = merged_attention(kernel, state, attention_block(kernel, tiles, row, block))
        scale = kernel.vector("REC", 36, 2, state[1])
        for output in state[2]:
            kernel.op("COPY_OUT", "MTE3", 190, kernel.vector("MUL", 38, 128, output, scale))
    return kernel.finished()


def convolution(strips, channels, layers, size=192):
    """Layers of 3x3 and 1x1 convolutions with residual sums, in strips of rows and blocks of
    channels. A 3x3 layer reads the neighbouring strips, and all strips share a layer's weights."""
    kernel = Kernel()
    inputs, weights = Loads(kernel, size), Loads(kernel, 72)
    maps = [inputs]
    for layer in range(layers):
        reach, outputs = 1 - layer % 2, {}
        for strip, channel in ((s, c) for s in range(strips) for c in range(channels)):
            near = range(max(strip - reach, 0), min(strip + reach + 1, strips))
            total = kernel.buffer("L1", 2 * size)
            for source in range(channels):
                operands = [total, kernel.stage("L0B", 72, weights[layer, channel, source]),
                            *(maps[-1][other, source] for other in near)]
                if source == channels - 1:
                    outputs[strip, channel] = kernel.buffer("L1", size)
                    skip = [maps[-2][strip, channel]] if layer % 2 else []
                    operands = [outputs[strip, channel], *operands, *skip]
                kernel.op("CONV", "CUBE", size * (1 + 3 * reach), *operands)
        maps.append(outputs)
    for tile in maps[-1].values():
        kernel.op("COPY_OUT", "MTE3", 2 * size + 150, tile)
    return kernel.finished()


def disguised(graph, seed):
    """The same kernel with its ids and lists shuffled, and its compute ops renamed."""
    generator = random.Random(seed)
    ids = generator.sample(range(len(graph["Nodes"])), len(graph["Nodes"]))
    nodes = []
    for node in graph["Nodes"]:
        node = node | {"Id": ids[node["Id"]]}
        if "Bufs" in node:
            node["Bufs"] = [ids[buffer] for buffer in node["Bufs"]]
            node["Op"] = node["Op"] if node["Op"].startswith("COPY_") else "WORK"
        else:
            node["BufId"] = ids[node["BufId"]]
        nodes.append(node)
    return {"Nodes": sorted(nodes, key=lambda node: node["Id"]),
            "Edges": sorted([ids[source], ids[target]] for source, target in graph["Edges"])}


def described(graph):
    """The kernel as a description in schedc's own format. Its ids must be in a legal order."""
    spill = {"to": "DDR", "out_unit": "MTE3", "in_unit": "MTE2", "cycles": 150,
             "cycles_per_byte": 2}
    pools = [{"name": name, "capacity": capacity, "align": 1, "spill": spill}
             for name, capacity in CAPACITIES.items()]
    buffers = {f"b{node['BufId']}": {"size": node["Size"], "pool": node["Type"]}
               for node in graph["Nodes"] if node["Op"] == "ALLOC"}
    ops, written = [], set()
    for node in (node for node in graph["Nodes"] if "Pipe" in node):
        names = [f"b{buffer}" for buffer in node["Bufs"]]
        op = {"name": f"n{node['Id']}", "unit": node["Pipe"], "cycles": node["Cycles"],
              "reads": [name for name in names if name in written],
              "writes": [name for name in names if name not in written or name == names[0]]}
        written.update(names)
        outside, size = f"x{node['Id']}", buffers[names[0]]["size"]
        if node["Op"] == "COPY_IN":
            buffers[outside] = {"size": size, "role": "input"}
            op |= {"reads": [outside], "reloadable": True}
        elif node["Op"] == "COPY_OUT":
            buffers[outside] = {"size": size, "role": "output"}
            op["writes"] = [outside]
        ops.append(op)
    return {"pools": [*pools, {"name": "DDR", "align": 1}],
            "units": [{"name": pipe} for pipe in PIPES],
            "buffers": [{"name": name, **buffer} for name, buffer in buffers.items()], "ops": ops}


def as_text(graph):
    """One node a line, and eight edges."""
    nodes = ",\n".join(json.dumps(node) for node in graph["Nodes"])
    edges = ",\n".join(json.dumps(graph["Edges"][first:first + 8])[1:-1]
                       for first in range(0, len(graph["Edges"]), 8))
    return f'{{"Nodes": [\n{nodes}\n], "Edges": [\n{edges}\n]}}\n'


if __name__ == "__main__":
    GENERATORS = {"matmul": matmul, "attention": attention, "convolution": convolution}
    sys.stdout.write(as_text(GENERATORS[sys.argv[1]](*map(int, sys.argv[2:]))))
