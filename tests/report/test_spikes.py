from dataclasses import replace

import numpy as np
import pytest

from kaligen.formats.level_reading import load_levels
from kaligen.measure.spikes import PlannedCurve, planned_curve
from tests.report.made_up import source_of
from tests.support import CASES


def spikes_in(percentages, games=1000, ordered=True):
    wins = [round(games * each / 100) for each in percentages]
    return [spike.index for spike in source_of(wins, games, ordered=ordered).spikes]


@pytest.mark.parametrize(
    ("curve", "spikes"),
    [
        ([90, 85, 40, 75, 70], [2]),
        ([90, 85, 40, 35, 70, 65], [2, 3]),
        ([30, 85, 80, 75], [0]),
        ([90, 85, 80, 20], [3]),
        ([95, 75, 55, 35, 15], []),  # steep, but steady
        ([90, 80, 70, 60, 70, 80], []),  # a planned valley
        ([50, 50, 90, 50], []),  # a breather does not make a spike of its neighbours
        ([80, 80, 70, 80, 80], []),  # real, but slight
    ],
)
def test_curves(curve, spikes):
    assert spikes_in(curve) == spikes


def test_a_drop_within_noise_is_no_spike():
    assert spikes_in([80, 80, 50, 80, 80], games=10) == []
    assert spikes_in([80, 80, 50, 80, 80], games=200) == [2]


def test_levels_in_no_chosen_order_have_no_spikes():
    assert spikes_in([90, 10, 90], ordered=False) == []


@pytest.mark.parametrize("games", [5, 20, 100])
def test_chance_seldom_flags_a_flat_pack(games):
    packs = np.random.default_rng(1).binomial(games, 0.6, (300, 30))
    assert sum(bool(source_of(wins, games, ordered=True).spikes) for wins in packs) <= 15


def campaign(percentages, wanted, player="casual"):
    plan = PlannedCurve(player, {n: it and it / 100 for n, it in enumerate(wanted)})
    source = source_of([10 * each for each in percentages], 1000, ordered=True, plan=plan)
    return [[spike.index for spike in it] for it in (source.spikes, source.planned_spikes)]


def test_a_dip_that_the_plan_asked_for_is_no_spike():
    assert campaign([80, 78, 45, 74, 72], [80, 78, 50, 74, 72]) == [[], [2]]
    assert campaign([80, 78, 45, 74, 72], [80, 78, 76, 74, 72]) == [[2], []]


def test_a_planned_dip_that_its_own_player_overshoots_is_a_spike():
    wanted = [80, 78, 64, 74, 72]
    assert campaign([80, 78, 20, 74, 72], wanted) == [[2], []]
    assert campaign([80, 78, 20, 74, 72], wanted, player="greedy") == [[], [2]]


def test_lessons_are_neither_spikes_nor_what_a_spike_is_measured_by():
    assert campaign([60, 99, 60, 99, 60, 10, 60], [60, None, 60, None, 60, None, 60]) == [[], []]


def test_the_plan_is_read_from_the_levels_of_any_release():
    plain = load_levels(CASES / "light.jsonl")[0]
    new = [replace(plain, measured={"wanted": it, "win_rate": 0.9}) for it in (0.5, None)]
    assert planned_curve([*new, plain]).wanted == {0: 0.5, 1: None}
    picked = replace(plain, measured={"win_rate": 0.9, "player": "novice"})
    assert planned_curve([picked]) is None
    old = replace(picked, origin={"purpose": "campaign-1"})
    assert planned_curve([old]) == PlannedCurve("novice", {0: 0.9})


def test_a_level_out_of_its_place_was_not_planned_there():
    plain = load_levels(CASES / "light.jsonl")[0]
    levels = [
        replace(plain, origin={"purpose": f"campaign-{slot}"}, measured={"wanted": 0.5})
        for slot in (1, 2, 3, 30, 4, 5, 6)
    ]
    assert list(planned_curve(levels).wanted) == [0, 1, 5, 6]
