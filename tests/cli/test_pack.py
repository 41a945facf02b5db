"""schedc pack: MiniMalloc's files and flags, and the quality of the packings."""

import random
import re
from itertools import combinations
from pathlib import Path

import pytest
from support import packings
from support.tools import schedc

CLEAN = "id,lower,upper,size\na,0,3,4\nb,3,9,4\nc,0,9,8\nd,9,21,12\n"


def pack(text, *flags, status=0):
    Path("in.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return schedc("pack", "in.csv", *flags, status=status)


def offsets(text, *flags):
    pack(text, "-o", "out.csv", *flags)
    return {row["id"]: int(row["offset"]) for row in packings.load("out.csv")}


def cells_held(row):
    """The addresses that a placed row holds, by time."""
    offset = int(row["offset"])
    held = dict.fromkeys(range(int(row["lower"]), int(row["upper"])), (0, int(row["size"])))
    for gap in row.get("gaps", "").split():
        lower, upper, *window = map(int, re.split("[-@:]", gap))
        held.update(dict.fromkeys(range(lower, upper), window or (0, 0)))
    return {time: (offset + start, offset + end) for time, (start, end) in held.items()}


def checked_height(buffers, *flags):
    """Packs the rows, checks the result by other means, and gives its height and bound."""
    path = packings.save(buffers, "in.csv")
    summary = schedc("pack", path, "-o", "out.csv", "--validate", *flags).stderr
    rows = packings.load("out.csv")
    assert all(int(row["offset"]) % int(row.get("alignment", 1)) == 0 for row in rows)
    for one, other in combinations(map(cells_held, rows), 2):
        for time in one.keys() & other.keys():
            assert min(one[time][1], other[time][1]) <= max(one[time][0], other[time][0])
    height, bound = map(int, re.search(r"height (\d+), lower bound (\d+)", summary).groups())
    assert height == max(int(row["offset"]) + int(row["size"]) for row in rows)
    return height, bound


def test_rows_keep_their_order_and_gain_an_offset():
    result = pack(CLEAN)
    assert result.stdout == (
        "id,lower,upper,size,offset\na,0,3,4,8\nb,3,9,4,8\nc,0,9,8,0\nd,9,21,12,0\n"
    )
    assert result.stderr == ""


def test_minimalloc_command_lines_work():
    Path("in.csv").write_text(CLEAN)
    flags = ["--capacity=12", "--input=in.csv", "--output=out.csv", "--timeout=1m30s"]
    assert "height 12" in schedc("pack", *flags, "--validate", "--minimize_capacity").stderr
    assert schedc("pack", *flags, "--validate=false").stderr == ""
    assert Path("out.csv").read_text() == pack(CLEAN).stdout


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("id,lower,upper,size", "Buffer_ID,START,Upper,Size"),
        CLEAN.replace("\n", "\n\n,,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", ",note\n"),
        CLEAN.replace(",12", ',"12.0"'),
        'Buffers, for the 5" board\nsep=;\n\n' + CLEAN.replace(",", ";"),
        "size,end,begin,buffer\n4,2,0,a\n4,8,3,b\n8,8,0,c\n12,20,9,d\n",
    ],
)
def test_files_as_people_save_them(text):
    assert pack(text).stdout == pack(CLEAN).stdout


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "in.csv: error: the file is empty"),
        (CLEAN.encode("utf-16"), "save it as UTF-8"),
        ("id,lower,upper\na,0,1\n", "1:1: error: the header lacks the column size"),
        ("id,lower,upper,end,size\n", "1:16: error: the column 'end' repeats"),
        ("id,lower,upper,size,alignement\n", "did you mean 'alignment'"),
        (CLEAN + "e,0,1,1,024\n", "6:9: error: this row has more cells"),
        (CLEAN + "e,0,1,1.024\n", "6:7: error: 'size' must be a whole number"),
        (CLEAN + "e,0,1,-4\n", "not '-4'"),
        (CLEAN + "e,0,1,4KB\n", "1000s or 1024s"),
        (CLEAN + f"e,0,1,{2**63}\n", "must be at most"),
        (CLEAN + "e,0,1\n", "6:1: error: this row has no 'size'"),
        (CLEAN + '"e,0,1,4\n', "6:1: error: this cell has a stray or unclosed quote"),
        (CLEAN + "Total,12,42,28\n", "looks like a row of totals"),
        (CLEAN + "e,5,4,1\n", "6:5: error: 'e' ends at 4, before it starts at 5"),
        ("id,lower,upper,size,alignment\na,0,1,4,0\n", "must be at least 1"),
        ("id,lower,upper,size,alignment,offset\na,0,1,4,4,2\n", "not a multiple"),
        ("id,lower,upper,size,gaps\na,0,9,4,2-\n", "a gap is written"),
        ("id,lower,upper,size,gaps\na,0,9,4,2-10\n", "outside the buffer's lifetime"),
        ("id,lower,upper,size,gaps\na,0,9,4,4-6 2-5\n", "overlaps another gap"),
        ("id,lower,upper,size,gaps\na,0,9,4,2-5@1:5\n", "beyond the buffer's size"),
        ("id,lower,upper,size,offset\na,0,2,4,0\nb,1,3,4,3\n", "'a' and 'b' both hold byte 3"),
        (f"id,lower,upper,size\na,0,1,{2**62}\nb,0,1,{2**62}\n", "impossible"),
    ],
)
def test_bad_input_is_named_and_the_output_kept(text, message):
    Path("out.csv").write_text("old")
    assert message in pack(text, "-o", "out.csv", status=1).stderr
    assert Path("out.csv").read_text() == "old"


@pytest.mark.parametrize(
    "flags",
    [["--timeout=soon"], ["--timeout=1m30"], ["--timeout=1s", "--effort=max"], ["--input=b.csv"]],
)
def test_bad_usage(flags):
    assert flags[0].partition("=")[0] in pack(CLEAN, *flags, status=2).stderr


def test_optional_columns_are_kept_and_obeyed():
    text = (
        "id,lower,upper,size,alignment,hint,gaps,offset\n"
        "a,0,9,8,1,-1,2-4 5-7@0:2,0\n"
        "b,2,4,8,1,40,,\n"
        '"c, ""the third""",5,7,5,3,-1,,\n'
    )
    expected = text.replace("40,,", "40,,0").replace("-1,,\n", "-1,,3\n")
    assert pack(text).stdout == expected
    assert pack(expected).stdout == expected


def test_an_end_column_makes_gaps_inclusive_too():
    assert offsets("id,start,end,size,gaps\na,0,8,4,2-3\nb,2,3,4,\n") == {"a": 0, "b": 0}


def test_no_rows_and_empty_buffers():
    assert pack("id,lower,upper,size\n").stdout == "id,lower,upper,size,offset\n"
    assert set(offsets("id,lower,upper,size\na,0,9,0\nb,4,4,8\nc,0,9,8\n").values()) == {0}


def test_impossible_and_not_found_are_told_apart():
    packings.save(packings.tiling(random.Random(1), 60), "tight.csv")
    refusal = schedc("pack", "tight.csv", "--capacity=1023", status=1).stderr
    assert "impossible: the buffers need at least 1024 bytes" in refusal
    refusal = schedc("pack", "tight.csv", "--capacity=1024", "--timeout=0", status=1).stderr
    assert "not found within the budget" in refusal and "impossible" not in refusal


def test_a_search_proves_impossible_what_the_load_allows():
    text = "id,lower,upper,size,offset\npin,0,1,1,2\na,0,1,3,\n"
    assert "need at least 6 bytes" in pack(text, "--capacity=5", status=1).stderr


@pytest.mark.parametrize("seed", range(4))
def test_perfect_packings_are_found_in_either_direction(seed):
    buffers = packings.tiling(random.Random(seed), 60)
    assert checked_height(buffers) == (1024, 1024)
    assert checked_height(packings.reversed_in_time(buffers), "--capacity=1024") == (1024, 1024)


def test_a_chain_is_packed_exactly_with_no_search():
    height, bound = checked_height(packings.chain(random.Random(1), 300), "--timeout=0")
    assert height == bound


def test_a_fan_puts_its_most_padded_buffer_on_top():
    buffers = packings.with_alignments(random, packings.fan(random.Random(1), 40), [64])
    height, bound = checked_height(buffers, "--timeout=0")
    assert height == bound


def test_the_order_of_rows_does_not_change_the_height():
    buffers = packings.level(random.Random(1), 150)
    first = checked_height(buffers, "--timeout=10ms")
    random.Random(2).shuffle(buffers)
    assert checked_height(buffers, "--timeout=10ms") == first


def test_search_improves_on_the_heuristics_with_gaps_and_alignments():
    generator = random.Random(1)
    buffers = packings.with_gaps(generator, packings.level(generator, 120))
    buffers = packings.with_alignments(generator, buffers)
    assert checked_height(buffers, "--effort=fast")[0] < checked_height(buffers, "--timeout=0")[0]
