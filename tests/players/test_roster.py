import shutil

import pytest

from kaligen import InputError, PlayerError, load_levels, simulate_games
from kaligen.formats.configs import configs_folder
from kaligen.formats.player import WeightsModel
from kaligen.players import load_player, load_players
from kaligen.players.fitting import fit_weights
from kaligen.players.policies import Weights
from kaligen.players.roster import is_builtin_player
from tests.support import CASES, ROOT


def test_names_are_read_as_people_type_them():
    players = load_players(" Greedy, skill = 60%,skill=0.25,")
    assert [(p.name, p.skill) for p in players] == [
        ("greedy", 1),
        ("skill=0.6", 0.6),
        ("skill=0.25", 0.25),
    ]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("gredy", "Did you mean greedy"),
        ("skill=2.5", "from 0 to 2"),
        ("skill=nan", "from 0 to 2"),
        ("skill=0,6", "write skill=0.6"),
        ("casual,CASUAL", "twice"),
        (" , ", "no player"),
        ("absent.yaml", "absent.yaml"),
        ("no_such_module:play", "no_such_module was not found"),
        ("tests.players.mine:anythin", "Did you mean anything"),
        ("mine.py:choose", "mine:choose"),
    ],
)
def test_a_bad_name_is_refused(text, complaint):
    with pytest.raises(InputError, match=complaint):
        load_players(text)


def test_only_built_in_names_are_safe_to_load_from_data():
    assert all(map(is_builtin_player, ("expert", "skill=0", "skill=1.25", "skill=1e-05")))
    assert not any(map(is_builtin_player, ("skill=3", "skill=a.yaml", "skill=1:x", "os:system")))


def test_a_file_fills_its_gaps_from_its_base(tmp_path):
    (tmp_path / "mine.yaml").write_text("skill: 50%\nweights: {Walled In: -7}", encoding="utf-8")
    player = load_player("mine.yaml", tmp_path)
    assert (player.name, player.skill) == ("mine", 0.5)
    assert player.weights == load_player("greedy").weights._replace(walled_in=-7)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("weights:\n  tripple: 5", "line 2.*Did you mean triple"),
        ("base: planner\nskill: 0.5", "line 2.*skill"),
        ("weights: {win: 1e9}", "1000000"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, complaint):
    (tmp_path / "mine.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=complaint):
        load_player("mine.yaml", tmp_path)


def test_an_edited_copy_of_a_persona_does_not_pass_for_it(tmp_path):
    path = tmp_path / "rusher.yaml"
    shutil.copy(configs_folder() / "players" / "rusher.yaml", path)
    assert load_player(path) == load_player("rusher")
    path.write_text(path.read_text(encoding="utf-8") + "  focus: 1\n", encoding="utf-8")
    assert load_player(path).name == "rusher.yaml"


def test_the_stored_sample_opens():
    player = load_player(ROOT / "tests" / "samples" / "player" / "v1.yaml")
    assert (player.name, player.skill, player.weights.space) == ("sample", 0.8, 18)


def test_the_file_format_and_the_kernels_know_the_same_weights():
    assert tuple(WeightsModel.model_fields) == Weights._fields


@pytest.mark.parametrize(
    ("function", "complaint"),
    [
        ("crasher", r"move 3: it raised ZeroDivisionError.*mine\.py, line \d+"),
        ("cheat", "move 1: a1-a1 is illegal"),
        ("mute", "move 1: None is not an action"),
    ],
)
def test_a_failing_function_is_named_with_its_level_game_and_move(function, complaint):
    level, spec = load_levels(CASES / "light.jsonl")[0], f"tests.players.mine:{function}"
    with pytest.raises(PlayerError, match=f"player {spec}, level light-000, game 0 .*{complaint}"):
        simulate_games(level, spec, games=1)


def test_fitting_finds_a_known_best():
    def nearness(candidates, _generation):
        return [-abs(weights.pair - 300) - abs(weights.wrong + 50) for weights in candidates]

    start = load_player("greedy").weights
    fitted = fit_weights(start, nearness, ("pair", "wrong"), generations=40)
    assert (fitted.pair, fitted.wrong) == pytest.approx((300, -50), abs=2)
    assert fitted._replace(pair=start.pair, wrong=start.wrong) == start
