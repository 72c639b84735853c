"""The search for settings, on made-up games whose true win rate is known."""

import math

import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator

from kaligen.balance.search.aim import Aim, Goal
from kaligen.balance.search.settings_search import SettingsSearch
from kaligen.balance.search.space import Space
from kaligen.balance.search.spline import Spline
from kaligen.formats.flags import parse_vary, parse_win_rate
from kaligen.formats.profile import Profile
from kaligen.formats.values import Span
from kaligen.measure.tally import Tally
from kaligen.players import load_player

COUNT = 40_000
CASUAL = load_player("casual")
RATE, TARGETS, KNOTS = "spawn.rate=1:6", "targets.count=1:6", "knots.density=0:0.2"


def truth(profile):
    rate, targets = np.mean(profile.spawn.rate), np.mean(profile.targets.count)
    knots = round(np.mean(profile.knots.density) * 64)
    odds = 1 - 5.5 * math.log(rate / 2.5) - 0.8 * (targets - 3) - 0.15 * (knots - 4)
    in_time = 1 / (1 + (25 / profile.max_moves) ** 3)
    return in_time / (1 + math.exp(-odds)), 10 * targets + 2 * rate


def space_of(*varied, settings=None):
    return Space(
        Profile().with_settings({"spawn.rate": 2.5, **(settings or {})}),
        parse_vary(varied, choices=True),
    )


def aim_of(win_rate, moves=None, count=COUNT):
    asked = {"win_rate": win_rate, "mean_moves": moves}
    return Aim(tuple(Goal(CASUAL, name, band, count) for name, band in asked.items() if band))


def search(space, win_rate, moves=None, seed=0, truth=truth):
    luck = np.random.RandomState(seed)

    def play(profiles, games):
        for rate, length in map(truth, profiles):
            tally = Tally.of_wins(games, [luck.binomial(games, rate)])
            tally.moments["moves"]["sum"][0, 0] = luck.normal(games, 0.7 * games**0.5) * length
            yield {"casual": tally}

    return SettingsSearch(space, aim_of(parse_win_rate(win_rate), moves), COUNT, play)


@pytest.mark.parametrize("varied", [[RATE], [RATE, TARGETS, KNOTS]])
@pytest.mark.parametrize("aim", [0.1, 0.5, 0.9])
def test_it_lands_well_within_two_points(varied, aim):
    space = space_of(*varied)
    point = search(space, str(aim), seed=round(10 * aim)).best()
    assert truth(space.subject(point))[0] == pytest.approx(aim, abs=0.015)


@pytest.mark.parametrize("vary", ["max_moves=1:1000000", "max_moves=1:500", "spawn.rate=0.1:1000"])
def test_it_finds_a_narrow_slope_in_a_wide_range(vary):
    space = space_of(vary)
    assert truth(space.subject(search(space, "0.3").best()))[0] == pytest.approx(0.3, abs=0.02)


def test_it_prefers_the_nearest_profile_and_leaves_a_useless_setting_alone():
    space = space_of(RATE, KNOTS, "score.move=0:200")
    point = search(space, "0.3").best()

    grid = [(a, b, space.home[2]) for a in range(0, 300, 2) for b in range(14)]
    fitting = [each for each in grid if abs(truth(space.subject(each))[0] - 0.3) < 0.005]
    assert space.distance(space.places([point])) < 1.2 * space.distance(space.places(fitting)).min()
    assert space.settings(point)["score.move"] == pytest.approx(70, abs=10)


def test_a_band_is_entered_at_the_near_side():
    space = space_of(RATE)
    assert 0.47 < truth(space.subject(search(space, "0.2:0.5").best()))[0] < 0.5


def test_an_original_inside_the_band_is_kept():
    space = space_of(RATE, TARGETS)
    assert search(space, "0.6:0.8").best() == space.home


def test_it_meets_a_win_rate_and_a_length_together():
    space = space_of(RATE, TARGETS)
    rate, moves = truth(space.subject(search(space, "0.5", Span(53, 57)).best()))
    assert rate == pytest.approx(0.5, abs=0.015)
    assert 53 <= moves <= 57


def test_whole_settings_alone_give_the_closest_step():
    space = space_of(TARGETS)
    assert space.settings(search(space, "0.36").best()) == {"targets.count": 5}


def test_the_reach_stops_at_the_last_valid_setting():
    space = space_of("targets.count=1:16")
    found = search(space, "0.5")
    found.best()
    hardest = found.extreme(0, -1)
    assert space.problem(hardest) is None
    assert space.problem((hardest[0] + 1,))
    assert space.settings(found.extreme(0, 1)) == {"targets.count": 1}


def values(vary, **settings):
    (axis,) = space_of(vary, settings={vary.split("=")[0]: settings["original"]}).axes
    return [axis.value(index).as_data() for index in range(len(axis.middles))]


def test_a_range_slides_and_stays_within_the_limits():
    assert values("targets.count=1:4", original=[2, 3]) == [1, [1, 2], 2, [2, 3], 3, [3, 4], 4]
    assert values("targets.count=1:5", original=[2, 4])[2:7] == [
        [1, 3],
        [2, 3],
        [2, 4],
        [3, 4],
        [3, 5],
    ]
    rates = values("spawn.rate=1:6", original=[2, 3])
    assert (rates[0], rates[-1]) == (1, 6)
    assert [3.6, 4.6] in rates
    assert [1, 1.4] in rates


def test_whole_ends_do_not_make_a_fractional_setting_whole():
    assert 2.37 in values("spawn.rate=1:6", original=2.5)
    assert values("targets.count=1.0:3.0", original=2) == [1, 2, 3]


def test_there_is_one_density_for_each_number_of_knots():
    densities = values("knots.density=0:0.1", original=0.06)
    assert [round(64 * each) for each in densities] == list(range(7))
    assert 0.06 in densities


def test_a_small_sample_widens_the_tolerance():
    point = Span(0.5, 0.5)
    assert aim_of(point, None, 40_000).goals[0].band() == (0.48, 0.52)
    assert aim_of(point, None, 400).goals[0].band() == (0.4, 0.6)
    assert aim_of(Span(0.45, 0.55), None, 400).goals[0].band() == (0.45, 0.55)


def steep(profile):
    """Three points a move around a limit of 22, and flat from 60 to a million."""
    return min(max(0.5 + 0.03 * (profile.max_moves - 22), 0), 0.75), 20


@pytest.mark.parametrize("seed", range(3))
def test_the_one_whole_value_that_meets_the_aim_is_found(seed):
    space = space_of("max_moves=1:1000000")
    assert space.settings(search(space, "0.5", seed=seed, truth=steep).best()) == {"max_moves": 22}


def test_the_aim_is_between_steps_only_if_both_were_played():
    space = space_of("max_moves=1:1000000")
    found = search(space, "0.5", truth=lambda it: (0.2 if it.max_moves < 137 else 0.8, 20))
    found.best()
    assert [space.settings(point)["max_moves"] for point in found.step] == [136, 137]


def test_a_choice_is_searched_too():
    space = space_of("score.chain=multiply,flat")
    found = search(space, "0.3", truth=lambda it: (0.3 if it.score.chain == "flat" else 0.6, 20))
    assert space.settings(found.best()) == {"score.chain": "flat"}


def test_the_spline_agrees_with_scipys():
    luck = np.random.RandomState(0)
    places, values, variances, others = (luck.rand(*n) for n in ((30, 2), (30,), (30,), (9, 2)))
    expected = RBFInterpolator(places, values, smoothing=variances)(others)
    assert Spline(places, values, variances)(others) == pytest.approx(expected)
    places[:, 1] = 0.5
    expected = RBFInterpolator(places, values, smoothing=variances, kernel="linear")(others)
    assert Spline(places, values, variances)(others) == pytest.approx(expected)
