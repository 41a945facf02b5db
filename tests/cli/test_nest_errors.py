"""Nests that are refused, and where each message points."""

import re

import pytest
from support.nests import matmul, nest
from support.tools import plan, refusal, schedc, write_graph

ARRAYS = {"A": [8, 8], "B": [8, 8], "C": [8, 8], "F": ("float", [8]), "T": [16, 16], "v": [16]}
YAML = """nest:
  loops: [{name: i, extent: 8}]
  arrays: [{name: x, type: float, shape: [8]}, {name: y, type: float, shape: [8]}]
  statement: %s
"""


def with_statement(statement, **design):
    return {"nest": nest({"i": 8, "j": 8, "k": 8}, ARRAYS, statement, **design)}


def pointed_at(messages, path="graph.json"):
    """The file's text from the first message's position to the end of that line."""
    line, column = map(int, re.match(rf"{path}:(\d+):(\d+): error: ", messages).groups())
    with open(path, encoding="utf-8") as file:
        return file.read().splitlines()[line - 1][column - 1:]


# The message points at what follows the "@".
@pytest.mark.parametrize(
    "marked, message",
    [
        ("C[i][j] += A[i][@k + 1]", "reaches 8, but dimension 2 of 'A' runs from 0 to 7"),
        ("C[@i - j][j] = 1", "out of bounds: it reaches -7"),
        ("C[i][j] += A[@2147483647 * k][i]", "out of bounds"),
        ("C[i][j] += A[65536 @* 65536 * k][i]", "out of bounds"),
        ("C[i][j] += A[i @* k][j]", "not affine: it multiplies a loop by a loop"),
        ("C[i][j] += A[i @/ 2][j]", "not affine"),
        ("C[i][j] += A[i @% 2][j]", "not affine"),
        ("C[i][j] += A[@v[i]][j]", "not affine: it reads the array 'v'"),
        ("C[i][j] += A[@min(i, k)][j]", "not affine: it calls 'min'"),
        ("C[i][j] += A[@0.5][j]", "whole numbers only"),
        ("C[i][j] += A[i][@n]", "no loop is named 'n'"),
        ("C[i][j] += @Q[i][j]", "no array is named 'Q'"),
        ("C[i][j] += @A[i]", "has 2 dimensions, but is given 1 subscript"),
        ("C[i@, j] += 1", "its own brackets"),
        ("C[i][j] += @k", "only in a subscript"),
        ("C[i][j] @/= 2", "expected =, +=, -= or *="),
        ("C[i][j] += A[i][k] @B[k][j]", "expected +, -, *, / or the end"),
        ("C[i][j] += A[i][k] @× B[k][j]", "written in ASCII"),
        ("C[i][j] += (A[i][k]@", "expected ')', but the statement ends"),
        ("C[i][j] += 1; @v[i] = 2", "one statement"),
        ("C[i][j] += @sqrt(A[i][j])", "is no function"),
        ("C[i][j] += A[i][k] @/ B[k][j]", "only by a number above 0"),
        ("F[i] += F[0] @/ 0", "only by a number above 0"),
        ("C[i][j] @+= F[k]", "holds int32_t, so it cannot be given a float"),
        ("C[i][j] += @99999999999999999999", "too large"),
        ("F[i] += @1e39f", "too large for a float"),
        ("C[i][j] += @010", "octal"),
        ("C[i][j] += v[2@k]", "a product is written with '*'"),
        ("C[i][j] += @C[j][i] * A[i][k]", "allows no systolic array: its distance"),
        ("C[i][j] = min(C[i][j], @C[i][k] + C[k][j])", "allows no systolic array"),
        ("@v[i + j] = A[i][j]", "allows no systolic array: the order of the writes"),
        ("T[i + 2][j + 2] = @T[i][j]", "no loop has only distances of 0 or 1"),
    ],
)
def test_the_message_points_into_the_statement(marked, message):
    messages = refusal(with_statement(marked.replace("@", "")))
    assert message in messages and messages.count(": error: ") == 1
    assert pointed_at(messages).startswith(marked.split("@")[1] + '"')


@pytest.mark.parametrize(
    "spelling",
    [
        "y[i] += x[i] * x[i + 1]",
        "'y[i] += x[i] * x[i + 1]'",
        '"y[i]\\t+= \\u0078[i]\\n* x[i + 1]"',
        "|  # x[i]\n    y[i] +=\n      x[i] * x[i + 1]",
        ">-\n    y[i] += x[i]\n    * x[i + 1]",
    ],
)
def test_positions_survive_quoting_and_folding(spelling):
    messages = refusal(YAML % spelling, path="graph.yaml")
    assert pointed_at(messages, "graph.yaml").startswith("i + 1]")


@pytest.mark.parametrize(
    "statement, message",
    [
        ("C[i][j] += " + "(" * 1000 + "1", "nested deeper than the limit"),
        ("C[i][" + "-" * 1000 + "j] += 1", "nested deeper than the limit"),
        ("C[i][j] += " + "1 + " * 500 + "1", "limit of 256 terms"),
        ("C[i][j] += " + "+".join(f"T[{n // 8}][{n % 8}]" for n in range(40)), "limit of 32"),
        ("C[i][j] += 1" + " " * 10000, "longer than the limit"),
        ("", "expected the array that is written"),
    ],
    ids=["brackets", "signs", "terms", "references", "length", "empty"],
)
def test_limits_of_a_statement(statement, message):
    assert message in refusal(with_statement(statement))


HUGE = 2**31 - 1


def one_pe_each(extent, **limits):
    return matmul(extent, 8, 8, space=["i"], array_part={"i": extent}, latency={"i": 1}, **limits)


@pytest.mark.parametrize(
    "description, message",
    [
        (matmul(HUGE, HUGE, HUGE), "2^44 iterations"),
        (nest({"i": 2}, {"A": [HUGE] * 8}, "A = 1"), "2^40 elements"),
        (nest({f"i{n}": 2 for n in range(13)}, {"s": []}, "s += 1"), "from 1 to 12 items, not 13"),
        (nest({}, {"s": []}, "s += 1"), "from 1 to 12 items, not 0"),
        (nest({"i": 0}, {"s": []}, "s += 1"), "'extent'"),
        (nest({"i": 2}, {"i": []}, "i += 1"), "already named 'i'"),
        (nest({"i": 2}, {"a b": []}, "a += 1"), "cannot name 'a b'"),
        (matmul(8, 8, 8, element="float32"), "float"),
        (matmul(8, 8, 8, space=["i", "j", "k"]), "from 1 to 2 items"),
        (matmul(8, 8, 8, space=["i", "i"]), "names 'i' twice"),
        (matmul(8, 8, 8, latency={"x": 2}), "no loop is named 'x'"),
        (matmul(8, 8, 8, array_part={"i": 0}), "'i'"),
        (matmul(64, 64, 64, max_bytes=8), "but 'max_bytes' is 8"),
        (one_pe_each(32, max_pes=8), "has 32 PEs"),
        (one_pe_each(9999), "limit is 4096"),
        (matmul(9999, 9999, 9999, array_part=dict.fromkeys("ijk", 1)), "tiles, but the limit"),
        (matmul(2**18, 2**18, 8, array_part=dict.fromkeys("ij", 2**18), space=["k"]), "bytes, but"),
    ],
)
def test_refused_nests(description, message):
    assert message in refusal({"nest": description})


def test_an_illegal_choice_names_the_dependence():
    skewed = "T[i + 1][j + 1] = T[i][j + 2] + v[k]"
    messages = refusal(with_statement(skewed, space=["j"]))
    assert "'j' cannot be a space loop" in messages and "distance of -1 on 'j'" in messages
    assert "'j' cannot be cut into tiles" in refusal(with_statement(skewed, array_part={"j": 4}))


def test_a_nest_stands_alone():
    other = {"ops": [{"name": "first"}], "nest": matmul(4, 4, 4)}
    assert "cannot also have 'ops'" in refusal(other)


def test_hls_needs_a_nest():
    result = schedc(write_graph({"ops": [{"name": "first"}]}), "--hls", "kernel.cpp", status=1)
    assert "--hls needs a description with a 'nest'" in result.stderr


def test_spacing_and_a_final_semicolon_change_nothing():
    plain = "C[i][j]+=A[i][k]*B[k][j]"
    spaced = " C [ (i) ][1*j+0] = C[i][j] + A[i][k] * B[k][j] ;\n"
    assert plan(with_statement(plain))["nest"] == plan(with_statement(spaced))["nest"]
