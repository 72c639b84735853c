"""A checkout on Windows gives every text file other line ends. That is no edit."""

import subprocess
from pathlib import Path

import pytest

from kaligen.store import manifest

COMMANDS = (
    "generate normal --count 2 --out levels/folder",
    "generate normal --count 2 --out levels/pack.jsonl",
    "simulate levels/pack.jsonl --games 2 --players random --no-solve --no-plots --out reports/run",
    "validate reports/run levels/folder levels/pack.jsonl",
    "report reports/run --no-plots",
)


def git(command):
    identity = "-c user.name=test -c user.email=test@example.com"
    subprocess.run(["git", *f"{identity} {command}".split()], check=True, capture_output=True)


@pytest.mark.parametrize("has_attributes", [False, True])
def test_untouched_output_is_untouched_in_a_clone(kaligen, monkeypatch, has_attributes):
    kaligen("init")
    if not has_attributes:
        Path(".gitattributes").unlink()
    for command in COMMANDS:
        kaligen(*command.split())
    for command in ("init", "add .", "commit -m all", "-c core.autocrlf=true clone . clone"):
        git(command)
    monkeypatch.chdir("clone")
    assert (b"\r\n" in Path("levels/pack.jsonl").read_bytes()) != has_attributes
    for command in ("init", *COMMANDS):
        kaligen(*command.split())


@pytest.mark.parametrize("largest", [2, 1000])
def test_only_line_ends_of_text_are_ignored(write, monkeypatch, largest):
    monkeypatch.setattr(manifest, "_LARGEST_HASHED", largest)
    for content, other, is_same in (
        (b"a\nb\n", b"a\r\nb\r\n", True),
        (b"a\nb\n", b"a\r\nb\r\nc", False),
        (b"\0a\nb", b"\0a\r\nb", False),
    ):
        first, second = write("first", content), write("second", other)
        assert manifest.same_content(first, second) == is_same
        assert manifest.matches(second, manifest.checksum(first)) == is_same
