import json
from dataclasses import replace
from pathlib import Path

from kaligen.formats.level_reading import load_levels
from kaligen.store.levels import write_levels
from tests.formats.examples import DRAWN, FULL, PACK, PROFILE, SAMPLES, edited, lines


def names(path):
    return [level.name for level in load_levels(path)]


def test_gather_keeps_the_order_and_counts_a_repeat_once(kaligen, write):
    write("p.yaml", edited(PROFILE, "café", "made"))
    sources = [write("a.jsonl", PACK), "p.yaml", write("again.json", FULL)]
    result = kaligen("pack", *sources, "--count", 2, "--out", "all.jsonl", "--json")
    assert json.loads(result.stdout) == {"out": "all.jsonl", "levels": 4, "stale": []}
    assert names("all.jsonl") == ["café", "second", "made-0001", "made-0002"]


def test_extract_and_convert_lose_nothing(kaligen, write):
    kaligen("pack", write("a.jsonl", PACK), "--level", 1, "--out", "one.YML")
    kaligen("pack", "one.YML", "--out", "one.json")
    assert json.loads(Path("one.json").read_bytes()) == json.loads(FULL)
    kaligen("pack", "a.jsonl", "--out", "folder")
    kaligen("pack", "folder", "--out", "b.jsonl")
    assert load_levels("b.jsonl") == load_levels("a.jsonl")


def test_bad_input_leaves_no_output(kaligen, write, tmp_path):
    sources = [write("a.jsonl", PACK), write("drawn.yaml", edited(DRAWN, "seed: 7", "seed: 1"))]
    clash = kaligen("pack", *sources, "--out", "new/all.jsonl", status=2).stderr
    assert all(word in clash for word in ("drawn.yaml", "a.jsonl", "two different levels"))
    assert "only one level" in kaligen("pack", "a.jsonl", "--out", "one.yaml", status=2).stderr
    kaligen("pack", "a.jsonl", "--player", "greedy", "--out", "b.jsonl", status=2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jsonl", "drawn.yaml"]


def test_changing_a_pack_in_place_takes_force_and_warns_of_stale_figures(kaligen, write):
    arguments = ["pack", write("a.jsonl", PACK), "--set", "spawn.rate=4", "--out", "a.jsonl"]
    kaligen(*arguments, status=2)
    assert Path("a.jsonl").read_text(encoding="utf-8") == PACK
    assert "café are stale" in kaligen(*arguments, "--force").stderr
    assert [level.rules.spawn_rate for level in load_levels("a.jsonl")] == [4, 4]


def test_remeasure_mends_a_hand_edit(kaligen, write):
    # With the piece that blocked the way gone, one move wins.
    write("l.json", edited(FULL, "PPC..C", "P.C..C"))
    kaligen("validate", "l.json", status=1)
    kaligen("pack", "l.json", "--remeasure", "--jobs", 1, "--out", "l.json", "--force")
    kaligen("validate", "l.json")
    (level,) = load_levels("l.json")
    assert (level.measured["par"], level.measured["player"]) == (1, "casual")
    assert level.meta == json.loads(FULL)["meta"]


def test_several_levels_make_one_json_list_that_reads_back(kaligen, write):
    kaligen("pack", write("a.jsonl", PACK), "--out", "all.json")
    assert json.loads(Path("all.json").read_bytes()) == [*map(json.loads, PACK.splitlines())]
    assert load_levels("all.json") == load_levels("a.jsonl")

    kaligen("pack", "a.jsonl", "--level", 2, "--as", "list", "--out", "one.json")
    kaligen("pack", "one.json", "--set", "max_moves=9", "--out", "one.json", "--force")
    (only,) = json.loads(Path("one.json").read_bytes())
    assert only["rules"]["max_moves"] == 9
    assert ".json" in kaligen("pack", "a.jsonl", "--as", "list", "--out", "b", status=2).stderr


def test_a_list_too_large_to_read_back_is_not_written(tmp_path, refusal):
    (level,) = load_levels(SAMPLES / "level" / "drawn.yaml")
    levels = [replace(level, name=name, meta=[[]] * 110_000) for name in "ab"]
    assert "too large" in refusal(write_levels, levels, tmp_path / "all.json")
    assert not list(tmp_path.iterdir())


def test_shipping_keeps_only_what_a_game_needs(kaligen, write):
    full = json.loads(FULL)
    full["measured"] |= {"ranks": [10, 20], "solution": "a1-a2"}
    ranked = full | {"name": "own", "ranks": [5], "needs": ["group"], "format": "kali-level/2"}
    kaligen("pack", write("a.jsonl", lines(full, ranked)), "--ship", "--out", "game.json")

    first, second = json.loads(Path("game.json").read_bytes())
    par = full["measured"]["par"]
    del full["origin"], ranked["origin"], ranked["needs"]
    assert first == full | {"measured": {"par": par, "ranks": [10, 20]}}
    assert "2\u00d72 block" in second.pop("idea")
    assert second == ranked | {"measured": {"par": par}, "title": "Make a group"}
    kaligen("validate", "game.json")


def test_shipping_says_when_players_never_get_the_seed_of_par(kaligen, write):
    write("l.json", FULL)
    for spawns in ("fresh", "fixed"):
        flags = ("--set", f"spawns={spawns}", "--set", "spawn.rate=1", "--remeasure", "--jobs", 1)
        said = kaligen("pack", "l.json", "--ship", *flags, "--out", f"{spawns}.json").stderr
        assert ("a seed that players never get" in " ".join(said.split())) == (spawns == "fresh")


def test_stale_figures_are_not_shipped(kaligen, write):
    write("l.json", edited(FULL, "PPC..C", "P.C..C"))
    assert "--remeasure" in kaligen("pack", "l.json", "--ship", "--out", "s.json", status=2).stderr
    assert not Path("s.json").exists()
    kaligen("pack", "l.json", "--ship", "--remeasure", "--jobs", 1, "--out", "s.json")
    assert load_levels("s.json")[0].measured["par"] == 1


def test_an_object_holds_the_list_and_keeps_its_form_in_place(kaligen, write):
    kaligen("pack", write("a.jsonl", PACK), "--as", "object", "--out", "all.json")
    assert json.loads(Path("all.json").read_bytes()) == {
        "levels": [*map(json.loads, PACK.splitlines())]
    }
    assert load_levels("all.json") == load_levels("a.jsonl")
    kaligen("pack", "all.json", "--set", "max_moves=9", "--out", "all.json", "--force")
    assert json.loads(Path("all.json").read_bytes())["levels"][1]["rules"]["max_moves"] == 9
    write("all.json", Path("all.json").read_text("utf-8").replace('"second"', '"second","x":1'))
    assert "all.json, line 3" in kaligen("validate", "all.json", status=2).stdout


def test_a_folder_keeps_the_order_that_it_was_written_in(kaligen, write):
    (level,) = load_levels(write("l.json", FULL))
    order = ["story-01", "story-02", "boss-03"]
    write_levels([replace(level, name=name) for name in order], "plain")
    kaligen("pack", "plain", "--as", "tiled", "--out", "maps")
    write_levels([replace(level, name="added")], "maps/added.json")
    kaligen("pack", "maps", "--out", "all.jsonl")
    assert names("all.jsonl") == [*order, "added"]
    write_levels([replace(level, name=name) for name in sorted(order)], "plain", force=True)
    assert names("plain") == sorted(order) and len([*Path("plain").iterdir()]) == 3
