"""No command writes a part of its source over the whole."""

import json
import os
from pathlib import Path

import pytest

from kaligen.formats.level_reading import load_levels
from kaligen.ship import pack
from tests.formats.examples import FULL, edited
from tests.support import files_in


@pytest.fixture
def run(kaligen):
    def run(command, status=0):
        return kaligen(*command.split(), status=status)

    run("generate easy --count 3 --out in/p.jsonl")
    run("pack in/p.jsonl --out lv")
    run("pack in/p.jsonl --as tiled --out maps")
    if os.name != "nt":
        Path("link.jsonl").symlink_to("in/p.jsonl")
        Path("linked").mkdir()
        Path("linked/q.jsonl").symlink_to("../in/p.jsonl")
    return run


@pytest.mark.parametrize(
    ("source", "out"),
    [
        ("in/p.jsonl --level 2", "in/p.jsonl"),
        ("in --level 2", "lv/../in/p.jsonl"),
        ("in --level 2", "in"),
        ("lv --level 2", "lv"),
        ("lv/easy-0002.json", "lv"),
        ("maps --level 2", "maps"),
        *[("in/p.jsonl --level 2", "link.jsonl"), ("linked --level 2", "linked")]
        * (os.name != "nt"),
    ],
)
def test_a_changed_level_goes_back_among_the_rest(run, source, out):
    before, levels = files_in("."), load_levels(out)
    assert "would be lost" in run(f"pack {source} --out {out} --force", 2).stderr
    assert "--force" in run(f"pack {source} --set max_moves=9 --out {out}", 2).stderr
    assert files_in(".") == before
    run(f"pack {source} --set max_moves=9 --out {out} --force")
    first, second, third = load_levels(out)
    assert (first, second.rules.max_moves, third) == (levels[0], 9, levels[2])
    assert files_in(".").keys() == before.keys()


@pytest.mark.parametrize(
    "command",
    [
        "pack in/p.jsonl --ship --out in/p.jsonl",
        "pack lv --ship --out lv",
        "pack lv --level 1 --as tiled --set max_moves=9 --out lv",
        "pack in/p.jsonl mine.yaml --level mine-0001 --out in/p.jsonl",
        "pack mine.yaml --level 1 --out mine.yaml",
        "generate mine.yaml --count 1 --out mine.yaml",
        "solve solved/solutions.jsonl --level 1 --from-move 1 --out solved",
    ],
)
def test_what_cannot_be_put_back_is_refused(run, write, command):
    write("mine.yaml", "extends: easy\n")
    write("solved/solutions.jsonl", "{}\n")
    before = files_in(".")
    assert "would be lost" in run(f"{command} --force", 2).stderr
    assert files_in(".") == before


def test_a_folder_is_remeasured_file_by_file_and_maps_keep_what_was_added(run, write):
    # With the piece that blocked the way gone, one move wins.
    write("mine/any name.json", edited(FULL, "PPC..C", "P.C..C"))
    run("pack mine --as tiled --out drawn")
    (file,) = Path("drawn").glob("*.tmj")
    drawn = json.loads(file.read_bytes())
    drawn["properties"].append({"name": "music", "type": "string", "value": "waltz"})
    file.unlink()
    write("drawn/renamed.tmj", json.dumps(drawn))
    write("saved/as.json", json.dumps(drawn))
    for folder in ("mine", "drawn", "saved"):
        before = files_in(folder)
        run(f"pack {folder} --remeasure --jobs 1 --out {folder} --force")
        after = files_in(folder)
        assert load_levels(folder)[0].measured["par"] == 1 and after.keys() == before.keys()
        assert folder == "mine" or any(
            b"waltz" in it and b"tilesets" in it for it in after.values()
        )


def test_an_edit_saved_while_measuring_is_kept(run, monkeypatch):
    def during_an_edit(levels, *_):
        Path("in/p.jsonl").write_bytes(b"my edit")
        return levels

    monkeypatch.setattr(pack, "_remeasured", during_an_edit)
    assert "has changed" in run("pack in --remeasure --out in/p.jsonl --force", 2).stderr
    assert Path("in/p.jsonl").read_bytes() == b"my edit"
