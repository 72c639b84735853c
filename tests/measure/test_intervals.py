import numpy as np
import pytest
from scipy import stats

from benchmarks.interval_coverage import coverage
from kaligen.measure.differences import independent_difference
from kaligen.measure.intervals import (
    Estimate,
    binomial_bounds,
    binomial_rate,
    estimate_mean,
    estimate_rate,
    student_quantile,
)


@pytest.mark.parametrize(
    ("spread", "levels", "games", "rate"),
    [
        ("all alike", 30, 100, 0.5),
        ("moderate", 30, 20, 0.8),
        ("U-shaped", 30, 200, 0.2),
        ("very skewed", 50, 50, 0.8),
        ("wide", 100, 1, 0.3),
    ],
)
def test_a_profiles_interval_covers_93_to_97_percent(spread, levels, games, rate):
    rng = np.random.default_rng(0)
    assert 0.93 <= coverage("population", spread, levels, games, rate, 3000, rng) <= 0.97


@pytest.mark.parametrize(
    ("spread", "games", "rate"), [("moderate", 20, 0.9), ("U-shaped", 200, 0.1)]
)
def test_where_few_levels_cannot_rule_a_rate_out_only_one_bound_can_miss(spread, games, rate):
    """Even with every game won, 30 levels leave the lower bound under 90%."""
    rng = np.random.default_rng(0)
    assert 0.96 <= coverage("population", spread, 30, games, rate, 1000, rng) <= 0.99


@pytest.mark.parametrize("scope", ["population", "these_levels"])
@pytest.mark.parametrize(("levels", "games"), [(50, 40), (30, 5), (50, 2), (10, 20)])
@pytest.mark.parametrize("evenness", [100, 0.05])
def test_near_the_ends_no_bound_rises_as_wins_fall(scope, levels, games, evenness):
    rng, wins = np.random.default_rng(0), np.full(levels, games)
    weights, found = rng.gamma(evenness, size=levels) + 1e-9, []
    while wins.mean() >= 0.92 * games:
        near_all, near_none = (estimate_rate(it, games, scope) for it in (wins, games - wins))
        found.append([near_all.low, near_all.high, -near_none.low, -near_none.high])
        chances = weights * (wins > 0)
        wins[rng.choice(levels, p=chances / chances.sum())] -= 1
    assert np.diff(found, axis=0).max() <= 1e-12


@pytest.mark.parametrize(
    ("scope", "spread", "levels", "games", "rate"),
    [
        ("population", "all alike", 2, 5, 0.5),
        ("population", "U-shaped", 10, 200, 0.1),
        ("population", "wide", 30, 200, 0.99),
        ("population", "U-shaped", 200, 200, 0.003),
        ("population", "all alike", 30, 20, 0),
        ("population", "all alike", 30, 20, 1),
        ("these_levels", "U-shaped", 30, 20, 0.5),
        ("these_levels", "wide", 3, 2, 0.15),
    ],
)
def test_elsewhere_an_interval_covers_at_least_90_percent(scope, spread, levels, games, rate):
    assert coverage(scope, spread, levels, games, rate, 600, np.random.default_rng(0)) >= 0.9


@pytest.mark.parametrize("games", [1, 2, 5, 10, 30, 100, 1000])
def test_one_levels_interval_covers_at_least_90_percent_at_every_rate(games):
    wins, rates = np.arange(games + 1), np.linspace(0, 1, 2001)[:, np.newaxis]
    low, high = binomial_bounds(wins, games)
    covered = stats.binom.pmf(wins, games, rates) * ((low <= rates) & (rates <= high))
    assert covered.sum(axis=1).min() >= 0.9


@pytest.mark.parametrize(
    ("counts", "least", "most"), [(range(30, 56), 0.919, 0.9762), (range(56, 131), 0.93, 0.97)]
)
def test_exact_coverage_with_one_game_a_level(counts, least, most):
    for levels in counts:
        wins = np.arange(levels + 1)
        found = [estimate_rate(np.arange(levels) < n, 1, "population") for n in wins]
        low, high = np.array([(each.low, each.high) for each in found]).T
        # Coverage jumps at each bound, so look on both sides of them all.
        edges = np.concatenate([low, high])
        rates = np.concatenate([edges - 1e-9, edges + 1e-9, np.linspace(0.1, 0.9, 81)])
        rates = rates[(rates >= 0.1) & (rates <= 0.9), np.newaxis]
        covered = stats.binom.pmf(wins, levels, rates) * ((low <= rates) & (rates <= high))
        assert least <= covered.sum(axis=1).min() <= covered.sum(axis=1).max() <= most


def test_away_from_the_ends_it_is_wilsons_interval():
    found, wilson = (
        binomial_rate(37, 100, 0.99),
        stats.binomtest(37, 100).proportion_ci(0.99, "wilson"),
    )
    assert (found.low, found.high) == pytest.approx(wilson)


def test_the_spread_between_levels_widens_a_profiles_interval_only():
    wins = np.tile([10, 90], 20)
    profile, pack = (estimate_rate(wins, 100, scope) for scope in ("population", "these_levels"))
    assert profile.error == pytest.approx(0.4 / 40**0.5, rel=0.06)
    assert pack.error == pytest.approx(0.3 / 4000**0.5, rel=0.02)


def test_one_level_gives_no_interval_for_its_profile():
    assert estimate_rate(np.array([3]), 10, "population") == Estimate(0.3)
    assert estimate_mean(np.array([3.0]), np.array([1.0]), 10, "population") == Estimate(3)
    assert independent_difference(Estimate(0.3), binomial_rate(5, 10)) == Estimate(0.2)


def test_a_mean_has_students_interval():
    means = np.array([3.0, 8, 4, 9, 1])
    found = estimate_mean(means, np.ones(5), 10, "population")
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_1samp(means, 0).confidence_interval()
    )


@pytest.mark.parametrize("freedom", [1, 29, 90, 10**6])
@pytest.mark.parametrize("confidence", [0.95, 0.99])
def test_students_quantile(freedom, confidence):
    expected = stats.t.ppf((1 + confidence) / 2, freedom)
    assert student_quantile(confidence, freedom) == pytest.approx(expected, abs=1e-4)
