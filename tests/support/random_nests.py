"""Seeded random loop nests, each with a random part of its design given."""

import re

from support.nests import nest
from support.tools import plan

INTEGERS = [f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)]

# Loops, then a statement. Shapes and offsets are fitted to the extents that are drawn.
REDUCTIONS = [
    ("i k", "y[i] += A[i][k] * x[k]"),
    ("k i", "y[i] -= A[k][i] * x[k]"),
    ("b i j k", "C[b][i][j] += A[b][i][k] * B[b][k][j]"),
    ("i k j", "C[j][i] += A[k][i] * B[j][k]"),
    ("i j k", "C[i][j] = C[i][j] + 3 * A[i][k] * (B[k][j] - s)"),
    ("n t", "y[n] += h[t] * x[n + t]"),
    ("n t", "y[n] += h[t] * x[n - t]"),
    ("c n t", "y[c][n] += h[c][t] * x[2 * n + t]"),
    ("i j k", "C[i][j] += A[i][k] * A[j][k]"),
    ("i j k", "C[16 * i + j] += A[16 * i + k] * B[16 * k + j]"),
    ("i j", "s += A[i][j] * B[j][i]"),
    ("i j", "z[i + j] += x[i] * y[j]"),
    ("c i j", "z[c][2 * i - j] += x[i] * y[c][j]"),
    ("i k", "y[-i] += A[i][i] * B[-k][3 * i]"),
    ("i j k", "D[i][j] = min(D[i][j], A[i][k] + B[k][j])"),
    ("i p q", "y[i] = max(x[2 * i + p][q], y[i])"),
    ("i j k", "C[i][j] += abs(A[i][k] - B[j + k])"),
    ("i j", "C[i][j] = x[i] * y[j]"),
    ("i j", "C[j][2 * i] = A[i][j] + A[i + 1][j] - A[i][j + 2] + A[i + 40][j]"),
]
RECURRENCES = [
    ("i", "s[i + 1] = s[i] + x[i]"),
    ("i k", "y[i] = y[i] * x[i] + c[k]"),
    ("i k", "y[i] = A[i][k]"),
    ("i j", "A[i + 1][j + 1] = A[i][j + 1] + A[i + 1][j]"),
    ("i j", "D[i][j] = min(D[i - 1][j], D[i][j - 1]) + D[i - 1][j - 1] + abs(a[i] - b[j])"),
    ("i j", "A[i][j] = A[i - 1][j - 1] - A[i - 1][j + 1] + w[j]"),
    ("i j", "A[-j][2 * i] += A[-j + 1][2 * i - 2] + A[-j][2 * i + 1]"),
    ("i j", "A[i][j] = A[i + 1][j] + A[i][j - 1] + A[i][j + 2]"),
    ("t c i", "A[c][i] = A[c][i - 1] + A[c][i + 1] + u[t]"),
    ("i j k", "A[i][j] = A[i - 1][j] * w[k] + A[i][j] + A[i - 2][j]"),
]
REFERENCE = re.compile(r"\b([A-Za-z]\w*)((?:\[[^]]*\])*)(?![\w(])")


def subscripts_of(brackets):
    return re.findall(r"\[([^]]*)\]", brackets)


def values_of(subscript, extents):
    """The least and greatest value of an affine subscript."""
    origin = dict.fromkeys(extents, 0)
    base = eval(subscript, {}, origin)
    reaches = [eval(subscript, {}, {**origin, loop: n - 1}) - base for loop, n in extents.items()]
    return base + sum(min(r, 0) for r in reaches), base + sum(max(r, 0) for r in reaches)


def fit(statement, extents, random):
    """Shifts subscripts into bounds, and returns the statement and shapes that hold them."""
    ranges = {}
    for name, brackets in REFERENCE.findall(statement):
        found = [values_of(subscript, extents) for subscript in subscripts_of(brackets)]
        ranges[name] = [
            (min(old[0], new[0]), max(old[1], new[1]))
            for old, new in zip(ranges.get(name, found), found)
        ]

    def shifted(match):
        pairs = zip(subscripts_of(match[2]), ranges[match[1]])
        return match[1] + "".join(f"[{text} + {-least}]" for text, (least, _) in pairs)

    shapes = {
        name: [most - least + 1 + random.choice([0, 0, 2]) for least, most in spans]
        for name, spans in ranges.items()
    }
    return REFERENCE.sub(shifted, statement), shapes


def random_types(random, names, allow_reals):
    family = random.choice(["same", "same", "mixed", "real"] if allow_reals else ["same", "mixed"])
    if family == "mixed":
        return {name: random.choice(INTEGERS) for name in names}
    choices = INTEGERS if family == "same" else ["float", "double"]
    return dict.fromkeys(names, random.choice(choices))


def random_design(random, report):
    space = random.choice(report["space_choices"])
    latency = {loop: random.choice([1, 2, 3, 4, 8]) for loop in space if random.random() < 0.8}
    distances = zip(*(row["distance"] for row in report["dependences"]))
    backward = [any((d if isinstance(d, int) else d[0]) < 0 for d in loop) for loop in distances]
    is_recurrence = report["statement_kind"] == "recurrence"
    parts = {
        loop: latency.get(loop, random.choice([1, 2, 4])) * random.randint(1, 3)
        + random.choice([0, 0, 0, 1])
        for index, loop in enumerate(report["array_part"])
        if not (is_recurrence and backward and backward[index])
    }
    design = {"space": random.sample(space, len(space)), "array_part": parts, "latency": latency}
    design.update(simd=random.randint(1, 3), slots=random.choice([1, 2, 2]))
    design["tune_for"] = random.choice(["tables", "hls"])
    return {key: value for key, value in design.items() if random.random() < 0.9}


def random_nest(random, form):
    loops, statement = form
    most = 13 if len(loops.split()) < 4 else 7
    extents = {loop: random.choice([8, random.randint(1, most)]) for loop in loops.split()}
    statement, shapes = fit(statement, extents, random)
    types = random_types(random, shapes, form in REDUCTIONS)
    plain = nest(extents, {name: (types[name], shapes[name]) for name in shapes}, statement)
    report = plan({"nest": plain}, "--effort=fast")["nest"]
    return {**plain, **random_design(random, report)}
