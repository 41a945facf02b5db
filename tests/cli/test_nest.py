"""The designs that loop nests become, as the report, the tables and the HLS file show them."""

import json
from collections import Counter
from pathlib import Path

import pytest
from support.nests import build_hls, convolution, matmul, nest
from support.tools import plan, run, schedc, write_graph

TILES = {"array_part": {"i": 16, "j": 16, "k": 16}, "latency": {"i": 8, "j": 8}, "simd": 2}


def design(description, *flags, **keys):
    return plan({"nest": description, **keys}, "--effort=fast", *flags)["nest"]


def modules_of(report):
    """Counts modules by array, level, and buffers as slots and shape."""
    return Counter(
        f"{row['kind']} {row['array']} L{row['level']}"
        + (f" {row['slots']}x{row['buffer']}" if row["buffer"] else "")
        for row in report["modules"]
    )


# The structures that AutoSA generates for these tiles.
STRUCTURES = {
    "i": {
        "pe C L0 1x[8, 16]": 2,
        **{"io A L2": 1, "io A L1 2x[8, 16]": 2, "io B L2": 1, "drain C L1": 2, "drain C L2": 1},
    },
    "j": {
        "pe C L0 1x[16, 8]": 2,
        **{"io A L2": 1, "io B L2": 1, "io B L1 2x[8, 16]": 2, "drain C L1": 2, "drain C L2": 1},
    },
    "k": {
        **{"pe C L0": 8, "io C L2": 1},
        **{"io A L2": 1, "io A L1 2x[16, 2]": 8, "io B L2": 1, "io B L1 2x[16, 2]": 8},
    },
    "ij": {
        **{"pe C L0 1x[8, 8]": 4, "drain C L1": 4, "drain C L2": 2, "drain C L3": 1},
        **{"io A L3": 1, "io A L2 2x[8, 16]": 2, "io B L3": 1, "io B L2 2x[8, 16]": 2},
    },
    "ik": {
        **{"pe C L0": 16, "io C L2 2x[8, 16]": 2, "io C L3": 1},
        **{"io A L3": 1, "io A L2": 8, "io A L1 2x[8, 2]": 16},
        **{"io B L3": 1, "io B L2 2x[16, 2]": 8},
    },
    "jk": {
        **{"pe C L0": 16, "io C L2 2x[16, 8]": 2, "io C L3": 1},
        **{"io A L3": 1, "io A L2 2x[16, 2]": 8},
        **{"io B L3": 1, "io B L2": 8, "io B L1 2x[8, 2]": 16},
    },
}


@pytest.mark.parametrize("space", STRUCTURES)
def test_matmul_modules_buffers_and_traffic(space):
    report = design(matmul(64, 64, 64, space=list(space), **TILES))
    assert report["space"] == list(space)
    assert report["pes"] == [8 if loop == "k" else 2 for loop in space]
    assert modules_of(report) == STRUCTURES[space]
    updates = 16384 if space == "k" else 4096
    assert report["traffic"] == {
        "A": {"reads": 16384, "writes": 0},
        "B": {"reads": 16384, "writes": 0},
        "C": {"reads": updates, "writes": updates},
    }


def test_distances():
    rows = design(convolution(4, 4, 4, 4))["dependences"]
    assert [(row["array"], row["kind"], row["distance"]) for row in rows] == [
        ("weights", "reuse", [0, 1, 0, 0, 0, 0]),
        ("weights", "reuse", [0, 0, 1, 0, 0, 0]),
        ("image", "reuse", [1, 0, 0, 0, 0, 0]),
        ("result", "reduction", [0, 0, 0, [0, 1], [-2, 1], [-1, 1]]),
    ]


def test_a_recurrence_limits_the_space_loops():
    skewed = nest({"i": 8, "j": 8}, {"A": [9, 10]}, "A[i + 1][j + 1] = A[i][j] + A[i][j + 2]")
    report = design(skewed)
    assert [row["distance"] for row in report["dependences"]] == [[1, 1], [1, -1]]
    assert report["space_choices"] == [["i"]]


def test_windows_have_halos_and_no_holes():
    arrays = {"A": [66, 66], "B": [64, 64], "C": [64, 64], "D": [4096]}
    statement = "C[i][j] = A[i][j] + A[i + 2][j + 1] + B[i][i] + D[64 * i + j]"
    tiles = {"array_part": {"i": 8, "j": 4}, "latency": {"i": 8, "j": 4}}
    report = design(nest({"i": 64, "j": 64}, arrays, statement, space=["i", "j"], **tiles))
    shapes = {row["array"]: row["buffer"] for row in report["modules"] if row["buffer"]}
    assert shapes == {"A": [10, 5], "B": [8], "C": [8, 4], "D": [8, 4]}


def test_routers_that_would_serve_one_module_are_merged():
    tiles = {**TILES, "latency": {"i": 16, "j": 8}}
    counts = modules_of(design(matmul(64, 64, 64, space=["i", "j"], **tiles)))
    assert "io A L3" not in counts and "drain C L2" not in counts
    assert counts["io B L3"] == 1


def test_a_window_that_the_next_tile_needs_is_not_loaded_again():
    tiles = {**TILES, "array_part": {"i": 16, "j": 16, "k": 64}}
    traffic = design(matmul(64, 64, 64, space=["i", "j"], **tiles))["traffic"]
    assert (traffic["A"]["reads"], traffic["B"]["reads"]) == (4096, 16384)


def test_the_second_slot_lets_a_load_overlap_the_computation():
    def waits(slots):
        report = plan({"nest": matmul(64, 64, 64, space=["i", "j"], slots=slots, **TILES)})
        edges = {(edge["from"], edge["to"]) for edge in report["edges"]}
        return ("pe_0_0.t0", "io_A_L2_0.t1") in edges, report

    (one_waits, one), (two_wait, two) = waits(1), waits(2)
    assert one_waits and not two_wait
    gains = two["nest"]["double_buffering"]
    assert gains == one["nest"]["double_buffering"]
    assert gains["two_slots"]["depth"] < 0.7 * gains["single_slot"]["depth"] and gains["gain"] > 1
    assert two["makespan"] < one["makespan"]


def test_stores_to_different_rows_do_not_wait_for_each_other():
    tiles = {"space": ["i"], "array_part": {"i": 16, "j": 8, "k": 8}, "latency": {"i": 2}}
    report = plan({"nest": matmul(16, 8, 8, **tiles)}, "--effort=fast")
    assert not any(edge["from"].startswith("drain") for edge in report["edges"]
                   if edge["buffer"].startswith("C.drain"))
    assert report["nest"]["double_buffering"]["two_slots"]["depth"] == 3


@pytest.mark.parametrize("target", ["tables", "hls"])
def test_the_chosen_design_keeps_to_the_limits_and_can_be_given_back(target):
    plain = matmul(200, 300, 100, tune_for=target)
    report = design({**plain, "max_pes": 6, "max_bytes": "8KiB"})
    assert [row["space"] for row in report["considered"]] == report["space_choices"]
    for row in report["considered"]:
        assert row["fits"] and row["pe_count"] <= 6 and row["bytes"] <= 8192
    given = {key: report[key] for key in ("space", "array_part", "latency", "simd")}
    again = design({**plain, **given})
    assert again["modules"] == report["modules"]
    least = min(row["cycles"] for row in report["considered"])
    assert again["considered"][0]["cycles"] < 1.1 * least


def test_more_room_gives_a_faster_array():
    def cycles(pes):
        report = design(matmul(256, 256, 256, tune_for="hls", max_pes=pes))
        return min(row["cycles"] for row in report["considered"])

    assert cycles(32) < cycles(4) / 3


@pytest.mark.parametrize(
    "description",
    [
        {"pools": [{"name": "sram", "capacity": "6KiB"}], "nest": matmul(100, 100, 100)},
        {"nest": matmul(100, 100, 100, space=["i"], max_bytes="6KiB")},
    ],
    ids=["capacity", "max_bytes"],
)
def test_the_tables_fit_the_limit(description):
    report = plan(description, "--effort=fast")
    assert 1024 < report["pools"][0]["size"] <= 6144


@pytest.mark.parametrize("given", [{}, TILES], ids=["chosen", "small tiles"])
def test_a_large_nest_gives_small_tables(given):
    schedc(write_graph({"nest": matmul(1024, 1024, 1024, **given)}), "-o", "sched.c")
    assert Path("sched.c").stat().st_size < 1_000_000


def test_only_an_array_that_is_wholly_assigned_is_an_output():
    def is_inout(statement):
        description = {"nest": nest({"i": 8}, {"x": [8], "y": [8], "z": [9]}, statement)}
        schedc(write_graph(description), "-o", "sched.c")
        return "inout" in Path("sched.gen.h").read_text()

    assert not is_inout("y[7 - i] = x[i]")
    assert is_inout("y[i] += x[i]") and is_inout("z[i] = x[i]")


def test_a_stored_plan_verifies():
    path = write_graph({"nest": convolution(8, 9, 10, 4)})
    schedc(path, "--workers=3", "--report", "plan.json")
    assert json.loads(Path("plan.json").read_text())["nest"]["pe_count"] >= 1
    schedc("verify", path, "plan.json")


@pytest.mark.external
class TestBench:
    @pytest.fixture
    def source(self):
        tiles = {"array_part": {"i": 4, "j": 4, "k": 4}, "latency": {"i": 2, "j": 2}, "simd": 2}
        description = matmul(7, 8, 9, element="float", space=["i", "j"], **tiles)
        schedc(write_graph({"name": "mm", "nest": description}), "--hls", "kernel.cpp")
        return Path("kernel.cpp").read_text()

    def simulate(self, text, status, compiler="c++"):
        Path("kernel.cpp").write_text(text)
        return run(build_hls("kernel.cpp", compiler=compiler), status=status, timeout=30)

    def test_passes(self, source):
        for word in "DATAFLOW STREAM PIPELINE UNROLL ARRAY_PARTITION INLINE INTERFACE".split():
            assert f"#pragma HLS {word}" in source
        assert "mm_kernel: passed" in self.simulate(source, 0, "clang++").stdout

    def test_fails_on_a_wrong_result(self, source):
        broken = source.replace("return left + right;", "return left - right;")
        assert "FAILED" in self.simulate(broken, 1).stdout

    def test_a_full_fifo_is_a_deadlock_where_a_deep_one_is_not(self, source):
        forward = "pass1_A.write(got_A);"
        flooding = source.replace(forward, forward * 4)
        messages = self.simulate(flooding, 1).stderr
        assert messages.startswith("deadlock") and "pe_0_0 waits for" in messages
        deep = self.simulate(flooding.replace(", 2> from_", ", 9999> from_"), 1).stderr
        assert deep.startswith("items were left in from_pe_")
