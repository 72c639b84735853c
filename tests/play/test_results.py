"""What a playtest stores: its games, and the words of its lessons."""

import json
from dataclasses import replace

import pytest

from kaligen import Game, InputError, load_levels, write_levels
from kaligen.balance.calibrate.people import from_replays
from kaligen.drawing.lessons import with_lesson
from kaligen.engine.level import MECHANICS
from kaligen.formats.level_data import content_hash
from kaligen.formats.replay import load_replays, replay_from_data, replay_to_data
from kaligen.play.session import Session, open_replay_folder
from kaligen.play.starts import level_start
from kaligen.ship.levels import shipped
from tests.formats.examples import SAMPLES
from tests.play.boards import AWKWARD_NAME, quick_win
from tests.support import ROOT

RESULTS = SAMPLES / "replay" / "playtest.jsonl"
RATED = json.loads(RESULTS.read_text("utf-8").splitlines()[1])


def test_a_game_is_written_as_it_was_read():
    assert replay_to_data(replay_from_data(RATED)) == RATED


def test_copies_count_once_and_two_testers_of_one_name_twice():
    found = from_replays(load_replays(RESULTS) * 2)
    assert (found.everyone.games.sum(), found.unfinished, found.repeated) == (2, 1, 4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"times": [1]}, "allowed: 2, a time for each action"),
        ({"times": [3, 2]}, "found 2 after 3"),
        ({"times": [-1, 2]}, "cannot be negative"),
        ({"rating": "hard"}, "too easy, right, too hard"),
    ],
)
def test_a_faulty_game_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        replay_from_data(RATED | change)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.yaml", "a.tmj", "a.tmx"])
def test_a_title_and_an_idea_survive_every_form_and_change_no_hash(tmp_path, name):
    level = quick_win(title=AWKWARD_NAME, idea="no: 010")
    write_levels([shipped(level)], tmp_path / name)
    assert load_levels(tmp_path / name) == [level]
    assert content_hash(level) == content_hash(quick_win())


def test_hints_lead_to_a_win_in_every_lesson(tmp_path):
    for level in load_levels(ROOT / "levels" / "campaign" / "levels.jsonl")[:6]:
        session = Session([level_start(level)], open_replay_folder(tmp_path, "Ann"))
        while session.game.status == "playing":
            session.ask_for_hint()
            session.play(session.attempt.hint)
        assert session.game.status == "won", level.name


def test_every_mechanic_has_a_lesson_and_the_designers_words_win():
    lessons = [with_lesson(quick_win(needs=("group", each))) for each in MECHANICS]
    assert len({Game(each).level.idea for each in lessons}) == len(MECHANICS)
    own = shipped(quick_win(needs=("knot",), theme="tailoring", title="Mine"))
    assert own.title == "Mine" and "A tangle never moves" in own.idea
    with pytest.raises(InputError, match="title"):
        Game(replace(own, title="x" * 61))
