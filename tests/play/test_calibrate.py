import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from kaligen.balance.calibrate.matching import PlayRecord, match_skill
from kaligen.balance.calibrate.method import fit_ladder, warnings_of
from kaligen.balance.calibrate.people import Evidence
from kaligen.cli import cli
from kaligen.engine.records import encode_levels
from kaligen.formats.level_reading import load_levels
from kaligen.formats.replay import Replay, make_replay, replay_to_data
from kaligen.measure.ladder import Ladder
from kaligen.measure.tally import Tally
from kaligen.play.session import Session, open_replay_folder
from kaligen.play.starts import level_start
from kaligen.players import load_player
from kaligen.players.games import STATUSES, play_games, record_game
from kaligen.store.levels import write_levels
from tests.play.boards import AWKWARD_NAME, WINNING_MOVES, quick_win
from tests.support import CASES

SKILLS = np.linspace(0, 1, 11)
OFFSETS = np.linspace(-1.5, 1.5, 20)


def made_up_rates(skill):
    return 1 / (1 + np.exp(OFFSETS - 4 * (np.asarray(skill)[..., None] - 0.5)))


def made_up_ladder(random, games=200):
    rates = random.binomial(games, made_up_rates(SKILLS)) / games
    lengths = np.broadcast_to(np.log(40 - 20 * SKILLS[:, None]), rates.shape)
    return Ladder(SKILLS, games, rates, lengths, np.full(rates.shape, 0.3**2))


def made_up_people(random, rates, games, moves):
    counts = np.full(len(OFFSETS), float(games))
    wins = random.binomial(games, rates, len(OFFSETS)).astype(float)
    lengths = random.normal(np.log(moves), 0.3, (len(OFFSETS), games))
    return PlayRecord(counts, wins, counts, lengths.sum(1), (lengths**2).sum(1))


@pytest.mark.parametrize("games", [3, 2000])
def test_the_interval_covers_a_known_skill(games):
    random, covered = np.random.RandomState(1), 0
    for skill in random.uniform(0, 1, 200):
        people = made_up_people(random, made_up_rates(skill), games, 40 - 20 * skill)
        found = match_skill(people, made_up_ladder(random)).skill
        covered += found.low <= skill <= found.high
        assert found.high - found.low < (0.4 if games == 3 else 0.15)
    assert 184 <= covered <= 199


@pytest.mark.parametrize(
    ("rates", "moves", "misfits"),
    [
        (made_up_rates(0.5), 30, []),
        (made_up_rates(0.5), 35, []),
        (made_up_rates(0.5), 60, ["moves"]),
        (made_up_rates(0.5)[::-1], 30, ["levels"]),
        (0.99, 20, ["win_rate"]),
        (0.01, 40, ["win_rate"]),
    ],
    ids=["same", "a little slower", "much slower", "other levels hard", "too good", "too weak"],
)
def test_only_a_large_and_certain_misfit_is_refused(rates, moves, misfits):
    random = np.random.RandomState(2)
    match = match_skill(made_up_people(random, rates, 300, moves), made_up_ladder(random))
    assert [misfit.figure for misfit in match.misfits] == misfits
    assert (match.skill is None) == bool(misfits)


def test_levels_that_every_skill_wins_tell_nothing():
    ladder = Ladder(SKILLS, 100, *np.ones((3, 11, 1)))
    skill = match_skill(
        PlayRecord(np.array([50.0]), np.array([50.0]), *np.zeros((3, 1))), ladder
    ).skill
    assert (skill.low, skill.high) == (0, 1)


@pytest.fixture(scope="module")
def levels():
    return load_levels(CASES / "medium.jsonl")[:20]


def write_replays(path, replays):
    lines = (json.dumps(replay_to_data(replay)) + "\n" for replay in replays)
    Path(path).write_text("".join(lines), encoding="utf-8")
    return path


def bot_replays(levels, name, games):
    player = load_player(name)
    for level, record in zip(levels, encode_levels(levels), strict=True):
        for game in range(games):
            seed, moves = record_game(record, player, 12345, game)
            yield Replay(level, seed, tuple(moves), player=name, game=game)


def calibrated(kaligen, *arguments, status=0):
    return json.loads(kaligen("calibrate", *arguments, "--jobs", 1, "--json", status=status).stdout)


def test_a_bots_skill_is_recovered_from_its_replays(kaligen, levels):
    file = write_replays("games.jsonl", bot_replays(levels, "skill=0.65", 15))
    found = calibrated(kaligen, file, "--games", 25, "--out", "report")
    width = found["skill_high"] - found["skill_low"]
    assert found["games"] == 300 and abs(found["skill"] - 0.65) < width < 0.3
    assert f"skill={found['skill']:.2f}" in Path("report/report.html").read_text(encoding="utf-8")


def test_no_skill_fits_the_farmer(kaligen, levels):
    file = write_replays("games.jsonl", bot_replays(levels, "farmer", 3))
    said = kaligen("calibrate", file, "--games", 10, "--jobs", 1, status=1).stdout
    assert "No skill fits" in said and "skill=" not in said


def test_a_table_as_a_spreadsheet_saves_it_gives_the_skill(kaligen, levels):
    write_levels(levels, Path("pack.jsonl"), False)
    rows = play_games(encode_levels(levels), load_player("skill=0.65"), 12345, 0, 50)
    wins = (rows["status"] == STATUSES.index("won")).sum(axis=1)
    lines = [f"{level.name};eu;{won};50" for level, won in zip(levels, wins, strict=True)]
    lines[0:1] = [f"1;eu;{wins[0]};{wins[0]}", "", f"{levels[0].name};us;0;{50 - wins[0]}"]
    Path("live.csv").write_text(
        "\r\n".join(["Week 3", "Level;Region;Wins;Attempts", *lines]), "utf-16"
    )
    found = calibrated(kaligen, "live.csv", "--levels", "pack.jsonl", "--games", 25)
    assert (found["levels"], found["games"], found["wins"]) == (20, 1000, wins.sum())
    assert abs(found["skill"] - 0.65) < found["skill_high"] - found["skill_low"] < 0.25


def test_saved_games_are_counted_fairly_for_each_player(kaligen):
    won = make_replay(quick_win(name=AWKWARD_NAME), 7, WINNING_MOVES, player="[red]one", game=1)
    given_up = make_replay(won.level, 8, WINNING_MOVES[:1], player="two")
    helped = [replace(won, used_undo=True), replace(won, used_hint=True), replace(won, from_move=0)]
    helped.append(replace(won, player="solver", game=None))
    for name, replays in {"one": [won, won, *helped], "two": [given_up]}.items():
        Path("replays", name).mkdir(parents=True)
        write_replays(f"replays/{name}/games.jsonl", replays)
    found = calibrated(kaligen, "replays", "--games", 10)
    assert [found[key] for key in ("games", "wins", "assisted", "unfinished")] == [2, 1, 4, 1]
    assert [(each["player"], each["wins"]) for each in found["players"]] == [
        ("[red]one", 1),
        ("two", 0),
    ]
    refusal = kaligen("calibrate", write_replays("helped.jsonl", helped), status=2)
    assert "none can be counted" in refusal.stderr


def test_a_sitting_of_play_counts_each_game_once(kaligen):
    session = Session([level_start(quick_win(), 7)], open_replay_folder(Path("replays"), "one"))
    session.play(WINNING_MOVES[0])
    shutil.copytree("replays", "backup")
    for move in WINNING_MOVES[1:]:
        session.play(move)
    session.undo()
    session.play(WINNING_MOVES[-1])
    found = calibrated(kaligen, "replays", "backup", "--games", 4)
    assert [found[key] for key in ("games", "wins", "assisted", "unfinished")] == [1, 1, 1, 0]


def test_the_costly_skills_are_played_only_where_they_are_needed(kaligen, write):
    def fitted(wins):
        table = write("live.csv", f"level,attempts,wins\n1,5000,{wins}\n2,5000,{wins}\n")
        arguments = ["calibrate", table, "--levels", CASES / "heavy.jsonl", "--games", 60, "--json"]
        return json.loads(CliRunner().invoke(cli, list(map(str, arguments))).stdout)

    weak = fitted(300)
    assert weak["ladder"][-1]["skill"] == 1 and weak["leans"] == "low"
    strong = fitted(round(5000 * (weak["ladder"][-1]["win_rate"] + 0.1)))
    assert strong["ladder"][-1]["skill"] > 1 and strong["ladder"][:11] == weak["ladder"]


@pytest.mark.parametrize(("stalling", "kinds"), [(5, ["no progress"]), (0, [])])
def test_only_the_bots_near_the_answer_draw_warnings(stalling, kinds):
    tallies = [Tally.of_wins([1000], [round(1000 * skill)]) for skill in SKILLS]
    tallies[stalling].levels["stalled"] = tallies[stalling].levels["timeout"] = 400
    ladder = Ladder(SKILLS, 1000, SKILLS[:, None], *np.ones((2, 11, 1)), tallies)
    evidence = Evidence([quick_win()], np.empty(0), PlayRecord.of_wins([100], [52]))
    assert [each.kind for each in warnings_of(fit_ladder(evidence, ladder))] == kinds


def test_a_selection_from_a_run_draws_a_warning(kaligen):
    best = make_replay(quick_win(), 7, WINNING_MOVES, source="pack", player="greedy", game=40)
    said = kaligen("calibrate", write_replays("kept.jsonl", [best]), "--games", 10).stdout
    assert "--replays all" in said and "only 10 games per level" in said


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("medium-001,5,6", 'line 2: wins: found 6 in all for level "medium-001"; allowed: at most'),
        ("meduim-001,5,1", "Did you mean medium-001?"),
        ("101,5,1", "its number from 1 to 100"),
        ("medium-001,0,0", "no level has any attempts"),
    ],
)
def test_a_faulty_table_is_refused(kaligen, row, message):
    Path("live.csv").write_text(f"level,attempts,wins\n{row}\n", encoding="utf-8")
    levels = CASES / "medium.jsonl"
    assert message in kaligen("calibrate", "live.csv", "--levels", levels, status=2).stderr


def test_a_table_needs_levels_and_takes_no_replays(kaligen):
    assert "needs --levels" in kaligen("calibrate", "live.csv", status=2).stderr
    refusal = kaligen("calibrate", CASES / "rules.jsonl", "live.csv", "--levels", "easy", status=2)
    assert "either replays or tables" in refusal.stderr
