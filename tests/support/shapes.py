"""Descriptions of a given size, in the shapes that strain different passes."""

import random


def _graph(buffers, ops):
    return {"name": "shape", "workers": 4, "buffers": buffers, "ops": ops}


def _from_reads(reads_of, count, seed):
    """Op i writes a temp of its own, and reads those of the ops that `reads_of(i)` gives."""
    draw = random.Random(seed)
    buffers = [{"name": f"t{i}", "size": 16 * draw.randint(1, 64)} for i in range(count)]
    ops = []
    for i in range(count):
        reads = [f"t{earlier}" for earlier in sorted(set(reads_of(i, draw))) if earlier >= 0]
        op = {"name": f"op{i}", "fn": f"kernel{len(reads)}", "reads": reads, "writes": [f"t{i}"]}
        ops.append({**op, "cycles": draw.randint(1, 100)})
    return _graph(buffers, ops)


def chain(count, seed=1):
    return _from_reads(lambda i, _: [i - 1], count, seed)


def fan(count, seed=1):
    """One source, and a sink that reads the slices that all the others write."""
    graph = _from_reads(lambda i, _: [0] if i else [], count - 1, seed)
    offset = 0
    for buffer in graph["buffers"][1:]:
        buffer.update(alias="all", offset=offset)
        offset += buffer["size"]
    graph["buffers"].insert(0, {"name": "all", "size": offset})
    graph["ops"].append({"name": "sink", "fn": "sink", "reads": ["all"]})
    return graph


def skips(count, seed=1):
    """Each op reads a neighbour, and any earlier op at all."""
    return _from_reads(
        lambda i, draw: [i - draw.randint(1, 4), draw.randrange(i)] if i else [], count, seed
    )


def layers(count, seed=1):
    """Square layers, in which each op reads three of the layer before."""
    width = int(count**0.5)
    return _from_reads(
        lambda i, draw: [(i // width - 1) * width + draw.randrange(width) for _ in range(3)],
        count,
        seed,
    )


def dense(count, seed=1):
    """Square layers, in which each op reads the whole layer before and writes a slice."""
    width = int(count**0.5)
    graph = _from_reads(lambda i, _: [], count, seed)
    for i, (buffer, op) in enumerate(zip(graph["buffers"], graph["ops"])):
        buffer.update(size=16, alias=f"layer{i // width}", offset=16 * (i % width))
        op.update(fn="kernel1", reads=[f"layer{i // width - 1}" if i >= width else "x"])
    wholes = [{"name": f"layer{i}", "size": 16 * width} for i in range(count // width + 1)]
    graph["buffers"][:0] = [{"name": "x", "size": 16, "role": "input"}, *wholes]
    return graph


def aliases(count, seed=1):
    """Ops read and write windows of one buffer that overlap at random."""
    draw = random.Random(seed)
    buffers = [{"name": "all", "size": 2 * count}]
    ops = [{"name": "fill", "fn": "fill", "writes": ["all"]}]
    for i in range(1, count):
        size = int(count ** draw.random())
        buffers.append(
            {"name": f"w{i}", "size": size, "alias": "all", "offset": draw.randrange(count)}
        )
        verb = "reads" if draw.random() < 0.7 else "writes"
        ops.append({"name": f"op{i}", "fn": verb, verb: [f"w{i}"], "cycles": draw.randint(1, 100)})
    return _graph(buffers, ops)


SHAPES = {shape.__name__: shape for shape in (chain, fan, skips, layers, dense, aliases)}
