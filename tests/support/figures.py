"""Measures and prints the benchmarks' figures."""

import contextlib
import resource
import tempfile


@contextlib.contextmanager
def in_scratch_folder():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        yield


def timed(function, *arguments, **options):
    """The CPU seconds of the programs that the function runs, and its result."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = function(*arguments, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, result


def print_row(*cells, decimals=3):
    """A row of a Markdown table. Integers get commas."""
    formats = {int: "{:,}", float: f"{{:.{decimals}f}}"}
    print("|", " | ".join(formats.get(type(c), "{}").format(c) for c in cells), "|", flush=True)


def print_heading(*cells, title=None):
    print(f"\n{title}\n" if title else "")
    print_row(*cells)
    print("|---" * len(cells) + "|")
