import json
from pathlib import Path

import pytest

from kaligen.drawing.browser import replay_frames
from kaligen.formats.replay import (
    TurningPoint,
    load_replays,
    make_replay,
    replay_from_data,
    replay_to_data,
)
from tests.formats.examples import SAMPLES
from tests.play.boards import WINNING_MOVES, rescored
from tests.support import CASES, read_cases


def write(path, *replays):
    Path(path).write_text("".join(json.dumps(r) + "\n" for r in replays), encoding="utf-8")
    return path


def results(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_json_is_each_result_on_a_line(kaligen):
    done = kaligen("replay", CASES / "rules.jsonl", CASES / "edges.jsonl", "--json")
    assert results(done) == [case["result"] for case in read_cases("rules") + read_cases("edges")]
    assert done.stderr == ""


def test_a_wrong_stored_result_exits_1_and_prints_the_engines(kaligen):
    right = read_cases("rules")[0]
    wrong = right | {"result": right["result"] | {"score": 1}}
    done = kaligen("replay", write("r.jsonl", right, wrong), "--json", status=1)
    assert results(done) == [right["result"]] * 2
    assert "r.jsonl, line 2: result.score: the stored result has 1" in done.stderr
    assert "the engine gives 1960" in done.stderr


@pytest.mark.parametrize(
    "case", read_cases("illegal") + read_cases("illegal-edges"), ids=lambda c: c["level"]["name"]
)
def test_an_illegal_action_exits_2_and_leaves_no_output(kaligen, case):
    file = write("r.jsonl", read_cases("rules")[0], case)
    done = kaligen("replay", file, "--json", "--out", "game.html", status=2)
    assert "line 2" in done.stderr and case["moves"][-1] in done.stderr
    assert done.stdout == "" and not Path("game.html").exists()


def test_the_terminal_shows_each_action(kaligen):
    lines = kaligen("replay", CASES / "rules.jsonl", "--level", 1).stdout.splitlines()
    assert ["2", "b1-e5", "4", "2", "1,960"] in [line.split() for line in lines]
    assert "won: score 1,960, 2 moves, 0 targets left" in lines


def test_replays_are_picked_by_number_or_by_level_name(kaligen):
    cases = read_cases("rules")
    picks = ["--level", 3, "--level", cases[0]["level"]["name"]]
    done = kaligen("replay", CASES / "rules.jsonl", *picks, "--json")
    assert results(done) == [cases[2]["result"], cases[0]["result"]]
    done = kaligen("replay", CASES / "rules.jsonl", "--level", "2:3,1", "--json")
    assert results(done) == [cases[index]["result"] for index in (1, 2, 0)]
    refusal = kaligen("replay", CASES / "rules.jsonl", "--level", 0, status=2)
    assert f"from 1 to {len(cases)}" in refusal.stderr


def test_a_page_needs_an_html_name_and_force_to_replace(kaligen):
    file = CASES / "rules.jsonl"
    assert "must end in .html" in kaligen("replay", file, "--out", "a.png", status=2).stderr
    kaligen("replay", file, "--out", "a.html")
    assert "--force" in kaligen("replay", file, "--level", 1, "--out", "a.html", status=2).stderr


TURNING = {"action": 2, "before": 0.8, "after": 0.25, "better": "b1-c1", "adviser": "planner"}


def test_a_turning_point_is_stored_and_marked(kaligen):
    replay = make_replay(rescored(), 7, WINNING_MOVES, turning_point=TurningPoint(**TURNING))
    assert replay_from_data(replay_to_data(replay)) == replay
    sample = SAMPLES / "replay" / "turning.json"
    assert load_replays(sample)[0].turning_point == replay.turning_point
    shown = kaligen("replay", sample).stdout
    assert "4,020  <- turning point" in shown
    assert "action 2, b1-e5, took the chance of winning from 80% to 25%. planner would" in shown
    assert "include 2,000 for the win and 800 for spare moves" in shown


@pytest.mark.parametrize(
    ("change", "words", "is_drawn"),
    [
        (
            {"expected": 0.3},
            "25%. On average it leaves 30%. planner would have played b1-c1.",
            True,
        ),
        ({"expected": 0.7, "no_better": True}, "bad luck: on average it leaves 70%", False),
        ({"better_chance": 0.2, "no_better": True}, "20%, which is not shown to be better", False),
        ({"better": "b1-e5"}, "planner would have played the same.", False),
    ],
)
def test_a_move_is_offered_as_better_only_if_it_is(change, words, is_drawn):
    point = TurningPoint(**TURNING | change)
    replay = make_replay(rescored(), 7, WINNING_MOVES, turning_point=point)
    turning = replay_frames(replay_from_data(replay_to_data(replay)))["turning"]
    assert words in turning["text"]
    assert bool(turning["better"]) == is_drawn


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"action": 3}, "turning_point.action: there is no action 3"),
        ({"action": 0}, "turning_point.action"),
        ({"better": "up"}, "turning_point.better"),
        ({"better": "special"}, "turning_point.better: special is illegal"),
        ({"expected": -1}, "turning_point.expected"),
        ({"no_better": "perhaps"}, "turning_point.no_better"),
        ({"after": 7}, "turning_point.after"),
    ],
)
def test_a_turning_point_that_cannot_be_is_refused(kaligen, change, message):
    file = write("r.jsonl", read_cases("rules")[0] | {"turning_point": TURNING | change})
    assert message in kaligen("replay", file, "--out", "a.html", status=2).stderr
