import os
import threading
from pathlib import Path

import pytest

from kaligen.errors import InputError
from kaligen.store.draft import Draft
from kaligen.store.output import Output, write_file

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX")


def contents(folder):
    files = (path for path in Path(folder).rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in files}


def write_folder(path, files, force=False, kind="trial", spares=None):
    with Output(force) as output:
        output.folder(path, kind, spares).write(files)


def numbered(parent, label=""):
    with Output() as output:
        output.folder(folder := output.numbered(label, parent), "trial").write({"a": "1"})
    return folder


def test_a_file_that_differs_needs_force(tmp_path, refusal):
    write_file(tmp_path / "a", "one")
    write_file(tmp_path / "a", ["o", "ne"])
    assert "force=True" in refusal(write_file, tmp_path / "a", "two")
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
        lambda: write_folder(tmp_path, {"c": "new", "b": interrupted()}, force=True),
        lambda: write_folder(tmp_path / "new" / "deep", {"a": "new", "b": interrupted()}),
    ):
        with pytest.raises(KeyboardInterrupt):
            attempt()
        assert [path.name for path in tmp_path.iterdir()] == ["a"]
        assert contents(tmp_path) == {"a": "old"}


def test_force_replaces_what_the_manifest_lists_and_nothing_else(tmp_path, refusal):
    write_folder(tmp_path, {"a": "1", "plots/b": "2", "old/c": "3"})
    (tmp_path / "notes").write_bytes(b"mine")
    before, after = contents(tmp_path), {"new": "0", "a": "1", "plots/b": "9"}
    assert "1 to replace, 1 to remove" in refusal(write_folder, tmp_path, after)
    assert "did not write" in refusal(write_folder, tmp_path, after | {"notes": ""}, force=True)
    assert contents(tmp_path) == before
    write_folder(tmp_path, after, force=True)
    assert contents(tmp_path) == after | {"notes": "mine"} and not (tmp_path / "old").exists()


def test_a_file_put_in_the_place_of_one_of_ours_is_the_users(tmp_path, refusal):
    write_folder(tmp_path, {"a": "1", "b": "2"})
    (tmp_path / "b").write_bytes(b"mine")
    assert "did not write" in refusal(write_folder, tmp_path, {"b": "3"}, force=True)
    write_folder(tmp_path, {"c": "3"}, force=True)
    assert contents(tmp_path) == {"b": "mine", "c": "3"}


def test_kinds_of_output_can_share_a_folder(tmp_path):
    write_folder(tmp_path, {"a": "1"}, kind="one")
    write_folder(tmp_path, {"b": "2"}, kind="other")
    write_folder(tmp_path, {"c": "3"}, force=True, kind="one")
    assert contents(tmp_path) == {"b": "2", "c": "3"}


def test_a_spared_file_stays_in_the_manifest(tmp_path):
    write_folder(tmp_path, {"a": "1"})
    write_folder(tmp_path, {"b": "2"}, spares=lambda name: name == "a")
    assert contents(tmp_path) == {"a": "1", "b": "2"}
    write_folder(tmp_path, {"b": "2"}, force=True)
    assert contents(tmp_path) == {"b": "2"}


def test_a_copied_in_level_survives_force_and_an_edited_one_is_named(kaligen):
    kaligen("generate", "easy", "--count", 2, "--out", "lv")
    kaligen("generate", "hard", "--out", "lv/hard-0001.json")
    edited = Path("lv/easy-0002.json")
    edited.write_bytes(edited.read_bytes().replace(b"150", b"149"))
    again = ("generate", "easy", "--count", 1, "--seed", 1, "--out", "lv")
    assert "easy-0002.json, which was edited" in kaligen(*again, status=2).stderr
    assert "also holds hard-0001.json" in kaligen(*again, "--force").stderr
    assert set(contents("lv")) == {"easy-0001.json", "hard-0001.json"}


@pytest.mark.parametrize("damage", [b"<<<<<<< HEAD", b"", b'{"format": "kali-manifest/1"}'])
def test_levels_are_still_told_by_content_when_the_manifest_is_damaged(kaligen, damage):
    kaligen("generate", "easy", "--count", 2, "--out", "lv")
    Path("lv/.kaligen-levels.manifest").write_bytes(damage)
    Path("lv/mine.json").write_bytes(b"{}")
    kaligen("generate", "hard", "--count", 1, "--out", "lv", "--force")
    assert set(contents("lv")) == {"hard-0001.json", "mine.json"}


def test_one_refusal_holds_back_every_output(tmp_path):
    write_file(tmp_path / "a", "old")
    with pytest.raises(InputError, match="force=True"), Output() as output:
        output.folder(tmp_path / "deep" / "out", "trial").write({"b": "new"})
        output.file(tmp_path / "a").write("new")
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


def test_two_outputs_cannot_have_one_name(tmp_path):
    with pytest.raises(InputError, match="two outputs"), Output() as output:
        output.file(tmp_path / "a")
        output.file(tmp_path / "a")
    with pytest.raises(InputError, match="two outputs"), Output() as output:
        output.file(tmp_path / "a").write("1")
        output.folder(tmp_path, "trial").write({"a": "2"})
    with pytest.raises(InputError, match="two outputs"), Output() as output:
        output.file(tmp_path / "a")
        output.folder(tmp_path / "a" / "b", "trial")
    assert not list(tmp_path.iterdir())


def test_a_second_writer_waits_and_a_live_draft_is_left_alone(tmp_path):
    waiting = threading.Event()

    def second():
        with Output(warn=lambda _: waiting.set()) as output:
            output.folder(tmp_path, "run").write({"b": "2"})

    with Output() as output:
        output.folder(tmp_path, "one").write({"a": "1"})
        write_file(tmp_path / "c", "3")
        (thread := threading.Thread(target=second)).start()
        assert waiting.wait(60) and not (tmp_path / "b").exists()
    thread.join()
    assert contents(tmp_path).keys() == {"a", "b", "c", "manifest.json"}


@posix_only
def test_a_lock_file_that_goes_while_a_writer_waits_does_not_let_in_two(tmp_path, monkeypatch):
    """The waiter has the file open when its holder removes it, and a third writer makes another."""
    import fcntl

    holder, waiter, third = (Draft(tmp_path, ".kaligen") for _ in range(3))
    flock = fcntl.flock

    def late_flock(*arguments):
        monkeypatch.undo()
        holder.close()
        assert third.acquire()
        flock(*arguments)

    assert holder.acquire()
    monkeypatch.setattr(fcntl, "flock", late_flock)
    assert not waiter.acquire()
    assert holder.acquire() is False
    third.close()
    assert waiter.acquire()
    waiter.close()


def test_drafts_of_the_first_release_are_removed(tmp_path):
    (tmp_path / ".kaligen-0123456789ab.tmp").write_bytes(b"half")
    (tmp_path / ".kaligen-ba9876543210.tmp" / "plots").mkdir(parents=True)
    (tmp_path / ".kaligen-notes.tmp").write_bytes(b"mine")
    write_file(tmp_path / "a", "1")
    assert sorted(path.name for path in tmp_path.iterdir()) == [".kaligen-notes.tmp", "a"]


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
    assert numbered(tmp_path / "reports").name == "0001"
    (tmp_path / "reports" / "0041-old").mkdir()
    assert numbered(tmp_path / "reports", "easy").name == "0042-easy"


def test_a_manifest_that_fits_no_file_does_not_hide_earlier_levels(kaligen):
    kaligen("generate", "easy", "--count", 2, "--out", "lv")
    stale = Path("lv/.kaligen-levels.manifest").read_bytes()
    kaligen("generate", "easy", "--count", 4, "--seed", 1, "--out", "lv", "--force")
    Path("lv/.kaligen-levels.manifest").write_bytes(stale)
    kaligen("generate", "easy", "--count", 1, "--seed", 2, "--out", "lv", "--force")
    assert set(contents("lv")) == {"easy-0001.json"}


def test_a_path_through_a_missing_folder_protects_its_files_too(write, refusal):
    write("out/a", "mine")
    assert "did not write" in refusal(write_folder, Path("missing/../out"), {"a": "1"})
    assert contents(".") == {"out/a": "mine"}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("sweep easy --vary spawn.rate=1:2 --steps 2", "sweep"),
        ("compare easy hard --players random", "comparison"),
    ],
)
def test_a_result_that_recorded_fewer_versions_needs_no_force(kaligen, command, name):
    arguments = [*command.split(), "--count", 2, "--no-plots", "--out", "out"]
    kaligen(*arguments)
    Path(f"out/.kaligen-{name}.manifest").unlink()
    result = Path(f"out/{name}.json")
    whole = result.read_bytes()
    result.write_bytes(whole.replace(b'"engine": 1', b'"engine": 0'))
    assert "--force" in kaligen(*arguments, status=2).stderr
    result.write_bytes(whole.replace(b'"engine": 1,', b""))
    kaligen(*arguments)
    assert result.read_bytes() == whole
