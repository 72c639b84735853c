import csv
import io
import os
import subprocess
from pathlib import Path

import pytest

from kaligen.errors import InputError
from kaligen.formats.csv_text import csv_text
from kaligen.formats.file_names import safe_file_name
from kaligen.formats.output import next_numbered_folder, write_file, write_folder
from kaligen.formats.shell import shell_command

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX")


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in files}


def test_a_file_that_differs_needs_force(tmp_path, refusal):
    write_file(tmp_path / "a", "one")
    write_file(tmp_path / "a", ["o", "ne"])
    assert "--force" in refusal(write_file, tmp_path / "a", "two")
    assert contents(tmp_path) == {"a": "one"}
    write_file(tmp_path / "a", b"two", force=True)
    assert contents(tmp_path) == {"a": "two"}


def test_an_interruption_loses_nothing_and_leaves_nothing(tmp_path):
    def interrupted():
        yield "half"
        raise KeyboardInterrupt

    write_file(tmp_path / "a", "old")
    for attempt in (
        lambda: write_file(tmp_path / "a", interrupted(), force=True),
        lambda: write_file(tmp_path / "new" / "deep" / "a", interrupted()),
        lambda: write_folder(tmp_path, {"a": "new", "b": interrupted()}, force=True),
        lambda: write_folder(tmp_path / "new" / "deep", {"a": "new", "b": interrupted()}),
    ):
        with pytest.raises(KeyboardInterrupt):
            attempt()
        assert [path.name for path in tmp_path.iterdir()] == ["a"]
        assert contents(tmp_path) == {"a": "old"}


def test_a_folder_is_written_whole_or_not_at_all(tmp_path, refusal):
    before = {"a": "1", "plots/b": "2", "plots/old": "3", "notes": "mine"}
    write_folder(tmp_path / "out", before)
    after = {"new": "0", "a": "1", "plots/b": "9"}
    assert "--force" in refusal(write_folder, tmp_path / "out", after)
    assert contents(tmp_path / "out") == before
    write_folder(tmp_path / "out", after, force=True, ours=lambda path: path.name != "notes")
    assert contents(tmp_path / "out") == after | {"notes": "mine"}


def test_the_wrong_sort_of_place(write, refusal):
    write("folder/file", "")
    assert "is a folder" in refusal(write_file, Path("folder"), "", True)
    assert "is a file" in refusal(write_folder, Path("folder/file"), {}, True)
    assert "not a folder" in refusal(write_file, Path("folder/file/a/b"), "")
    with pytest.raises(ValueError, match="inside the folder"):
        write_folder(Path("folder"), {"../a": ""})


@posix_only
def test_links_and_permissions_survive(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_bytes(b"old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_file(link, "new", force=True)
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (
        True,
        b"new",
        0o640,
    )


def test_numbered_folders_go_on_from_the_highest(tmp_path):
    assert next_numbered_folder(tmp_path / "reports").name == "0001"
    (tmp_path / "reports" / "0041-old").mkdir()
    assert next_numbered_folder(tmp_path / "reports", "easy").name == "0042-easy"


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
        "c\rd",
    ]


@posix_only
def test_a_shell_reads_the_command_back():
    words = ["a b", "$HOME", "it's", "a|b", "木工", "line\nbreak's\\", ""]
    command = shell_command(["printf", "%s;", *words])
    assert command.isprintable()
    done = subprocess.run(["bash", "-c", command], capture_output=True, check=True)
    assert done.stdout.decode("utf-8") == ";".join(words) + ";"


def test_earlier_files_are_removed_from_a_subfolder_that_gets_no_new_ones(tmp_path):
    write_folder(tmp_path, {"a.md": "1", "plots/a.png": "1", "kept/a.png": "1"})
    arguments = {"ours": lambda _: True, "subfolders": ["plots", "absent"]}
    with pytest.raises(InputError, match="1 to remove"):
        write_folder(tmp_path, {"a.md": "1"}, **arguments)
    write_folder(tmp_path, {"a.md": "1"}, force=True, **arguments)
    assert list(tmp_path.glob("*/*")) == [tmp_path / "kept" / "a.png"]
