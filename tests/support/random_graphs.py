"""Seeded random descriptions that mix every feature, and command lines to plan them with."""

import random

from support.description import storage_of, touched

SIZES = [0, 1, 4, 4, 8, 12, 16, 16, 24, 32, 40, 64]
ROLES = ["temp"] * 8 + ["input", "input", "const", "output", "output", "inout", "state"]
FEATURES = ["aliases", "pools", "pins", "scratch", "in_place", "parts", "async", "units", "after",
            "align", "spills", "release"]


class Builder:
    """Tracks which bytes hold data, so that each op reads only those."""

    def __init__(self, seed, roles=ROLES):
        self.roles = roles
        self.random = random.Random(seed)
        self.features = {name for name in FEATURES if self.random.random() < 0.55}
        self.graph = {"buffers": [], "ops": []}
        self.storage = {}
        self.filled = {}  # by root: the set of its bytes that hold data
        self.pins = {}  # by root: (pool, offset, size)

    def chance(self, feature, odds):
        return feature in self.features and self.random.random() < odds

    def add_machine(self):
        pools = [{"name": "fast"}]
        if self.random.random() < 0.5:
            pools[0]["align"] = self.random.choice([1, 4, 32])
        if "pools" in self.features:
            pools.append({"name": "slow", "align": self.random.choice([1, 8, 16])})
        if "units" in self.features:
            self.graph["units"] = [{"name": "dma"}, {"name": "npu"}]
        if "spills" in self.features:
            spill = {"to": "far", "cycles": self.random.randrange(4), "cycles_per_byte": 0.25}
            pools[0]["spill"] = spill | ({"unit": "dma"} if self.chance("units", 0.7) else {})
            pools.append({"name": "far"})
        self.graph["pools"] = pools
        self.graph["workers"] = self.random.choice([1, 2, 2, 3, 4, 8])
        self.graph["handover_cycles"] = self.random.choice([0, 0, 1, 5])

    def pin(self, buffer):
        """Temps share a few offsets; a buffer that lasts the whole run has its own."""
        lasting = sum(offset >= 192 for _, offset, _ in self.pins.values())
        shared = self.random.choice([0, 0, 64, 128])
        buffer["offset"] = shared if buffer["role"] == "temp" else 192 + 64 * lasting
        buffer["pool"] = "fast"
        self.pins[buffer["name"]] = ("fast", buffer["offset"], buffer["size"])

    def add_root(self, name):
        role = self.random.choice(self.roles)
        buffer = {"name": name, "size": self.random.choice(SIZES), "role": role}
        if role in ("input", "output", "inout") and self.random.random() < 0.4:
            buffer["pool"] = "fast"
        if role in ("temp", "state") or "pool" in buffer:
            if self.chance("pins", 0.2):
                self.pin(buffer)
            elif self.chance("pools", 0.4):
                buffer["pool"] = self.random.choice(["slow", ["fast", "slow"], ["slow", "fast"]])
        if self.chance("align", 0.25):
            buffer["align"] = self.random.choice([2, 8, 32, 64])
        self.filled[name] = set() if role in ("temp", "output") else set(range(buffer["size"]))
        self.graph["buffers"].append(buffer)

    def add_alias(self, name):
        target = self.random.choice(self.graph["buffers"])
        cuts = [0, target["size"]] * 2 + list(range(0, target["size"], self.random.choice([1, 4])))
        start, end = sorted(self.random.sample(cuts, 2))
        if start == end and self.random.random() < 0.8:
            start, end = 0, target["size"]
        self.graph["buffers"].append(
            {"name": name, "size": end - start, "alias": target["name"], "offset": start})

    def bytes_of(self, name):
        return set(range(self.storage[name].start, self.storage[name].end))

    def overwrite_pins(self, start, end, keep=None):
        for root, (_, offset, _) in self.pins.items():
            if root != keep:
                self.filled[root] -= set(range(start - offset, end - offset))

    def clashes(self, name, others):
        """Whether it is pinned on a different buffer among the others."""
        root = self.storage[name].root
        roots = {self.storage[other].root for other in others} - {root}
        return root in self.pins and any(
            other in self.pins and self.pins[other][1] == self.pins[root][1] for other in roots)

    def choose_operands(self, op):
        readable = [name for name, place in self.storage.items()
                    if self.bytes_of(name) <= self.filled[place.root]]
        recent = [name for other in self.graph["ops"][-4:] for name in other["writes"]]
        readable += [name for name in recent if name in readable] * 3
        writable = [name for name, place in self.storage.items()
                    if place.role not in ("input", "const")]
        reads = self.random.choices(readable, k=self.random.randrange(4)) if readable else []
        op["reads"], op["writes"] = list(dict.fromkeys(reads)), []
        for _ in range(self.random.choice([0, 1, 1, 1, 1, 2, 3]) if writable else 0):
            name = self.random.choice(writable)
            if name not in op["writes"] and not self.clashes(name, op["writes"]):
                op["writes"].append(name)

    def can_split(self, op):
        """No part may write what another touches."""
        return not any(
            self.clashes(written, [other]) or self.storage[written].overlaps(self.storage[other])
            for written in op["writes"] for other in touched(op) if other != written)

    def add_in_place(self, op):
        pairs = [(written, read) for written in op["writes"] for read in op["reads"]
                 if written not in op["reads"] and read not in op["writes"]]
        if pairs:
            op["in_place"] = dict([self.random.choice(pairs)])

    def add_scratch(self, op):
        pinned = any(self.storage[name].root in self.pins for name in touched(op))
        if "parts" not in op and not pinned and self.chance("pins", 0.3):
            op["scratch"] = [{"offset": 8, "size": 12}, {"offset": 64, "size": 8}]
            for entry in op["scratch"]:
                self.overwrite_pins(entry["offset"], entry["offset"] + entry["size"])
        else:
            op["scratch"] = self.random.choice(SIZES[1:])

    def add_options(self, op):
        if self.chance("in_place", 0.6):
            self.add_in_place(op)
        if self.chance("parts", 0.25) and self.can_split(op):
            op["parts"] = self.random.choice([1, 2, 3, 7])
        if self.chance("scratch", 0.3):
            self.add_scratch(op)
        if self.chance("async", 0.2):
            op["async"] = True
        if self.chance("units", 0.35):
            op["unit"] = self.random.choice(["dma", "npu"])
        if self.chance("after", 0.2) and self.graph["ops"]:
            op["after"] = [self.random.choice(self.graph["ops"])["name"]]
            op["priority"] = self.random.randrange(-2, 3)
        if self.chance("release", 0.1):
            op["release"] = self.random.randrange(40)
        if self.chance("spills", 0.7) and self.can_reload(op):
            op["reloadable"] = True

    def can_reload(self, op):
        sources = [self.storage[name] for name in op["reads"]]
        return (len(op["writes"]) == 1 and self.storage[op["writes"][0]].role == "temp"
                and not op.keys() & {"parts", "scratch", "in_place", "async"}
                and all(place.role in ("input", "const") and not place.pooled for place in sources))

    def add_op(self, op):
        for name in op["writes"]:
            place = self.storage[name]
            if place.root in self.pins:
                offset = self.pins[place.root][1]
                self.overwrite_pins(offset + place.start, offset + place.end, keep=place.root)
            self.filled[place.root] |= self.bytes_of(name)
        self.graph["ops"].append(op)

    def write_outputs(self):
        written = {self.storage[name].root for op in self.graph["ops"] for name in op["writes"]
                   if self.bytes_of(name)}
        for name, place in self.storage.items():
            if place.role == "output" and place.root == name and name not in written:
                op = {"name": f"fill_{name}"}
                self.choose_operands(op)
                self.add_op(op | {"writes": [name]})

    def build(self, op_count):
        self.add_machine()
        for index in range(self.random.randint(2, 4 + op_count)):
            adds_alias = index > 0 and self.chance("aliases", 0.5)
            (self.add_alias if adds_alias else self.add_root)(f"b{index}")
        self.storage = storage_of(self.graph)
        for index in range(op_count):
            op = {"name": f"n{index}", "cycles": self.random.choice([0, 1, 1, 2, 5, 20])}
            self.choose_operands(op)
            self.add_options(op)
            self.add_op(op)
        self.write_outputs()
        return self.graph


def random_graph(seed, most_ops=30):
    """A valid description. Its first pool, `fast`, has no capacity, and may be able to spill."""
    builder = Builder(seed)
    return builder.build(builder.random.randint(1, most_ops))


def least_room(graph):
    """A capacity for `fast` that holds what stays in place, and beside it any one op's operands."""
    storage = storage_of(graph)
    roots = {buffer["name"]: buffer for buffer in graph["buffers"] if "alias" not in buffer}
    grain = max(graph["pools"][0].get("align", 16),
                *(row.get("align", 1) for row in roots.values()))

    def room(sizes):
        return sum(size + -size % grain for size in sizes)

    def operands(op):
        temps = {storage[name].root for name in touched(op) if storage[name].role == "temp"}
        scratch = op.get("scratch", 0)
        ranges = [128] if isinstance(scratch, list) else [scratch] * op.get("parts", 1)
        return room([roots[name]["size"] for name in temps] + ranges)

    pinned = [root["offset"] + 64 for root in roots.values() if "offset" in root]
    lasting = [root["size"] for name, root in roots.items()
               if storage[name].pooled and storage[name].role != "temp"]
    return max(pinned, default=0) + room(lasting) + max(map(operands, graph["ops"]))


def spilling_graph(seed, most_ops=40):
    """A description whose pool `fast` is big enough for any op, but seldom for all that is live."""
    builder = Builder(seed, ROLES + ["temp"] * 20)
    builder.features.add("spills")
    if builder.random.random() < 0.7:
        builder.features -= {"pins", "align", "scratch"}
    graph = builder.build(builder.random.randint(most_ops // 2, most_ops))
    graph["pools"][0]["capacity"] = least_room(graph)
    return graph


def random_flags(seed):
    """Options that shape a plan."""
    choose = random.Random(f"flags {seed}")
    flags = ["--mode", choose.choice(["dataflow", "levels", "lanes"]),
             "--objective", choose.choice(["time", "time", "peak", "traffic"]), "--effort", "fast"]
    flags += ["--replan"] if choose.random() < 0.5 else []
    flags += ["--keep-order"] if choose.random() < 0.15 else []
    return flags
