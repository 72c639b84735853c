import json
from pathlib import Path

import pytest

from kaligen.engine.game import Game
from kaligen.formats.level_reading import load_levels
from kaligen.formats.replay import make_replay, play_replay, replay_from_data, replay_to_data
from kaligen.solve.file import load_solutions
from tests.support import CASES, ROOT, read_cases

LIGHT, PUZZLES = CASES / "light.jsonl", CASES / "puzzles.jsonl"
SAMPLE = ROOT / "tests" / "samples" / "solution" / "solutions.jsonl"


def lines(folder="out"):
    text = Path(folder, "solutions.jsonl").read_text(encoding="utf-8")
    return [json.loads(line) for line in text.splitlines()]


def write(name, data):
    Path(name).write_text(json.dumps(data), encoding="utf-8")


@pytest.fixture
def lost_game(kaligen):
    """On a stream that is not the level's, always the first legal action."""
    level = load_levels(LIGHT)[0]
    game = Game(level, 5)
    while game.status == "playing":
        game.play(game.legal_actions()[0])
    assert game.status == "stuck"
    write("lost.json", replay_to_data(make_replay(level, 5, game.history)))
    return game


def test_a_line_for_each_level(kaligen):
    printed = kaligen("solve", PUZZLES, "--out", "out").stdout
    for line, answer in zip(lines(), read_cases("puzzle-answers"), strict=True):
        assert {key: line.get(key) for key in answer} == answer
        assert line["reason"]
        if answer["par"]:
            result = play_replay(replay_from_data(line["replay"])).result()
            assert (result["status"], result["moves"], line["optimal"]) == (
                "won",
                line["par"],
                True,
            )
    assert "puzzle-007: impossible: an exhausted search" in printed
    kaligen("validate", "out")


def test_the_wins_can_be_replayed(kaligen):
    kaligen("solve", PUZZLES, "--level", 1, "--level", 2, "--out", "out")
    (result,) = kaligen("replay", "out/solutions.jsonl", "--json").stdout.splitlines()
    assert json.loads(result)["status"] == "won"


def test_a_level_keeps_its_number_in_the_solutions(kaligen):
    printed = kaligen("solve", PUZZLES, "--level", 1, "--level", 2, "--out", "out").stdout
    assert printed.rstrip().endswith("--level 2")
    for source in ("out", "out/solutions.jsonl"):
        assert kaligen("replay", source, "--level", 2).stdout.startswith("puzzle-001")
    for pick in (1, "puzzle-000"):
        refusal = kaligen("replay", "out", "--level", pick, status=2).stderr
        assert "puzzle-000 was not solved" in refusal


def test_json_and_the_default_folder(kaligen):
    result = json.loads(kaligen("solve", "easy", LIGHT, "--level", 2, "--json").stdout)
    assert result["solutions"] == lines(Path(result["file"]).parent)
    assert [(each["source"], each["solved"]) for each in result["results"]] == [
        ("easy", 1),
        ("light", 1),
    ]


def test_game_seed_and_settings(kaligen):
    kaligen("solve", LIGHT, "--level", 1, "--game-seed", 0, "--set", "spawn.rate=1", "--out", "out")
    (line,) = lines()
    assert (line["seed"], line["replay"]["seed"]) == (0, 0)
    assert line["replay"]["level"]["rules"]["spawn"]["rate"] == 1


def test_unknown_is_not_called_impossible(kaligen):
    printed = kaligen("solve", LIGHT, "--budget", 3, "--out", "out").stdout
    assert {line["verdict"] for line in lines()} == {"unknown"}
    assert "and 88 more" in printed and "--budget" in printed


def test_earlier_output_is_kept(kaligen):
    arguments = ("solve", "easy", "--count", 3, "--out", "out")
    kaligen(*arguments, "--jobs", 1)
    before = lines()
    kaligen(*arguments, "--jobs", 2)
    for other in (("--seed", 1), ("--count", 2), ("--count", 4)):
        assert "--force" in kaligen(*arguments, *other, status=2).stderr
    assert lines() == before
    assert [path.name for path in Path("out").glob("[!.]*")] == ["solutions.jsonl"]
    kaligen(*arguments, "--seed", 1, "--force")
    assert lines() != before


def test_from_a_move_that_could_still_win(kaligen, lost_game):
    printed = kaligen("solve", "lost.json", "--from-move", 4, "--out", "out").stdout
    (line,) = lines()
    moves = line["replay"]["moves"]
    assert (line["verdict"], line["seed"], line["from_move"]) == ("solved", 5, 4)
    assert tuple(moves[:4]) == lost_game.history[:4]
    assert play_replay(replay_from_data(line["replay"])).status == "won"
    assert f"from there: {' '.join(moves[4:])}" in printed


@pytest.mark.parametrize(
    ("played", "words"), [(1, "none from there is shorter"), (4, "already won, in 4 moves")]
)
def test_after_a_wasted_move_the_claim_is_not_about_the_level(kaligen, played, words):
    level = {
        "board": ["C.C.", "....", "C...", ".C.."],
        "targets": [{"at": "a1", "pattern": ["CC", "CC"]}],
        "rules": {"spawn": {"rate": 0}},
    }
    write("won.json", {"level": level, "moves": ["c1-d1", "d1-b1", "a3-a2", "b4-b2"]})
    kaligen("solve", "won.json", "--from-move", played, "--out", "out")
    (line,) = lines()
    assert line["par"] == 4 and words in line["reason"]


@pytest.mark.parametrize(("before_end", "words"), [(0, "stuck"), (1, "exhausted search")])
def test_from_a_move_too_late(kaligen, lost_game, before_end, words):
    kaligen(
        "solve", "lost.json", "--from-move", len(lost_game.history) - before_end, "--out", "out"
    )
    (line,) = lines()
    assert line["verdict"] == "impossible" and words in line["reason"]


def test_an_illegal_action_matters_only_before_the_search_starts(kaligen):
    write("odd.json", {"level": read_cases("light")[0], "moves": ["a1-b1", "special"]})
    assert "action 2" in kaligen("solve", "odd.json", "--from-move", 1, "--out", "out").stderr
    assert "action 2" in kaligen("solve", "odd.json", "--from-move", 2, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("lost.json", "--from-move", 999), "there is no move 999"),
        (("lost.json", "--game-seed", 1), "cannot change a recorded game"),
        (("lost.json", "easy"), "not both"),
        (("easy", "--from-move", 1), "needs a replay"),
        (("lots.json", "--from-move", 1), "no such file"),
        (("easy", "--budget", 0), "--budget"),
        (("easy", "--out", "lost.json"), "is a file"),
    ],
)
def test_bad_input_writes_nothing(kaligen, lost_game, arguments, words):
    assert words in kaligen("solve", *arguments, status=2).stderr
    assert [path.name for path in Path().iterdir()] == ["lost.json"]


def test_a_name_stays_text(kaligen):
    write("level.json", {**read_cases("light")[0], "name": "[red]木工"})
    assert "[red]木工: solved" in kaligen("solve", "level.json").stdout


def test_the_frozen_sample():
    found = [(each.verdict, each.par, each.optimal) for each in load_solutions(SAMPLE)]
    assert found == [("impossible", None, False), ("solved", 2, True)]


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"par": 1}, 1, "should win at move 1"),
        ({"replay": None}, 2, "a replay belongs with solved"),
        ({"format": "kali-solution/2"}, 2, "newer format"),
    ],
)
def test_validate_checks_a_solution(kaligen, change, status, words):
    write("edited.jsonl", lines(SAMPLE.parent)[1] | change)
    assert words in kaligen("validate", "edited.jsonl", status=status).stdout
