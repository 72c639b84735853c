import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from kaligen.formats.replay import load_replays, play_replay
from kaligen.measure import batches
from kaligen.simulate import checkpoints, parquet_rows, replays, source_run
from kaligen.simulate.frame import simulate_games
from kaligen.simulate.stored_run import load_run
from kaligen.workers import LocalWorkers
from tests.support import read_cases, run_python


def summary(folder):
    return json.loads(Path(folder, "summary.json").read_bytes())


def test_the_summary_and_levels_agree_with_the_rows(simulate):
    printed = simulate("mine.yaml", "pack.jsonl", "--out", "run", "--json").stdout
    assert json.loads(printed) == summary("run")
    games = pd.read_csv("run/games.csv").eval("won = status == 'won'")
    assert len(games) == 2 * 2 * 4 * 10
    parts = "target_points + group_points + chain_bonus + win_bonus - move_cost"
    assert games.eval(f"score == {parts}").all()
    results = summary("run")["results"]
    assert [result["scope"] for result in results] == ["population"] * 2 + ["these_levels"] * 2
    for result in results:
        rows = games[(games.source == result["source"]) & (games.player == result["player"])]
        assert (result["levels"], result["games"], result["spawns"]) == (4, 40, "fresh")
        assert result["win_rate_low"] <= rows.won.mean() == result["win_rate"]
        assert result["mean_score"] == pytest.approx(rows.score.mean())
        assert result["mean_moves"] == pytest.approx(rows.moves.mean())
        assert result["mean_groups"] == pytest.approx(rows.groups.mean())
        assert result["scores"]["p75"] == np.percentile(rows.score, 75, method="inverted_cdf")
    assert [source.ordered for source in load_run(Path("run")).sources] == [False, True]
    keys = ["source", "level", "player"]
    levels = pd.read_csv("run/levels.csv").set_index(keys).sort_index()
    expected = {
        "win_rate": games.groupby(keys).won.mean(),
        "mean_score": games.groupby(keys).score.mean(),
        "score_sd": games.groupby(keys).score.std(),
        "mean_win_moves": games[games.won].groupby(keys).moves.mean(),
        "mean_loss_squares_left": games[~games.won].groupby(keys).squares_left.mean(),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(levels[name], values.reindex(levels.index))


@pytest.mark.parametrize("table", ["csv", "parquet", "none"])
def test_no_file_depends_on_the_jobs_or_batches(simulate, contents, monkeypatch, table):
    monkeypatch.setattr(parquet_rows, "GROUP_ROWS", 32)
    simulate("mine.yaml", "--table", table, "--jobs", 1, "--out", "one", solve=True)
    monkeypatch.setattr(batches, "MOST_GAMES", 3)
    simulate("mine.yaml", "--table", table, "--jobs", 3, "--out", "many", solve=True)
    assert contents("one") == contents("many")
    assert [name for name in contents("one") if "games" in name] == [f"games.{table}"] * (
        table != "none"
    )


@pytest.mark.parametrize("table", ["csv", "parquet"])
def test_a_batch_may_hold_many_parts_and_groups(simulate, contents, monkeypatch, table):
    monkeypatch.setattr(parquet_rows, "GROUP_ROWS", 6)
    run = ["mine.yaml", "--table", table, "--replays", "all"]
    monkeypatch.setattr(batches, "MOST_GAMES", 1)
    simulate(*run, "--out", "small")
    monkeypatch.setattr(batches, "MOST_GAMES", 25)
    monkeypatch.setattr(checkpoints, "MOST_ROWS", 4)
    monkeypatch.setattr(LocalWorkers, "shortest_task", lambda *_: 1)
    simulate(*run, "--out", "large")
    assert contents("small") == contents("large")


def test_groups_encoded_apart_make_the_file_that_pyarrow_writes(simulate, monkeypatch):
    monkeypatch.setattr(parquet_rows, "GROUP_ROWS", 3)
    simulate("mine.yaml", "--table", "parquet", "--out", "run")
    rows = pq.read_table("run/games.parquet").combine_chunks()
    pq.write_table(rows, "whole.parquet", row_group_size=3, **parquet_rows._OPTIONS)
    assert Path("run/games.parquet").read_bytes() == Path("whole.parquet").read_bytes()


def test_csv_parquet_and_the_data_frame_hold_the_same_rows(simulate, monkeypatch):
    monkeypatch.setattr(parquet_rows, "GROUP_ROWS", 32)
    run = ["mine.yaml", "--seed", "daily", "--set", "score.move=1000000000"]
    simulate(*run, "--out", "csv")
    simulate(*run, "--out", "parquet", "--table", "parquet")
    frame = simulate_games(
        "mine.yaml",
        "random,casual",
        games=10,
        count=4,
        seed="daily",
        settings={"score.move": 10**9},
    )
    pd.testing.assert_frame_equal(pd.read_csv("csv/games.csv"), frame)
    pd.testing.assert_frame_equal(pd.read_parquet("parquet/games.parquet"), frame)


def test_a_players_games_do_not_depend_on_the_rest_of_the_run(simulate):
    simulate("mine.yaml", "pack.jsonl", "--out", "all")
    simulate("pack.jsonl", "--level", 3, "--players", "casual", "--games", 6, "--out", "one")
    lines = [set(Path(name, "games.csv").read_bytes().splitlines()) for name in ("one", "all")]
    assert len(lines[0]) == 7 and lines[0] < lines[1]
    assert pd.read_csv("all/games.csv").groupby(["level", "game"]).seed.nunique().max() == 1


def test_fixed_spawns_use_each_levels_own_seed(simulate):
    simulate("pack.jsonl", "--set", "spawns=fixed", "--out", "run")
    own = {level["name"]: level["seed"] for level in read_cases("medium")}
    games = pd.read_csv("run/games.csv")
    assert (games.seed == games.level.map(own)).all()
    assert set(pd.read_csv("run/levels.csv").spawns) == {summary("run")["results"][0]["spawns"]}
    assert summary("run")["results"][0]["spawns"] == "fixed"


@pytest.mark.parametrize("kept", ["few", "all"])
def test_replays_are_the_games_of_the_rows(simulate, kept):
    simulate("mine.yaml", "--replays", kept, "--out", "run")
    games = pd.read_csv("run/games.csv").set_index(["level", "player", "game"])
    found = load_replays("run/replays.jsonl")
    assert len(found) == 80 if kept == "all" else 8 <= len(found) <= 16
    for replay in found:
        row, game = games.loc[replay.level.name, replay.player, replay.game], play_replay(replay)
        assert (replay.seed, game.status, game.score) == (row.seed, row.status, row.score)


def test_the_map_of_unfilled_squares_matches_the_replays(simulate):
    simulate("pack.jsonl", "--replays", "all", "--players", "random", "--out", "run")
    (source,) = load_run(Path("run")).sources
    expected = np.zeros((8, 8), int)
    for game in map(play_replay, load_replays("run/replays.jsonl")[10:20]):
        for row, column, kind in (square for left in game.targets for square in left.squares()):
            expected[row, column] += game.board[row][column] not in (kind, "E")
    assert expected.any() and (source.unfilled_map(1, "random") == expected).all()


def test_a_large_run_keeps_the_hardest_and_easiest_boards(simulate, monkeypatch):
    monkeypatch.setattr(source_run, "MOST_BOARDS", 9)
    simulate("mine.yaml", "--count", 60, "--games", 4, "--out", "run")
    (source,) = load_run(Path("run")).sources
    order = source.hardest_first()
    assert len(source.boards) == 9 and len(source.kept) == source_run.LEAST_REPLAYED_LEVELS
    assert {order[0], order[-1]} <= source.kept.keys() <= source.boards.keys()
    rates = pd.read_csv("run/levels.csv").groupby("level").win_rate.mean()
    assert rates[summary("run")["findings"][0]["hardest"][0]] == rates.min() < rates.max()


def write_pack(name, levels):
    Path(name).write_text("\n".join(map(json.dumps, levels)), encoding="utf-8")


@pytest.mark.parametrize("spawns", ["fresh", "fixed"])
def test_levels_that_share_a_seed_have_their_own_luck(simulate, spawns):
    drawn = {key: value for key, value in read_cases("medium")[0].items() if key != "seed"}
    write_pack("drawn.jsonl", [{**drawn, "name": name, "spawns": spawns} for name in "abc"])
    simulate("drawn.jsonl", "--players", "casual", "--out", "run")
    games = pd.read_csv("run/games.csv").set_index(["level", "game"])
    assert len({tuple(games.loc[name].moves) for name in "abc"}) == 3
    assert games.seed.nunique() == (30 if spawns == "fresh" else 1)
    for replay in load_replays("run/replays.jsonl"):
        assert play_replay(replay).score == games.loc[replay.level.name, replay.game].score

    simulate("drawn.jsonl", "--players", "casual", "--level", "c", "--out", "picked")
    assert pd.read_csv("picked/games.csv").moves.tolist() == games.loc["c"].moves.tolist()
    write_pack("alone.jsonl", [{**drawn, "name": "z", "spawns": spawns}])
    assert simulate_games("alone.jsonl", "casual", games=10).moves.equals(games.loc["a"].moves)


def test_ranks_and_causes_are_counted_level_by_level(simulate, kaligen, monkeypatch):
    monkeypatch.setattr(batches, "MOST_GAMES", 7)
    first, second, third = read_cases("light")[:3]
    ranked = [{**first, "ranks": [-2000, 0, 500]}, second, {**third, "ranks": [-1000]}]
    write_pack("ranked.jsonl", [{**level, "format": "kali-level/2"} for level in ranked])
    printed = simulate("ranked.jsonl", "--players", "novice,greedy", "--out", "run").stdout
    games = pd.read_csv("run/games.csv").set_index(["level", "player"]).sort_index()
    levels = pd.read_csv("run/levels.csv").set_index(["level", "player"])
    for level in ranked:
        for player in ("novice", "greedy"):
            rows, row = games.loc[level["name"], player], levels.loc[level["name"], player]
            won = rows.status == "won"
            wanted = [(won & (rows.score >= it)).mean() for it in level.get("ranks", ())]
            assert row.filter(regex="rank_._rate").dropna().tolist() == pytest.approx(wanted)
            assert row.filter(like="lost_").sum() == (~won).sum()
    greedy = summary("run")["results"][1]
    assert greedy["rank_rates"][2] == levels.loc[first["name"], "greedy"].rank_3_rate > 0
    assert "Ranks earned" in printed and kaligen("report", "run", "--no-plots").stdout == printed

    ranked[0]["ranks"] = [1, 2, 3]
    write_pack("ranked.jsonl", [{**level, "format": "kali-level/2"} for level in ranked])
    flags = "--players", "novice,greedy", "--out", "run", "--resume"
    assert "ranks" in simulate("ranked.jsonl", *flags, status=2).stderr


def test_a_game_too_long_to_watch_is_not_kept(simulate, monkeypatch):
    monkeypatch.setattr(replays, "LONGEST_REPLAY", 25)
    simulate("pack.jsonl", "--players", "greedy", "--out", "run")
    games = pd.read_csv("run/games.csv")
    assert games[games.status != "won"].moves.min() > 25
    assert 0 < max(len(each.moves) for each in load_replays("run/replays.jsonl")) <= 25
    simulate("pack.jsonl", "--players", "random", "--set", "spawn.rate=0", "--out", "none")
    assert not Path("none/replays.jsonl").exists()


def test_names_stay_text(simulate, contents):
    names = ["=1+1", 'a,"b"', "木工", "../../x", "<script>", "nan"]
    levels = [
        {**level, "name": name} for level, name in zip(read_cases("light"), names, strict=False)
    ]
    Path("odd.jsonl").write_text("\n".join(map(json.dumps, levels)), encoding="utf-8")
    before = contents(".")
    simulate("odd.jsonl", "--games", 1, "--players", "random", "--out", "run")
    for table in ("games", "levels"):
        with Path(f"run/{table}.csv").open(encoding="utf-8", newline="") as file:
            assert [row["level"] for row in csv.DictReader(file)] == ["'=1+1", *names[1:]]
    assert all(name.startswith("run/") for name in contents(".").keys() - before.keys())


def test_each_run_gets_a_new_folder_and_says_what_changed(simulate):
    assert "0001" in simulate("mine.yaml").stdout
    assert Path(json.loads(simulate("pack.jsonl", "--json").stdout)["folder"]).name == "0002"
    printed = simulate("mine.yaml", "--set", "spawn.rate=4.75").stdout
    assert sorted(path.name for path in Path("reports").iterdir()) == ["0001", "0002", "0003"]
    assert all(word in printed for word in ("0001", "spawn.rate", "4.75"))


@pytest.mark.parametrize("name", ["pack.jsonl", "mine.yaml"])
def test_another_file_of_the_same_name_is_another_source(simulate, name):
    for folder in ("A", "B"):
        Path(folder).mkdir()
        Path(folder, name).write_bytes(Path(name).read_bytes())
    simulate(f"A/{name}")
    assert "since the last run" not in simulate(f"B/{name}", "--set", "max_moves=7").stdout
    printed = simulate(Path("A", name).resolve(), "--set", "max_moves=9").stdout
    assert "since the last run" in printed and "0001" in printed and "0002" not in printed


def test_two_projects_may_keep_their_runs_side_by_side(simulate, monkeypatch):
    top = Path.cwd()
    for moves, folder in enumerate("ABA", 7):
        (top / folder).mkdir(exist_ok=True)
        monkeypatch.chdir(top / folder)
        Path("pack.jsonl").write_bytes((top / "pack.jsonl").read_bytes())
        printed = simulate("pack.jsonl", f"--set=max_moves={moves}", f"--out=../{moves}").stdout
        assert ("since the last run" in printed) == (moves == 9)


def test_a_look_at_one_level_does_not_hide_a_change_to_its_profile(simulate):
    simulate("mine.yaml")
    assert "since the last run" not in simulate("mine.yaml", "--level", 2).stdout
    printed = simulate("mine.yaml", "--set", "spawn.rate=4.75").stdout
    assert "0001" in printed and "spawn.rate: 2 -> 4.75" in printed


def test_a_run_of_stored_levels_records_what_was_set_and_picked(simulate):
    simulate("pack.jsonl")
    flags = "--set", "spawn.rate=4.75", "--set", "spawn.weights={C: 1, H: 2}", "--level", 2
    assert "-> 4.75" in simulate("pack.jsonl", *flags, "--out", "run").stdout
    recorded = summary("run")["sources"]["pack"]
    assert recorded["overrides"]["spawn.rate"] == 4.75 and recorded["picks"] == ["2"]


def test_quick_samples_without_plots_solving_or_heavy_libraries(simulate):
    code = (
        "import sys; from kaligen.cli import cli\n"
        "cli(['simulate', 'mine.yaml', '--quick', '--out', 'run'], standalone_mode=False)\n"
        "assert not {'pandas', 'matplotlib', 'scipy.stats', 'pyarrow'} & sys.modules.keys()"
    )
    run_python("-c", code)
    assert summary("run")["results"][0]["games"] <= 1000
    assert not summary("run")["options"]["solve"] and not Path("run/report.html").exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--games", 0], "games"),
        (["--games", 10**10], "1,000,000,000"),
        (["--count", 0], "count"),
        (["--players", "gredy"], "greedy"),
        (["--players", "random,random"], "random"),
        (["--set", "spawn.rat=1"], "spawn.rate"),
        (["--out", "mine.yaml"], "is a file"),
        (["--players", "failing:choose"], "mine-0001"),
        (["--players", "failing:choose", "--out", "deep/run"], "ZeroDivisionError"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(simulate, flags, cause):
    Path("failing.py").write_text("def choose(game, rng): 1 / 0", encoding="utf-8")
    assert cause in simulate("mine.yaml", *flags, status=2).stderr
    left = {path.name for path in Path().iterdir()} - {"__pycache__"}
    assert left == {"mine.yaml", "pack.jsonl", "failing.py"}


@pytest.mark.parametrize(
    ("ranks", "is_idle"), [([1, 2, 3], True), ([1, 10**6], True), ([1, 16_000], False)]
)
def test_own_ranks_that_do_not_suit_the_scores_are_named(kaligen, ranks, is_idle):
    kaligen("pack", "easy", "--level", 1, "--out", "one.json")
    level = json.loads(Path("one.json").read_bytes())
    Path("one.json").write_text(json.dumps(level | {"ranks": ranks}), encoding="utf-8")
    flags = ("--players", "casual", "--games", 200, "--no-solve", "--no-plots")
    said = " ".join(kaligen("simulate", "one.json", *flags).stdout.split())
    assert ("every win earned the same rank" in said) == is_idle
