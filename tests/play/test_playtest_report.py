"""What `calibrate` makes of a playtest, and the minutes that `funnel` then gives."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import kaligen as api
from kaligen.balance.calibrate.replays import played_games
from kaligen.balance.funnel.file import Audience, load_audience
from kaligen.balance.funnel.minutes import minutes_of
from kaligen.balance.funnel.sample import FunnelSample
from kaligen.engine.records import encode_levels
from kaligen.formats.replay import make_replay, replay_lines
from kaligen.generate.sources import StoredSource
from kaligen.measure.counting import won
from kaligen.measure.ladder import bot_at
from kaligen.players.games import play_games
from kaligen.workers import open_workers
from tests.play.boards import AWKWARD_NAME, WINNING_MOVES, quick_win
from tests.play.test_calibrate import bot_replays
from tests.support import CASES

LEVEL = quick_win(name="first")
EDITED = replace(LEVEL, rules=replace(LEVEL.rules, max_moves=9))
NOTE = "=1+1 <img src=x onerror=alert(1)> | [a](b) \x1b[31m\nmore"


def game(player, number, times=(6, 12), level=LEVEL, **extras):
    """It is won if there are two times, and unfinished with one."""
    extras = {"id": f"{player}-{number}", "revision": len(times), **extras}
    moves = WINNING_MOVES[: len(times)]
    return make_replay(level, 7, moves, player=player, game=number, times=times, **extras)


def save(name, *replays):
    path = Path("results", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(replay_lines(replays)), "utf-8")
    return path


def calibrated(**options):
    return api.calibrate("results", games=10, jobs=1, **options)


def table(path):
    with Path(path).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_row_sums_up_each_game_once():
    early = game("Ann", 1, (6,), rating="too hard")
    save("ann.jsonl", early, game("Ann", 2, (6,)))
    save("ann (1).jsonl", early, game("Ann", 2, rating="right"))
    helped = game("Cy", 1, (50, 99), used_hint=True, rating="too easy", note="Stuck")
    save("bo.jsonl", game("Bo", 1, (12, 5000)), helped)
    result = calibrated()
    (row,) = result.data["playtest"]
    assert [row[key] for key in ("testers", "attempts", "left_out", "wins")] == [3, 3, 1, 2]
    assert [row[key] for key in ("too_easy", "right", "too_hard")] == [1, 1, 0]
    assert row["notes"] == [{"tester": "Cy", "note": "Stuck"}]
    # Bo walked away, so his second move counts for two minutes.
    assert row["minutes"] == pytest.approx((6 + 12 + 12 + 120) / 60 / 2)
    assert (row["near_misses"], row["agreement"]) == (1, "too few to tell")
    assert "too few to tell whether people and bots agree" in repr(result)
    result.write("fit", no_plots=True)
    assert load_audience("fit/audience.yaml").seconds_per_move == 150 / 5
    assert "report.html" not in Path("fit/report.md").read_text("utf-8")


def test_a_level_that_only_people_lose_is_named():
    levels = [quick_win(name=f"level-{seed}", seed=seed) for seed in range(6)]
    games = [
        game("Ann", 100 * level.seed + number, (5,) if level.seed == 3 else (5, 9), level)
        for level in levels
        for number in range(2 if level.seed == 5 else 25)
    ]
    save("ann.jsonl", *games)
    result = api.calibrate("results", games=60, jobs=1)
    found = [row["agreement"] for row in result.data["playtest"]]
    assert found == ["close", "close", "close", "harder", "close", "too few to tell"]
    assert "Harder for these players than for bots of their skill: level-3" in repr(result)


def test_bad_replays_and_files_are_named_and_lose_nothing_else():
    illegal = replace(game("Bo", 1), moves=("f2-d2", "a1-a1"))
    boast = replace(game("Bo", 2), result={"score": 1})
    path = save("a.jsonl", game("Ann", 1), illegal, boast, game("Bo", 1, (6,)), game("Ann", 2))
    text = path.read_text("utf-8")
    path.write_text("{broken\n" + text + text[:90], "utf-8")
    cut = save("cut.jsonl", game("Cy", 1), game("Cy", 2))
    cut.write_bytes(cut.read_bytes() + '{"note": "é'.encode()[:-1])
    renamed = save("cut.txt", game("Di", 1), game("Di", 2))
    renamed.write_bytes(renamed.read_bytes()[:-20])
    Path("results/empty.jsonl").touch()
    Path("results/photo.json").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\xff")
    result = calibrated()
    failed = {(Path(it["file"]).name, it["line"]) for it in result.data["failed"]}
    assert {line for name, line in failed if name == "a.jsonl"} == {1, 3, 4, 7}
    assert {name for name, _ in failed} == {it.name for it in Path("results").iterdir()}
    # The early copy of Bo's broken game is not counted as a loss.
    assert (result.data["games"], result.data["wins"]) == (5, 5)
    report = result.write("fit", no_plots=True).read_text("utf-8")
    assert "line 4: result.score: the stored result has 1" in report
    with pytest.raises(api.InputError, match="stored result has 1"):
        api.calibrate(save("alone.jsonl", boast))
    with pytest.raises(api.InputError, match="nowhere"):
        api.calibrate(["results", "nowhere"])


def test_files_are_found_at_any_depth_and_under_any_name():
    names = ["a.jsonl", "b.jsonl.txt", "c.jsonl (1)", "ATT0001.dat", "e", "week/1/f.jsonl"]
    for number, name in enumerate([*names, ".trash/g.jsonl"]):
        path = save(name, game(f"Zoë {number}", 1), game(f"Zoë {number}", 2))
        path.write_text(path.read_text("utf-8"), "utf-16" if number % 2 else "utf-8-sig")
    Path("results/read me.txt").write_text('Each line has "format": "kali-replay/2".')
    Path("results/week/mail.zip").write_bytes(b"PK")
    calibrated().write("results/fit", no_plots=True)
    found = calibrated().data
    assert found["games"] == 2 * len(names)
    assert [it["message"] for it in found["failed"]] == ["found an archive; unpack it first"]
    assert api.calibrate("results/b.jsonl.txt", levels=LEVEL, games=10, jobs=1).data["games"] == 2


def test_a_name_that_two_may_share_is_pointed_out():
    save("a.jsonl", game("Sam", 1), game("Ann", 1), game("Ann", 2))
    save("b.jsonl", game("Sam", 1, id="another"), game("Ann", 1))
    assert "more than one playtest: Sam. If two people" in repr(calibrated())


def test_older_versions_are_named():
    other = quick_win(name="other", seed=99)
    save(
        "a.jsonl",
        game("Ann", 1, note="Old"),
        game("Bo", 1, level=EDITED),
        game("Cy", 1, level=other),
    )
    result = calibrated()
    assert result.data["levels"] == 3 and "each with a row of its own: first." in repr(result)
    result = calibrated(levels=EDITED)
    assert "older version of the level: first (1 game by Ann)" in repr(result)
    assert [row["attempts"] for row in result.data["playtest"]] == [0, 1, 0]
    assert (result.data["older_version"][0]["note"], result.data["games"]) == ("Old", 1)
    assert result.data["unknown_level"][0]["level"] == "other"
    with pytest.raises(api.InputError, match="no game is on the present version"):
        calibrated(levels=replace(EDITED, seed=5))


def test_names_and_notes_stay_text(kaligen):
    save("a.jsonl", game("@Ann <i>", 1, level=quick_win(name=AWKWARD_NAME), note=NOTE))
    said = kaligen("calibrate", "results", "--games", 10, "--jobs", 1, "--out", "fit").stdout
    page, text = (Path("fit", it).read_text("utf-8") for it in ("report.html", "report.md"))
    assert "<img src=x onerror=alert(1)> | [a](b) \\x1b[31m more" in said
    assert not any(it in page + text for it in ("<img src=x", "Ann <i>", "<b>$5", "\x1b"))
    assert "[@Ann &lt;i> 1 (won)](report.html#game-1)" in text and "\\| \\[a\\](b)" in text
    (row,) = table("fit/playtest-games.csv")
    assert row["tester"] == "'@Ann <i>" and row["note"].startswith("'=1+1")
    assert table("fit/playtest-levels.csv")[0]["level"] == AWKWARD_NAME
    stored = json.loads(Path("fit/calibration.json").read_bytes())
    assert stored["playtest"][0]["notes"][0]["note"] == NOTE


def test_unfilled_squares_are_counted_as_for_bots_and_a_run_is_no_playtest():
    levels = api.load_levels(CASES / "medium.jsonl")[:3]
    replays = [replace(it, source="pack") for it in bot_replays(levels, "skill=0.5", 6)]
    rows = play_games(encode_levels(levels), bot_at(0.5), 12345, 0, 6)
    found = [it.squares_left for it in played_games(replays).games]
    assert found == rows["squares_left"].ravel().tolist() and any(found)
    save("run.jsonl", *replays)
    assert "playtest" not in calibrated().data


def test_minutes_match_those_of_players_who_retry():
    levels = api.load_levels(CASES / "medium.jsonl")[:2]
    alike = {"skill.mean": 0.5, "skill.spread": 0, "patience.median": 3, "patience.spread": 0}
    audience = Audience().with_settings(alike | {"learning": 0, "boredom": 0})
    sample = FunnelSample(StoredSource(name="pack", stored=tuple(levels)), audience)
    with open_workers(1) as workers:
        sample.extend(2000, workers)
    found = minutes_of(sample, 6)
    rows = play_games(encode_levels(levels), bot_at(0.5), 99, 0, 3 * 1500).reshape(2, -1, 3)
    wins = won(rows)
    is_played = np.cumsum(wins, axis=2) - wins == 0
    minutes, passed = (rows["moves"] * is_played).sum(axis=2) / 10, wins.any(axis=2)
    assert 0.1 < passed.all(axis=0).mean() < 0.9
    assert found.levels == pytest.approx(minutes.mean(axis=1), rel=0.07)
    assert found.to_finish == pytest.approx(minutes.sum(0)[passed.all(0)].mean(), rel=0.07)
    assert found.played == pytest.approx((minutes[0] + passed[0] * minutes[1]).mean(), rel=0.07)


def test_a_funnel_gives_minutes_only_with_seconds():
    timed = api.funnel([LEVEL], audience={"seconds_per_move": 30}, games=100, jobs=1)
    assert timed.data["levels"][0]["minutes"] == timed.data["minutes_played"] >= 1
    assert "at 30 seconds a move" in repr(timed)
    assert "| minutes |" in timed.write("funnel", no_plots=True).read_text("utf-8")
    assert "minutes" not in json.dumps(api.funnel([LEVEL], games=100, jobs=1).data)
