"""Every design computes what the plain loops do, as tables and as HLS code.

SCHEDC_NEST_SWEEPS=N runs N batches of random nests instead of one.
"""

import itertools
import os
from random import Random

import pytest
from support.nests import check_hls, check_tables, convolution, matmul, nest
from support.random_nests import RECURRENCES, REDUCTIONS, random_nest

SEEDS = range(int(os.environ.get("SCHEDC_NEST_SWEEPS", 1)))
OUTPUTS = [
    pytest.param(check_tables, id="tables", marks=pytest.mark.threads),
    pytest.param(check_hls, id="hls", marks=pytest.mark.external),
]


def spaces(loops):
    return [list(space) for count in (1, 2) for space in itertools.combinations(loops, count)]


@pytest.mark.parametrize("check", OUTPUTS)
def test_six_matmul_designs_with_dividing_and_ragged_tiles(check):
    tiles = {"array_part": {"i": 8, "j": 8, "k": 4}, "latency": {"i": 4, "j": 4}, "simd": 2}
    sizes = [(16, 16, 8), (11, 13, 9)]
    reports = check(
        [matmul(*size, space=space, **tiles) for size in sizes for space in spaces("ijk")]
    )
    assert reports[0]["space_choices"] == spaces("ijk")


@pytest.mark.parametrize("check", OUTPUTS)
def test_ten_convolution_designs_with_dividing_and_ragged_tiles(check):
    tiles = {
        "array_part": {"o": 4, "r": 2, "c": 8, "i": 4},
        "latency": {"o": 2, "r": 1, "c": 4},
        "simd": 2,
    }
    sizes = [(4, 4, 8, 8), (5, 3, 9, 5)]
    reports = check(
        [convolution(*size, space=space, **tiles) for size in sizes for space in spaces("orci")]
    )
    assert reports[0]["space_choices"] == spaces("orci")


@pytest.mark.parametrize("check", OUTPUTS)
@pytest.mark.parametrize("seed", SEEDS)
def test_random_nests(check, seed):
    random = Random(seed)
    reports = check([random_nest(random, form) for form in REDUCTIONS + RECURRENCES])
    assert {"assignment", "reduction", "recurrence"} == {row["statement_kind"] for row in reports}


@pytest.mark.threads
@pytest.mark.parametrize(
    "options", [["--mode=dataflow"], ["--mode=levels"], ["--mode=lanes", "--workers=2", "--replan"]]
)
def test_tables_that_repeat_keep_windows_from_round_to_round(options):
    small = {"array_part": {"i": 2, "j": 2, "k": 1}, "latency": {"i": 1, "j": 1}}
    prefix_sum = nest({"i": 1001}, {"s": [1002]}, "s[i + 1] += s[i]")
    reports = check_tables(
        [
            matmul(3, 3, 331, space=["i", "j"], **small),
            matmul(3, 401, 1, space=["i", "j"], **small),
            matmul(5, 3, 1201, space=["i", "k"], **small),
            {**prefix_sum, "array_part": {"i": 2}, "latency": {"i": 1}},
        ],
        options,
    )
    assert all(report["rounds"] > 1 for report in reports)


@pytest.mark.parametrize(
    "flags, cc",
    [
        (["-DSCHEDC_NO_VECTORS"], "cc"),
        ([], "cc"),
        pytest.param(["-O1", "-march=native"], "cc", marks=pytest.mark.external),
        pytest.param(["-O1", "-march=native"], "clang", marks=pytest.mark.external),
    ],
)
def test_vector_kernels_and_their_plain_loops(flags, cc):
    narrow = {"A": ("int8_t", [9, 20]), "B": ("uint8_t", [20, 70]), "C": ("int32_t", [9, 70])}
    mixed = {"A": ("int16_t", [9, 20]), "B": ("float", [20, 70]), "C": ("float", [9, 70])}
    loops = {"i": 9, "j": 70, "k": 20}
    check_tables(
        [
            matmul(37, 45, 9, element="float", space=["i"], latency={"i": 12}),
            matmul(32, 64, 9, element="uint8_t"),
            convolution(8, 5, 30, 3, element="double"),
            nest(loops, narrow, "C[i][j] += (A[i][k] - 7) * B[k][j]", array_part={"k": 5}),
            nest(loops, narrow, "C[i][j] += (A[i][k] - 7) * B[k][j]", array_part={"k": 16}),
            nest(loops, mixed, "C[i][j] -= -B[k][j] / 0.5f * A[i][k]"),
            nest(loops, narrow, "C[i][j] = max(C[i][j], min(abs(A[i][k] - B[k][j]), 200))"),
            nest(loops, mixed, "C[i][j] = min(C[i][j], max(abs(B[k][j]), 1) + A[i][k])"),
        ],
        flags=flags,
        cc=cc,
    )


def test_tables_add_reals_in_the_order_of_the_loops():
    design = {"element": "float", "array_part": {"o": 4, "r": 2, "c": 8, "i": 3}, "simd": 2}
    designs = [convolution(5, 3, 9, 7, space=list(space), **design) for space in ("c", "oc", "ri")]
    decay = nest({"i": 9, "k": 40}, {"A": [9, 40], "y": [9]}, "y[i] = y[i] / 2 + A[i][k]", "float")
    designs.append({**decay, "space": ["k"], "latency": {"k": 7}})
    check_tables(designs, rounding=True)


@pytest.mark.parametrize("check", OUTPUTS)
def test_names_cannot_clash_with_the_generated_code(check):
    loops = {"tile": 5, "box": 6, "lane": 7}
    arrays = {"window": [5, 7], "start": [7, 6], "turn": [5, 6], "at_tile": [], "unused": [2]}
    statement = "turn[tile][box] += window[tile][lane] * start[lane][box] * at_tile"
    check([nest(loops, arrays, statement, space=["tile", "lane"], simd=2)])


@pytest.mark.external
def test_an_operand_that_flows_beside_partial_results_does_not_deadlock():
    arrays = {"A": [4, 9], "B": [6], "y": [4]}
    scaled = nest({"i": 4, "k": 6, "l": 9}, arrays, "y[i] += A[i][l] * B[k]", simd=2)
    check_hls([{**scaled, "space": space, "array_part": {"k": 6}} for space in (["k"], ["i", "k"])])


def test_integers_wrap_and_divide_as_in_c():
    types = {"a": ("int8_t", [40]), "b": ("uint32_t", [40]), "c": ("int64_t", [40])}
    types["s"] = ("int16_t", [])
    statements = [
        "c[i] = a[i] * a[i] * 0x7fffffff / 3",
        "c[i] -= b[i] - a[i]",
        "c[i] = -b[i] + abs(a[i] - 5) + 5000000000",
        "s = max(s, a[i] * 1000)",
        "s = min(a[i], s)",
        "s *= 2 * a[i] + 1",
        "b[i] = max(b[i], 0) / 7",
        "a[i] = 3",
    ]
    check_tables([nest({"i": 40}, types, text, array_part={"i": 16}) for text in statements])
