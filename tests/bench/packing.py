"""Heights and CPU times of `schedc pack`, beside MiniMalloc and OmniMalloc.

Usage: packing.py [fit] [least] [open] [large] [generated] [growth] [--long]

MINIMALLOC names that program, and OMNIMALLOC_PYTHON a Python that can import omnimalloc. Without
one, its published time is shown instead, which is from another machine. --long gives the open
instances the greatest effort and the peer its published 20 seconds.

schedc is timed as a whole command. OmniMalloc is timed around its allocation call alone.
"""

import os
import random
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import packings  # noqa: E402
from support.figures import in_scratch_folder, print_heading, print_row, timed  # noqa: E402
from support.tools import SHARED, run, schedc  # noqa: E402

DATA = SHARED / "packing"
CAPACITY = 1048576
LONG = "--long" in sys.argv
MINIMALLOC = os.environ.get("MINIMALLOC")
OMNIMALLOC_PYTHON = os.environ.get("OMNIMALLOC_PYTHON")

# Published results, with times on one 2.8 GHz Xeon core.
MINIMALLOC_TOTAL_SECONDS = 44.07
SUPERMALLOC_TOTAL_SECONDS = 3.98
OPEN = {"D": 1045504, "J": 1042432}
LARGE = {
    "iopddl_G_1": (3030937746, 0.03),
    "somas_resnet50": (1515472556, 0.34),
    "somas_pangu_2.6B": (5572042815, 2.4),
    "iopddl_S_1": (1519462900, 11.5),
    "iopddl_Y_1": (499031546849, 43),
}

# With six threads SuperMalloc races three orders at two heights; with fewer it misses max load.
# The threads' CPU time is summed.
OMNIMALLOC_SCRIPT = """
import csv, sys, time
import omnimalloc
from omnimalloc.allocators import SupermallocAllocator
path, allocator, seconds = sys.argv[1:]
buffers = [
    omnimalloc.Allocation(id=n, size=int(r["size"]), start=int(r["lower"]), end=int(r["upper"]))
    for n, r in enumerate(csv.DictReader(open(path)))
]
if allocator == "supermalloc":
    allocator = SupermallocAllocator(timeout=float(seconds), num_threads=6)
start = time.process_time()
placed = omnimalloc.allocate(buffers, allocator)
print(time.process_time() - start, max(buffer.offset + buffer.size for buffer in placed))
"""


def pack(path, *flags):
    """CPU seconds, height and lower bound."""
    seconds, result = timed(schedc, "pack", path, "-o", "placed.csv", "--validate", *flags)
    height, bound = re.search(r"height (\d+), lower bound (\d+)", result.stderr).groups()
    return seconds, int(height), int(bound)


def minimalloc(path):
    flags = (f"--capacity={CAPACITY}", f"--input={path}", "--output=peer.csv")
    return timed(run, MINIMALLOC, *flags)[0]


def omnimalloc(path, allocator, limit=20):
    """CPU seconds and height."""
    words = run(OMNIMALLOC_PYTHON, "-c", OMNIMALLOC_SCRIPT, path, allocator, limit).stdout.split()
    return float(words[0]), int(words[1])


def lettered(letters):
    return [DATA / f"{letter}.{CAPACITY}.csv" for letter in letters]


def mirrored(path):
    """A copy with time reversed and rows shuffled."""
    buffers = packings.reversed_in_time(packings.load(path))
    random.Random(1).shuffle(buffers)
    return packings.save(buffers, "mirrored.csv")


def print_totals(paths, ours, peer, peer_name, published):
    peer_seconds = sum(map(peer, paths)) if peer else published
    source = "" if peer else " (published)"
    for label, prepare in (("as given", Path), ("reversed and shuffled", mirrored)):
        seconds = sum(ours(prepare(path)) for path in paths)
        ratio = f"{peer_seconds / seconds:.0f}"
        print_row(label, seconds, f"{peer_name}{source}, as given", peer_seconds, ratio)


def fit():
    def ours(path):
        return pack(path, "--capacity", CAPACITY)[0]

    print_heading("Input", "schedc, s", "Peer", "s", "Times faster", title="A to K, all fitted")
    peer = MINIMALLOC and minimalloc
    print_totals(lettered("ABCDEFGHIJK"), ours, peer, "MiniMalloc", MINIMALLOC_TOTAL_SECONDS)


def least():
    def ours(path):
        seconds, height, bound = pack(path)
        assert height == bound, path
        return seconds

    def supermalloc(path):
        seconds, height = omnimalloc(path, "supermalloc")
        if height > CAPACITY:
            print(f"SuperMalloc ran out of time on {path.name}", file=sys.stderr)
        return seconds

    print_heading("Input", "schedc, s", "Peer", "s", "Times faster", title="The nine, at max load")
    peer = OMNIMALLOC_PYTHON and supermalloc
    print_totals(lettered("ABCEFGHIK"), ours, peer, "SuperMalloc", SUPERMALLOC_TOTAL_SECONDS)


def open_instances():
    effort = "max" if LONG else "default"
    columns = ("Bound", "schedc", "s", "Reversed", "s", "Published", "SuperMalloc here", "s")
    print_heading("", *columns, title=f"D and J, at {effort} effort")
    for path, (name, published) in zip(lettered(OPEN), OPEN.items()):
        seconds, height, bound = pack(path, "--effort", effort)
        other_seconds, other_height, _ = pack(mirrored(path), "--effort", effort)
        peer = ("", "")
        if OMNIMALLOC_PYTHON:
            peer = omnimalloc(path, "supermalloc", 20 if LONG else 1)[::-1]
        print_row(name, bound, height, seconds, other_height, other_seconds, published, *peer)


def large():
    columns = ("Bound", "schedc", "s", "Reversed", "s", "Fast effort", "s", "Published", "s")
    print_heading("", *columns, "OmniMalloc here", "s", title="Large instances")
    for name, published in LARGE.items():
        path = DATA / f"{name}.csv"
        results = [pack(path), pack(mirrored(path)), pack(path, "--effort", "fast")]
        cells = [cell for seconds, height, _ in results for cell in (height, seconds)]
        runs_peer = OMNIMALLOC_PYTHON and (LONG or name != "iopddl_Y_1")
        peer = omnimalloc(path, "omni")[::-1] if runs_peer else ("", "")
        print_row(name, results[0][2], *cells, published[0], str(published[1]), *peer)


def generated():
    columns = ("Buffers", "schedc", "s", "SuperMalloc", "s")
    print_heading("Family", *columns, title="Generated, height over the lower bound")
    for family in (packings.training, packings.scattered, packings.tiling, packings.level):
        for count in (100, 1000):
            buffers = family(random.Random(2027 + count), count)
            random.Random(1).shuffle(buffers)  # a tiling's rows would give its solution away
            seconds, height, bound = pack(packings.save(buffers, "generated.csv"))
            cells = [f"{height / bound - 1:.2%}", seconds, "", ""]
            if OMNIMALLOC_PYTHON:
                seconds, height = omnimalloc("generated.csv", "supermalloc", 1)
                cells[2:] = f"{height / bound - 1:.2%}", seconds
            print_row(family.__name__, len(buffers), *cells)


def growth():
    counts = (10**4, 10**5, 10**6) if LONG else (10**4, 10**5)
    columns = [cell for count in counts for cell in (f"{count:,} buffers, s", "Over the bound")]
    print_heading("Shape", *columns, title="The first heuristics alone, with reading and checking")
    for shape in (packings.chain, packings.fan, packings.skips, packings.training):
        cells = []
        for count in counts:
            buffers = packings.with_alignments(random, shape(random.Random(1), count), [16])
            seconds, height, bound = pack(packings.save(buffers, "shape.csv"), "--timeout", 0)
            cells += [seconds, f"{height / bound - 1:.2%}"]
        print_row(shape.__name__, *cells)


def main():
    published = {"fit": fit, "least": least, "open": open_instances, "large": large}
    parts = {**published, "generated": generated, "growth": growth}
    for name in [word for word in sys.argv[1:] if word != "--long"] or parts:
        if name in published and not DATA.is_dir():
            print(f"\nSkipping '{name}': {DATA} is missing")
        else:
            parts[name]()


if __name__ == "__main__":
    with in_scratch_folder():
        main()
