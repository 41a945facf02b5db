"""Runs fuzz targets one after another. Each keeps its corpus and findings in BUILD/fuzz/runs/."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

from fuzz.targets import TARGETS
from support.tools import BUILD, ROOT

LIMITS = ["-timeout=60", "-rss_limit_mb=4096"]


def write_dictionary():
    """The readers' keys and words."""
    text = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("compiler/read/**/*.c"))
    words = sorted(set(re.findall(r'"[$\w]{2,24}"', text, re.ASCII)))
    Path("words.dict").write_text("\n".join(words) + "\n")


def harness_command(target):
    """Sets the target up in the current folder, and returns the harness and its options."""
    Path("corpus").mkdir(exist_ok=True)
    for index, text in enumerate(target.seeds):
        for padding in range(len(target.runs)):  # the length picks the command line
            Path(f"corpus/seed-{index}-{padding}").write_bytes(text.encode() + b"\n" * padding)
    write_dictionary()
    options = [f"--file={name}" for name in target.files] + [f"--run={run}" for run in target.runs]
    longest = f"-max_len={2048 + 2 * max(map(len, target.seeds))}"
    harness = BUILD / ("fuzz/harness-tvm" if target.importing else "fuzz/harness")
    options += [f"--import={target.importing}"] if target.importing else []
    return [harness, *options, f"--head={target.head}", longest, *LIMITS, "-dict=words.dict"]


def fuzz(name, flags):
    folder = BUILD / "fuzz/runs" / name
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    with open("log", "wb") as log:
        status = subprocess.run([*harness_command(TARGETS[name]()), *flags], stderr=log).returncode
    lines = Path("log").read_text(encoding="utf-8", errors="replace").splitlines()
    progress = [line for line in lines if re.match(r"#\d+\s", line)]
    outcome = f"FAILED, see {folder}/log" if status else "clean"
    print(f"{name}: {outcome}", *(progress[-1].split()[:4] if progress else []), flush=True)
    return status == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--replay", type=Path, help="run only this input, such as a crash-* file")
    parser.add_argument("names", nargs="*", help=f"default: {' '.join(TARGETS)}")
    given = parser.parse_args()
    for name in set(given.names) - set(TARGETS):
        parser.error(f"there is no target '{name}'")
    timed = [f"-max_total_time={given.seconds}", "corpus"]
    flags = [given.replay.resolve()] if given.replay else timed
    return not all([fuzz(name, flags) for name in given.names or TARGETS])


if __name__ == "__main__":
    sys.exit(main())
