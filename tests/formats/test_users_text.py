"""A user's text as a file name, a cell and a word of a command."""

import csv
import io
import os
import subprocess

import pytest

from kaligen.formats.quoting import safe_file_name, shell_command
from kaligen.formats.syntax.csv_text import csv_text


def test_only_an_unsafe_name_changes():
    for name in ("normal-0001", "木工 2", "2027-01-31", "$5_$"):
        assert safe_file_name(name) == name
    for name in ("a/b", "con", "aux.x", "a.", "a ", "-rf", "a\n", ""):
        assert safe_file_name(name) != name
        assert safe_file_name(safe_file_name(name)) == safe_file_name(name)


def test_csv_keeps_text_as_text():
    text = csv_text(["a"] * 6, [["=1+1", "-x", -3, None, 'a,"b', "c\rd"]])
    assert list(csv.reader(io.StringIO(text, newline="")))[1] == [
        "'=1+1",
        "'-x",
        "-3",
        "",
        'a,"b',
        "c\\rd",
    ]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX")
def test_a_shell_reads_the_command_back():
    words = ["a b", "$HOME", "it's", "a|b", "木工", "line\nbreak's\\", ""]
    command = shell_command(["printf", "%s;", *words])
    assert command.isprintable()
    done = subprocess.run(["bash", "-c", command], capture_output=True, check=True)
    assert done.stdout.decode("utf-8") == ";".join(words) + ";"
