"""What a description, given as a dict with plain integers, says about storage."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Storage:
    """A buffer's bytes in the root of its aliases."""

    root: str
    start: int
    end: int
    role: str
    pooled: bool

    def overlaps(self, other):
        return self.root == other.root and max(self.start, other.start) < min(self.end, other.end)


def storage_of(graph):
    """The Storage of each buffer, by name."""
    buffers = {buffer["name"]: buffer for buffer in graph.get("buffers", [])}
    storage = {}
    for name, buffer in buffers.items():
        root, start = buffer, 0
        while "alias" in root:
            start += root.get("offset", 0)
            root = buffers[root["alias"]]
        role = root.get("role", "temp")
        pooled = role in ("temp", "state") or "pool" in root
        storage[name] = Storage(root["name"], start, start + buffer["size"], role, pooled)
    return storage


def touched(op):
    """The buffers that an op reads or writes, each once."""
    return list(dict.fromkeys(op.get("reads", []) + op.get("writes", [])))
