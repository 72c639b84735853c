import numpy as np
import pytest

from tests.report.made_up import source_of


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
