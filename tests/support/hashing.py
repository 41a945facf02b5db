"""Runs descriptions with kernels that hash what they read into what they write, and compares the
bytes with those of a serial run on the declared storage.

    batch = Batch()
    report = batch.add(graph, "--mode", "levels")   # as many as you like
    batch.run()                                     # one C compiler run for them all

A description is a dict with plain integers. Its `fn`, `args` and `includes` are replaced, and its
buffers are named b0, b1 and so on, in the report too.
"""

import json
from pathlib import Path

from support.description import storage_of, touched
from support.tools import ROOT, build_program, run, schedc, write_graph

NO_POINTER = {"c": "(void *)0"}


def renamed(graph):
    """The same graph, with buffer names that are C identifiers as they stand."""
    names = {buffer["name"]: f"b{index}" for index, buffer in enumerate(graph.get("buffers", []))}
    buffers = [buffer | {key: names[buffer[key]] for key in ("name", "alias") if key in buffer}
               for buffer in graph.get("buffers", [])]
    ops = [op | {key: [names[name] for name in op.get(key, [])] for key in ("reads", "writes")}
           for op in graph["ops"]]
    for op in ops:
        if "in_place" in op:
            op["in_place"] = {names[new]: names[old] for new, old in op["in_place"].items()}
    return graph | {"buffers": buffers, "ops": ops}


def with_hashing_kernels(graph, name):
    ops = [op | {"fn": "hash_kernel", "returns": "status", "args": [
        index,
        "$part" if "parts" in op else 0,
        "$token" if op.get("async") else NO_POINTER,
        "$scratch" if op.get("scratch") else NO_POINTER,
        *touched(op),
    ]} for index, op in enumerate(graph["ops"])]
    return graph | {"name": name, "includes": ["support/hashing.h"], "ops": ops}


def c_text(text):
    return '"' + "".join(f"\\{byte:03o}" for byte in text.encode()) + '"'


def c_array(kind, rows):
    """A pointer and a count."""
    return f"(const {kind}[]){{{', '.join(rows)}}}, {len(rows)}" if rows else "NULL, 0"


class Case:
    """Writes one graph's HashCase."""

    def __init__(self, graph, name):
        self.graph, self.name = graph, name
        self.storage = storage_of(graph)
        self.aligns = {buffer["name"]: buffer.get("align", 1) for buffer in graph["buffers"]}
        roots = [name for name, place in self.storage.items() if place.root == name]
        self.roots = {name: index for index, name in enumerate(roots)}

    def operand_row(self, op, name):
        place = self.storage[name]
        written = name in op["writes"]
        sliced = written or name in op.get("in_place", {}).values()
        flags = (name in op["reads"]) + 2 * written + 4 * sliced
        return (f"{{{self.roots[place.root]}, {place.start}, {place.end - place.start}, "
                f"{self.aligns[name]}, {flags}}}")

    def op_row(self, op):
        scratch = op.get("scratch") or []
        ranges = scratch if isinstance(scratch, list) else [{"offset": 0, "size": scratch}]
        operands = c_array("HashOperand", [self.operand_row(op, name) for name in touched(op)])
        rows = c_array("HashRange", [f"{{{row['offset']}, {row['size']}}}" for row in ranges])
        return (f"{{{c_text(op['name'])}, {operands}, {rows}, {op.get('parts', 1)}, "
                f"{int(op.get('reloadable', False))}}}\n")

    def root_rows(self):
        aligns = dict.fromkeys(self.roots, 1)
        for name, place in self.storage.items():
            aligns[place.root] = max(aligns[place.root], self.aligns[name])
        places = [self.storage[name] for name in self.roots]
        return [f'{{"{place.root}", {place.end}, {aligns[place.root]}, HASH_{place.role.upper()}, '
                f"{int(place.pooled)}}}\n" for place in places]

    def source(self, title):
        name = self.name
        lasting = {root: index for root, index in self.roots.items()
                   if self.storage[root].role != "temp"}
        pooled = "".join(f"addresses[{index}] = {name}_{root}_ptr(NULL);\n"
                         for root, index in lasting.items() if self.storage[root].pooled)
        fields = ", ".join(f".{root} = addresses[{index}]"
                           for root, index in lasting.items() if not self.storage[root].pooled)
        io = f"&({name}_io){{{fields}}}" if fields else "NULL"
        return f"""
static void reset_{name}(void **addresses) {{ (void)addresses; {name}_reset(NULL);\n{pooled}}}
static int32_t run_{name}(SchedcWorkers *workers, void **addresses) {{
    (void)addresses;
    return {name}_run(workers, {io});
}}
static const HashCase hash_{name} = {{{c_text(title)}, {c_array("HashRoot", self.root_rows())},
    {c_array("HashOp", [self.op_row(op) for op in self.graph["ops"]])}, reset_{name}, run_{name}}};
"""


class Batch:
    """Plans in the current folder that are built into one program."""

    def __init__(self):
        self.names = []
        self.sources = []

    def try_add(self, graph, *flags):
        """Returns schedc's result, and the report or, when the graph is refused, None."""
        name = f"case{len(self.names)}"
        graph = renamed(graph)
        path = write_graph(with_hashing_kernels(graph, name), f"{name}.json")
        report = Path(f"{name}.plan.json")
        result = schedc(path, "-o", f"{name}.c", "--report", report, *flags, status=None)
        assert result.returncode in (0, 1), f"{path.resolve()} {flags}\n{result.stderr}"
        if result.returncode:
            return result, None
        self.names.append(name)
        title = " ".join(str(word) for word in (path.resolve(), *flags))
        self.sources.append(f'#include "{name}.c"\n' + Case(graph, name).source(title))
        return result, json.loads(report.read_text(encoding="utf-8"))

    def add(self, graph, *flags):
        """Plans the graph, and returns its report."""
        result, report = self.try_add(graph, *flags)
        assert report is not None, f"{flags}\n{result.stderr}"
        return report

    def build(self, optimisation="-O0"):
        cases = "".join(f"&hash_{name}, " for name in self.names)
        table = f"const HashCase *const HASH_CASES[] = {{{cases}NULL}};\n"
        Path("cases.c").write_text("".join(self.sources) + table, encoding="utf-8")
        flags = [optimisation, f"-I{ROOT / 'tests'}", "-D_GNU_SOURCE"]
        return build_program("cases.c", ROOT / "tests/support/hashing.c", flags=flags)

    def run(self, workers=(0, 1, 2, 4, 8), repeats=3, optimisation="-O0"):
        """Fails unless every run gives the serial bytes. 0 workers is a run with no pool."""
        runs = int(run(self.build(optimisation), repeats, *workers).stdout)
        assert runs == len(self.names) * len(workers) * repeats
        return runs
