"""Judges a report the slow and obvious way: byte by byte, and pair by pair."""

from itertools import combinations

from support.description import storage_of, touched


class Replay:
    """A description and its report, with each step's operands spelled out."""

    def __init__(self, graph, report):
        self.graph, self.report = graph, report
        self.ops = {op["name"]: op for op in graph["ops"]}
        self.storage = storage_of(graph)
        self.aligns = {buffer["name"]: buffer.get("align", 1) for buffer in graph["buffers"]}
        self.homes = {row["name"]: row for row in report["buffers"]}
        self.steps = report["steps"]
        self.leads = [step for step in self.steps
                      if step.get("kind") != "join" and step.get("part", 0) == 0]

    def op_of(self, step):
        runs_op = step.get("kind") in (None, "reload")
        return self.ops[step.get("op", step["name"])] if runs_op else None

    def whole_name(self, step):
        """The name that `ops` and `edges` have for it."""
        return step["name"] if "kind" in step else self.op_of(step)["name"]

    def at_home(self, name, access):
        home = self.homes.get(name, {"pool": None, "offset": 0})
        return {"buffer": name, "access": access, "pool": home["pool"], "offset": home["offset"]}

    def operands(self, step):
        if "operands" in step:
            return step["operands"]
        op = self.op_of(step)
        access = {name: "read" for name in touched(op)}
        access |= {name: "update" if name in op["reads"] else "write" for name in op["writes"]}
        prefix = op["name"] + ".scratch"
        access |= {name: "write" for name in self.homes if name.startswith(prefix)}
        return [self.at_home(name, how) for name, how in access.items()]

    def size(self, name, padded=False):
        size = self.homes[name]["size"] if name in self.homes else len(self.declared(name))
        is_root = name in self.storage and self.storage[name].root == name
        return size + (-size % self.aligns[name] if padded and is_root else 0)

    def declared(self, name):
        if name not in self.storage:
            return [(name, index) for index in range(self.size(name))]
        place = self.storage[name]
        return [(place.root, index) for index in range(place.start, place.end)]

    def placed(self, operand, padded=False):
        size = self.size(operand["buffer"], padded)
        if operand["pool"] is None:
            place = self.storage[operand["buffer"]]
            return [(place.root, place.start + index) for index in range(size)]
        return [(f"pool {operand['pool']}", operand["offset"] + index) for index in range(size)]

    def footprint(self, operand):
        place = self.storage.get(operand["buffer"])
        is_token = place and place.role == "state" and self.storage[place.root].end == 0
        return {(place.root, 0)} if is_token else set(self.placed(operand, padded=True))

    def roots(self, *roles):
        return [name for name, place in self.storage.items()
                if place.root == name and place.role in roles]

    def serial_views(self):
        """For each op and for the end (None), who last wrote each declared byte."""
        writers = {byte: "caller" for name in self.roots("input", "inout", "const", "state")
                   for byte in self.declared(name)}
        views = {}
        for op in self.graph["ops"]:
            views[op["name"]] = dict(writers)
            writers |= {byte: op["name"] for name in op["writes"] for byte in self.declared(name)}
        return views | {None: writers}

    def sees(self, memory, operand, view):
        pairs = zip(self.placed(operand), self.declared(operand["buffer"]))
        return all(memory.get(at) == (byte, view[byte]) for at, byte in pairs if byte in view)

    def write(self, memory, operand, writer):
        pairs = zip(self.placed(operand), self.declared(operand["buffer"]))
        memory.update({at: (byte, writer) for at, byte in pairs})

    def move(self, memory, source, target=None):
        contents = [memory.get(at) for at in self.placed(source, padded=True)]
        if source["access"] != "read":
            memory.update(dict.fromkeys(self.placed(source, padded=True)))
        if target:
            memory.update(zip(self.placed(target, padded=True), contents))

    def gives_serial_bytes(self):
        """Whether the steps do, when they run one at a time as listed."""
        views, memory = self.serial_views(), {}
        for name in self.roots("input", "inout", "const", "state"):
            self.write(memory, self.at_home(name, "write"), "caller")
        for step in self.leads:
            op, operands = self.op_of(step), self.operands(step)
            if op is None:
                self.move(memory, *operands)
                continue
            reads = [operand for operand in operands if operand["access"] != "write"]
            if not all(self.sees(memory, operand, views[op["name"]]) for operand in reads):
                return False
            for operand in reversed(operands):  # scratch before results
                if operand["access"] != "read":
                    self.write(memory, operand, op["name"])
        return all(self.sees(memory, self.at_home(name, "read"), views[None])
                   for name in self.roots("output", "inout", "state"))

    def conflicts(self):
        """The pairs of whole names, earlier first, that share bytes or are related by `after`."""
        uses = {}
        for step in self.leads:
            operands = self.operands(step)
            written = [operand for operand in operands if operand["access"] != "read"]
            uses[self.whole_name(step)] = [
                set().union(*map(self.footprint, some)) for some in (operands, written)]
        pairs = {(first, second) for first, second in combinations(uses, 2)
                 if uses[first][0] & uses[second][1] or uses[first][1] & uses[second][0]}
        return pairs | {(first, name) for name, op in self.ops.items()
                        for first in op.get("after", [])}

    def unit_pairs(self):
        units = {unit["name"] for unit in self.graph.get("units", [])}
        on_units = [step for step in self.steps if step.get("unit") in units]
        return [(first, second) for first, second in combinations(on_units, 2)
                if first["unit"] == second["unit"]]

    def is_ordered(self):
        """Whether `waits` has a path between every two steps that may not run together."""
        before = ancestors((step["name"], step["waits"]) for step in self.steps)
        parts = {}
        for step in self.steps:
            parts.setdefault(self.whole_name(step), []).append(step["name"])
        return all(set(parts[first]) <= before[part]
                   for first, second in self.conflicts() for part in parts[second]) and all(
            first["name"] in before[second["name"]] for first, second in self.unit_pairs())


def ancestors(waits):
    """From each name and those that it waits for, in order, to all that lead to each."""
    before = {}
    for name, earlier in waits:
        before[name] = set(earlier).union(*(before[other] for other in earlier))
    return before


def edge_ancestors(report):
    waits = {op["name"]: [] for op in report["ops"]}
    for edge in report["edges"]:
        waits[edge["to"]].append(edge["from"])
    return waits, ancestors(waits.items())


def implied_edges(report):
    """The edges for which the report also has a longer path."""
    waits, before = edge_ancestors(report)
    return [(first, name) for name, earlier in waits.items() for first in earlier
            if any(first in before[other] for other in earlier)]
