"""`schedc tradeoff` on each kind of input."""

from support.examples import EXAMPLES
from support.shapes import fan
from support.tools import plan, schedc, write_graph

MATMUL = EXAMPLES["npu_matmul"]


def rows_of(graph, *flags):
    """Each row's size, makespan and flags."""
    lines = schedc("tradeoff", write_graph(graph), *flags).stdout.splitlines()[1:]
    rows = [line.split("(")[0].split() for line in lines]
    return [(int(size), int(makespan), more) for size, makespan, _, *more in rows]


def test_a_pool_that_spills_is_followed_below_the_least_size_without_spills():
    reports = []
    for size, makespan, flags in rows_of(MATMUL, "--effort", "fast"):
        reports.append(plan(MATMUL, "--effort", "fast", *flags))
        assert (reports[-1]["pools"][0]["size"], reports[-1]["makespan"]) == (size, makespan)
    assert reports[0]["traffic"] > reports[-1]["traffic"]


def test_the_pool_is_the_first_in_use_unless_one_is_named():
    graph = {"pools": [{"name": "unused"}, {"name": "sram"}],
             "buffers": [{"name": "x", "size": 16, "pool": "sram"}],
             "ops": [{"name": "fill", "writes": ["x"]}]}
    assert rows_of(graph) == [(16, 1, ["--capacity", "sram=16"])]
    assert rows_of(graph, "--pool", "unused") == [(0, 1, ["--capacity", "unused=0"])]
    result = schedc("tradeoff", "graph.json", "--pool", "srm", status=2)
    assert "did you mean 'sram'?" in result.stderr


def test_a_large_graph_gets_its_smallest_row_from_the_peak_objective():
    graph = fan(10_002)
    graph["ops"][1]["scratch"] = graph["ops"][2]["scratch"] = 1 << 20
    graph["ops"][1]["cycles"] = graph["ops"][2]["cycles"] = 1 << 20
    (size, makespan, flags), *faster = rows_of(graph, "--effort", "fast", "--points", 2)
    report = plan(graph, "--effort", "fast", *flags)
    assert faster and flags == ["--objective", "peak"]
    assert (report["pools"][0]["size"], report["makespan"]) == (size, makespan)


def test_a_timeline_is_refused():
    result = schedc("tradeoff", EXAMPLES["pulses"], status=1)
    assert "a timeline has no memory" in result.stderr
