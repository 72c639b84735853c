"""The gate's statistics, on made-up games whose truth is known."""

from collections import Counter
from functools import partial

import numpy as np
import pytest
from scipy.stats import binomtest

from kaligen.balance.gate import recording, rounds
from kaligen.balance.gate.claims import WRONG_FAIL, WRONG_PASS, Claim, Matchup, Risks, drift_claim
from kaligen.balance.gate.file import Tolerance
from kaligen.balance.gate.recording import TooFineError, TrackedFigure
from kaligen.balance.gate.rounds import games_in, verdict_of
from kaligen.balance.gate.statistics import Observations, RateStatistic, stored_statistic
from kaligen.engine.state import STUCK, TIMEOUT, WON
from kaligen.formats.values import Span
from kaligen.measure.counting import count_games
from kaligen.measure.tally import Tally
from kaligen.players.games import GAME_ROW

MATCHUP = Matchup("game", "bot")
BUDGET = 2_000_000


def empty(levels=1):
    worst = {"score": np.full(levels, -35_000.0), "moves": np.full(levels, 500.0)}
    return {MATCHUP: Observations(Tally.empty(levels), worst)}


def games(random, rates=(0.7,), timeouts=0.0, bonus=0):
    """Short games, and now and then one that runs to the limit and ruins its score."""

    def play(samples, requests):
        for matchup, levels, count in requests:
            rows = np.zeros(shape := (len(levels), count), GAME_ROW)
            won = random.random(shape) < np.array(rates)[levels, None]
            long = random.random(shape) < timeouts
            rows["status"] = np.where(won, WON, np.where(long, TIMEOUT, STUCK))
            rows["moves"] = np.where(long, 500, random.integers(10, 31, shape))
            rows["score"] = random.integers(0, 3000, shape) - 70 * rows["moves"] + bonus
            samples[matchup].tally.add(count_games(rows), levels)

    return play


def settle(claims, samples, play, budget):
    return rounds.settle(claims, samples, partial(play, samples), budget)


def record(aims, samples, play, limit):
    recording.record(aims, samples, partial(play, samples), limit)


def recorded(aims, sampler, levels=1):
    samples = empty(levels)
    record(aims, samples, sampler, 10_000_000)
    statistics = [samples[MATCHUP].statistic(aim.figure, aim.level) for aim in aims]
    return [
        drift_claim(
            MATCHUP,
            aim.figure,
            aim.tolerance,
            stored_statistic(aim.figure, r.value, r.error, r.games),
            aim.level,
        )
        for aim, r in zip(aims, statistics, strict=True)
    ]


def verdicts(aim, before, after, trials):
    random = np.random.default_rng(1)
    return Counter(
        verdict_of(
            settle(
                recorded([aim], games(random, **before)), empty(), games(random, **after), BUDGET
            )
        )
        for _ in range(trials)
    )


WIN_RATE = TrackedFigure(MATCHUP, "win_rate", Tolerance(0.06))
# Each has an aim, the games before, and those after a shift of `n` tolerances.
SHIFTS = {
    "even rate": (WIN_RATE, lambda n: {"rates": [0.55 - 0.06 * n]}),
    "rate of 1": (WIN_RATE, lambda n: {"rates": [1 - 0.06 * n]}),
    "rate of 0": (WIN_RATE, lambda n: {"rates": [0.06 * n]}),
    "rare timeouts": (
        TrackedFigure(MATCHUP, "mean_moves", Tolerance(0.12, relative=True)),
        lambda n: {"timeouts": 0.005 * n},  # 0.005 of 480 more moves is 12% of 20
    ),
    "skewed score": (
        TrackedFigure(MATCHUP, "mean_score", Tolerance(300)),
        lambda n: {"timeouts": 0.002, "bonus": 300 * n},
    ),
    "percentile": (
        TrackedFigure(MATCHUP, "score_p10", Tolerance(300)),
        lambda n: {"bonus": -300 * n},
    ),
}


@pytest.mark.parametrize("case", SHIFTS)
def test_error_rates(case):
    aim, world = SHIFTS[case]
    assert verdicts(aim, world(0), world(0), 60) == {"pass": 60}
    assert verdicts(aim, world(0), world(2), 60) == {"fail": 60}
    on_the_limit = verdicts(aim, world(0), world(1), 60)
    assert on_the_limit["pass"] <= 3 and on_the_limit["fail"] <= 2


def test_all_rounds_together_spend_no_more_than_the_stated_risks():
    risks = [Risks.of_round(number, 7) for number in range(10_000)]
    assert 0.99 * WRONG_PASS < sum(risk.passing for risk in risks) <= WRONG_PASS
    assert 0.99 * WRONG_FAIL < sum(2 * 7 * risk.failing for risk in risks) <= WRONG_FAIL


@pytest.mark.parametrize("wins", [0, 1, 37, 499, 500])
def test_a_rate_has_exact_bounds(wins):
    exact = binomtest(wins, 500).proportion_ci(1 - 2e-4)
    assert RateStatistic(wins / 500, 0.01, 500).bounds(1e-4) == pytest.approx(exact, abs=1e-9)


def test_one_level_of_a_hundred_is_found_and_the_others_are_left_alone():
    random, rates = np.random.default_rng(2), np.linspace(0, 1, 100)
    aims = [TrackedFigure(MATCHUP, "win_rate", Tolerance(0.15), level) for level in range(100)]
    claims = recorded(aims, games(random, rates), 100)
    rates[70] -= 0.3
    samples = empty(100)
    checks = settle(claims, samples, games(random, rates), BUDGET)
    assert [checked.claim.level for checked in checks if checked.verdict == "fail"] == [70]
    assert samples[MATCHUP].games[0] < samples[MATCHUP].games[70]


def test_the_baseline_is_recorded_to_a_tenth_of_its_tolerance():
    (claim,) = recorded([WIN_RATE], games(np.random.default_rng(3)))
    assert 0.005 < claim.baseline.error <= 0.006


def test_a_tolerance_too_fine_to_record_is_refused_after_one_round():
    samples, aim = empty(), WIN_RATE._replace(tolerance=Tolerance(1e-4))
    with pytest.raises(TooFineError) as refusal:
        record([aim], samples, games(np.random.default_rng(4)), 10_000_000)
    assert games_in(samples) == 500
    assert refusal.value.games == pytest.approx(0.21 * 36 / 1e-8, rel=0.15)


@pytest.mark.parametrize("budget", [1, 2, 50, 499, 777])
@pytest.mark.parametrize("figure", ["win_rate", "mean_moves", "score_p90"])
def test_too_few_games_never_pass_and_the_budget_holds(budget, figure):
    tolerance = {"win_rate": 0.03, "mean_moves": 1, "score_p90": 100}[figure]
    sampler, samples = games(np.random.default_rng(5)), empty()
    claims = recorded([TrackedFigure(MATCHUP, figure, Tolerance(tolerance))], sampler)
    (checked,) = settle(claims, samples, sampler, budget)
    assert (checked.verdict, games_in(samples)) == ("inconclusive", budget)
    assert checked.games_to_settle > budget / 2


def test_the_games_forecast_settles_it_about_as_often_as_not():
    claim = Claim(kind="expect", matchup=MATCHUP, figure="win_rate", allowed=Span(0.685, 0.9))
    random, outcomes = np.random.default_rng(6), Counter()
    for _ in range(60):
        (checked,) = settle([claim], empty(), games(random), 3000)
        if checked.verdict == "inconclusive":
            budget = 3000 + checked.games_to_settle
            outcomes[verdict_of(settle([claim], empty(), games(random), budget))] += 1
    assert 0.3 < outcomes["pass"] / outcomes.total() < 0.9


def test_a_noisy_baseline_is_named_as_the_limit_without_spending_the_budget():
    claim = drift_claim(MATCHUP, "win_rate", Tolerance(0.03), RateStatistic(0.7, 0.02, 525))
    samples = empty()
    (checked,) = settle([claim], samples, games(np.random.default_rng(7)), BUDGET)
    assert (checked.verdict, checked.games_to_settle) == ("inconclusive", None)
    assert games_in(samples) < 20_000


def test_a_band_that_ends_at_1_can_be_met_by_a_rate_of_1():
    claim = Claim(kind="expect", matchup=MATCHUP, figure="win_rate", allowed=Span(0.98, 1))
    assert (
        verdict_of(settle([claim], empty(), games(np.random.default_rng(8), [1]), BUDGET)) == "pass"
    )
