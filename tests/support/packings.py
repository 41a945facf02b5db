"""Seeded packing problems for tests and benchmarks, as rows of MiniMalloc's CSV."""

import csv


def _buffers(triples):
    return [
        {"id": f"b{index}", "lower": lower, "upper": upper, "size": size}
        for index, (lower, upper, size) in enumerate(triples)
    ]


def tiling(random, count, height=1024):
    """Cuts a full rectangle into about `count` pieces, so the least height is `height`."""
    width = count // 2
    floors = [0] * width
    triples = []
    while (floor := min(floors)) < height:
        first = end = floors.index(floor)
        while end < width and floors[end] == floor:
            end += 1
        walls = [floors[side] for side in (first - 1, end) if 0 <= side < width]
        end = min(end, first + 1 + int(random.expovariate(1 / 16)))
        top = min(height, floor + random.randint(1, height // 8))
        if walls and random.random() < 0.7:
            top = min(walls)
        floors[first:end] = [top] * (end - first)
        triples.append((first, end, top - floor))
    return _buffers(triples)


def scattered(random, count, live=30):
    """Independent lifetimes and sizes, with about `live` buffers at a time."""
    starts = [random.randrange(count) for _ in range(count)]
    return _buffers(
        (start, start + 1 + int(random.expovariate(1 / live)), int(2 ** random.uniform(6, 14)))
        for start in starts
    )


def level(random, count, live=20):
    """Each buffer that ends makes way for another, so the load is near its peak throughout."""
    starts, sizes, triples = [0] * live, [random.randint(1, 4096) for _ in range(live)], []
    for time in range(1, count - live + 1):
        slot = random.randrange(live)
        triples.append((starts[slot], time, sizes[slot]))
        spare = 2048 * live - sum(sizes) + sizes[slot]
        starts[slot], sizes[slot] = time, max(1, min(spare, random.randint(1, 6000)))
    return _buffers(triples + [(start, count, size) for start, size in zip(starts, sizes)])


def training(random, count):
    """A forward pass whose activations wait for the backward pass, with temporaries in both."""
    layers = count // 4
    triples = []
    for layer in range(layers):
        back = 4 * layers - 2 * layer
        size = 1024 * random.choice([1, 2, 3, 4, 8, 12, 16, 64])
        triples.append((2 * layer, back + random.randrange(6), size))
        for time in (2 * layer, back, back + 1):
            triples.append((time, time + random.randint(1, 40), size * random.randint(1, 8)))
    return _buffers(triples)


def chain(random, count):
    return _buffers((time, time + 2, random.randint(1, 4096)) for time in range(count))


def fan(random, count):
    return _buffers((time, count + 1, random.randint(1, 4096)) for time in range(count))


def skips(random, count):
    return _buffers(
        (time, time + random.choice([2, 2, random.randint(2, count)]), random.randint(1, 4096))
        for time in range(count)
    )


def with_alignments(random, buffers, choices=(1, 16, 64)):
    return [{**buffer, "alignment": random.choice(choices)} for buffer in buffers]


def with_gaps(random, buffers):
    """A third of the longer buffers give up all or part of their bytes for a while."""
    result = []
    for buffer in buffers:
        gap = ""
        if buffer["upper"] - buffer["lower"] > 3 and random.random() < 1 / 3:
            lower, upper = sorted(random.sample(range(buffer["lower"] + 1, buffer["upper"]), 2))
            start, end = sorted(random.sample(range(buffer["size"] + 1), 2))
            gap = f"{lower}-{upper}" + random.choice(["", "", f"@0:{end}", f"@{start}:{end}"])
        result.append({**buffer, "gaps": gap})
    return result


def reversed_in_time(buffers):
    last = max(int(buffer["upper"]) for buffer in buffers)
    return [
        {**buffer, "lower": last - int(buffer["upper"]), "upper": last - int(buffer["lower"])}
        for buffer in buffers
    ]


def save(buffers, path):
    with open(path, "w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, list(buffers[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(buffers)
    return path


def load(path):
    with open(path, newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))
