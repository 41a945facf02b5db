"""The man page and the shell completions agree with --help."""

import re
from pathlib import Path

import pytest
from support.tools import BUILD, ROOT, run, schedc

PROGRAM = BUILD / "schedc"
COMPLETION = ROOT / "packaging/completion"

BASH = r"""
source "$1"; shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_schedc "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
printf '%s\n' "${COMPREPLY[@]}"
"""
# zsh completes only on a terminal, so this prints what the function hands to zsh's helpers.
ZSH = r"""
file=$1; shift
words=("$@") CURRENT=$# PREFIX=${@[-1]}
_arguments() { print -rl -- "$@" }
_alternative() { print -rl -- "$@" }
() { source $file }
"""


def commands():
    return re.findall(r"^  schedc (\S+)", schedc("--help").stdout, re.MULTILINE)


def options_by_command():
    """For the words of each command: its options, each with its value as --help shows it."""
    for words in [[]] + [[name] for name in commands()]:
        text = schedc(*words, "--help").stdout
        yield words, dict(re.findall(r"^  (?:-.,|   ) (--[\w-]+)(?: (\S+))?", text, re.MULTILINE))


def bash(*words):
    return run("bash", "-c", BASH, "-", COMPLETION / "schedc.bash", PROGRAM, *words).stdout.split()


def zsh(*words):
    return run("zsh", "-fc", ZSH, "-", COMPLETION / "schedc.zsh", PROGRAM, *words).stdout


def test_the_man_page_has_every_command_and_option():
    page = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n", BUILD / "schedc.1")
    assert page.stderr == ""
    expected = set()
    for words, options in options_by_command():
        assert schedc(*words, "--help").stdout.split("\n")[0].removeprefix("Usage: ") in page.stdout
        expected |= set(options)
    assert set(re.findall(r"^ +(?:-., )?(--[\w-]+)", page.stdout, re.MULTILINE)) == expected


@pytest.mark.external
def test_both_shells_offer_every_option_and_choice():
    for words, options in options_by_command():
        assert set(bash(*words, "--")) == set(options)
        specs = dict(re.findall(r"^\*(--[\w-]+)=?\[.*\](.*)$", zsh(*words, "--"), re.MULTILINE))
        assert set(specs) == set(options)
        for name, value in options.items():
            if "|" in value:
                assert bash(*words, name, "") == bash(*words, name, "=", "") == value.split("|")
                assert specs[name] == f":choice:({value.replace('|', ' ')})"


@pytest.mark.external
def test_the_first_word_is_a_command_or_a_file():
    Path("graph.json").write_text("")
    assert bash("") == commands() + ["graph.json"]
    assert bash("-o", "") == ["graph.json"]
    assert bash("--workers", "") == []
    assert f"({' '.join(commands())})" in zsh("")
