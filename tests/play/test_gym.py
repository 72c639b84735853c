import warnings
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from kaligen.engine.game import Game
from kaligen.errors import InputError
from kaligen.formats.profile import load_profile
from kaligen.generate import generate_levels
from kaligen.play.observation import PLANES, observe
from kaligen.play.registration import register_environment
from tests.play.boards import SHAPED, WINNING_MOVES, quick_win, rescored, two_targets
from tests.support import CASES, ROOT, run_python

SIZES = {"board.width": [6, 9], "board.height": [6, 7], "targets.count": 1}


def make(**options):
    register_environment()  # Other tests have imported kaligen before Gymnasium.
    return gymnasium.make("kaligen:Kali-v0", **options)


def squares(observation, plane):
    return [tuple(place) for place in np.argwhere(observation["board"][PLANES.index(plane)])]


@pytest.mark.parametrize("options", [{}, {"settings": SIZES}, {"source": CASES / "light.jsonl"}])
def test_it_passes_gymnasiums_check_without_a_warning(options):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(make(**options).unwrapped)


def test_both_masks_are_the_engines_legal_actions():
    env = make(source=quick_win()).unwrapped
    _, info = env.reset(seed=0)
    legal = [env.action_text(int(number)) for number in np.flatnonzero(info["action_mask"])]
    assert legal == Game(quick_win()).legal_actions()
    assert env.action_masks().dtype == bool and (env.action_masks() == info["action_mask"]).all()
    assert env.action_text(env.action_space.sample(info["action_mask"])) in legal


@pytest.mark.parametrize(("reward", "expected"), [("win", [0, 1]), ("score", [30, 1930])])
def test_a_win_ends_the_episode(reward, expected):
    env = make(source=quick_win(), reward=reward)
    env.reset(seed=0)
    steps = [env.step(env.unwrapped.action_number(move)) for move in WINNING_MOVES]
    assert [step[1] for step in steps] == expected
    assert [step[2:4] for step in steps] == [(False, False), (True, False)]


def test_illegal_actions_change_nothing_and_cannot_go_on_for_ever():
    level = quick_win()
    env = make(source=replace(level, rules=replace(level.rules, max_moves=2)))
    start, _ = env.reset(seed=0)
    for last in (False, True):
        observation, reward, terminated, truncated, info = env.step(0)
        assert data_equivalence(observation, start)
        assert (reward, terminated, truncated, info["illegal"]) == (0, False, last, True)


def test_the_observation_shows_the_position_and_not_the_seed():
    observation, _ = make(source=two_targets()).reset(seed=0)
    assert squares(observation, "h") == [(5, 0)]
    assert squares(observation, "locked") == [(3, 4), (3, 5), (4, 5), (5, 2)]
    assert squares(observation, "asks P") == [(4, 2), (5, 3)]
    assert squares(observation, "joins right") == [(3, 4), (4, 2), (4, 4), (5, 2)]
    assert observation["counters"].tolist() == [2, 0, 0, 500, 3]
    assert data_equivalence(observation, make(source=two_targets(seed=99)).reset(seed=1)[0])


@pytest.mark.parametrize(("spawns", "boards"), [("fresh", 3), ("fixed", 1)])
def test_spawns_follow_the_levels_setting(spawns, boards):
    env = make(source=quick_win(spawns=spawns))
    seen = set()
    for seed in (0, None, None):
        env.reset(seed=seed)
        seen.add(env.step(env.unwrapped.action_number("f2-f1"))[0]["board"].tobytes())
    assert len(seen) == boards


def test_a_profile_gives_new_levels_in_frames_of_one_size():
    env = make(settings=SIZES, render_mode="rgb_array")
    sizes, frames = set(), set()
    for seed in (0, None, None, None):
        sizes.add(int(env.reset(seed=seed)[0]["board"][: PLANES.index("x") + 1].sum()))
        frames.add(env.render().shape)
    assert len(sizes) > 1 and frames == {(392, 492, 3)}


@pytest.mark.parametrize("options", [{"reward": "fun"}, {"source": []}, {"settings": {"rate": 1}}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        make(**options)


def test_the_example_in_the_docs_runs(tmp_path):
    example = (ROOT / "docs" / "gym.md").read_text("utf-8").split("```python")[1].split("```")[0]
    assert run_python("-c", example, cwd=tmp_path).stdout.split()[0] in ("won", "stuck", "timeout")


def test_the_id_is_found_when_kaligen_was_imported_first():
    code = "import kaligen, gymnasium, kaligen.play.gym; gymnasium.make('kaligen:Kali-v0')"
    run_python("-W", "error::UserWarning", "-c", code)


def test_the_score_reward_has_the_bonuses_of_a_win():
    env = make(source=rescored(), reward="score")
    env.reset(seed=0)
    assert [env.step(env.unwrapped.action_number(move))[1] for move in WINNING_MOVES] == [100, 3920]


def test_a_gap_is_off_the_table():
    env = make(source=SHAPED, render_mode="rgb_array").unwrapped
    observation, info = env.reset(seed=0)
    assert np.argwhere(observation["board"].sum(0) == 0).tolist() == [[0, 0], [0, 4], [1, 2]]
    assert not info["action_mask"][env.action_number("b2-c2")]
    assert env.step(env.action_number("b2-c2"))[4]["illegal"]
    assert env.render()[96, 146].tolist() == [255] * 3


@pytest.mark.parametrize("pick", ["normal-0003", 3, np.int64(3)])
def test_an_option_picks_the_level_that_generate_writes(pick):
    level = generate_levels(load_profile("normal"), 3)[2]
    for source in ("normal", [quick_win(), SHAPED, level]):
        observation, info = make(source=source).reset(seed=8, options={"level": pick})
        assert info["level"] == "normal-0003"
        assert data_equivalence(observation, observe(Game(level), observation["board"].shape[1:]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"levle": 1}, "levle"),
        ({"level": "shapd"}, "shaped"),
        ({"level": 2}, "found 2"),
        ({"level": "1:1"}, "one level"),
    ],
)
def test_an_unknown_option_or_level_is_an_error(options, message):
    with pytest.raises(InputError, match=message):
        make(source=SHAPED).reset(options=options)


def test_an_assigned_generator_decides_the_episodes():
    env = make()

    def episodes(seed):
        env.np_random = np.random.default_rng(seed)
        return [env.reset()[0]["board"].tobytes() for _ in range(2)]

    assert episodes(1) == episodes(1)
    assert len({*episodes(1), *episodes(2)}) == 4
