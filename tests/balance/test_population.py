"""Fitting an audience to the games of players who retry until they win, and quit."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from benchmarks.audiences import drawn_ladder, evidence_of, histories_of, play_through
from kaligen.balance.calibrate.leaving import Leaving
from kaligen.balance.calibrate.method import fit_ladder, play_ladder
from kaligen.balance.calibrate.newton import maximise
from kaligen.balance.calibrate.patience import fit_patience
from kaligen.balance.calibrate.population import PopulationModel
from kaligen.balance.funnel.file import Audience, load_audience
from kaligen.engine.records import encode_levels
from kaligen.formats.level_reading import load_levels
from kaligen.measure.intervals import Estimate
from kaligen.measure.ladder import LOWER_RUNGS
from kaligen.workers import open_workers
from tests.support import CASES

OFFSETS = np.tile([1.0, -0.5, 0.5, -1.0], 3)


def made_up_rates(level, skills):
    return expit(8.6 * (np.asarray(skills) - 0.6) + OFFSETS[level])


def made_up_ladder(random, games):
    return drawn_ladder(random, made_up_rates(slice(None), np.array(LOWER_RUNGS)[:, None]), games)


def fitted(rows, random):
    return fit_ladder(evidence_of(rows, [None] * len(OFFSETS)), made_up_ladder(random, 1500))


@pytest.mark.parametrize(
    "settings",
    [{}, {"skill.spread": 0.15, "patience.median": 4}, {"skill.spread": 0, "learning": 0.008}],
    ids=["default", "wide and impatient", "alike and learning"],
)
def test_a_known_audience_is_recovered(settings):
    random, truth = np.random.RandomState(0), Audience().with_settings(settings)
    result = fitted(play_through(random, truth, 1000, len(OFFSETS), made_up_rates), random)
    found = Audience().with_settings(result.fitted())
    assert found.skill.mean == pytest.approx(truth.skill.mean, abs=0.02)
    assert found.skill.spread == pytest.approx(truth.skill.spread, abs=0.02)
    assert found.learning == pytest.approx(truth.learning, abs=0.002)
    assert found.patience.median == pytest.approx(truth.patience.median, rel=0.15)
    assert found.patience.spread == pytest.approx(0.5, abs=0.1)
    if settings.get("skill.spread") is None:
        assert result.pooled_skill < truth.skill.mean - 0.005
    assert result.held_out.error < 0.025 and result.held_out.naive_error > 0.1


def test_the_intervals_cover_though_the_bots_play_little():
    random, covered = np.random.RandomState(1), np.zeros(2)
    for _ in range(10):
        rows = play_through(random, Audience(), 600, len(OFFSETS), made_up_rates)
        model = PopulationModel(histories_of(rows, len(OFFSETS)), made_up_ladder(random, 30))
        fit = model.fit(model.best(np.array([0.5, 0.01, 0])))
        covered += fit.mean.low <= 0.6 <= fit.mean.high, fit.spread.low <= 0.085 <= fit.spread.high
        assert fit.mean.width < 0.1
    assert covered.min() >= 8


def test_levels_that_people_find_hard_in_another_order_are_a_misfit():
    random = np.random.RandomState(2)
    rows = play_through(
        random, Audience(), 500, 12, lambda level, _: np.full(len(_), 0.95 if level % 2 else 0.2)
    )
    result = fitted(rows, random)
    assert [each.figure for each in result.everyone.misfits] == ["levels"] and not result.fitted()


def test_patience_needs_players_who_retry_and_leave():
    random = np.random.RandomState(3)
    players, levels = np.divmod(np.arange(300 * 12), 12)
    wins = random.binomial(5, made_up_rates(levels, 0.6))
    five_each = np.column_stack([players, levels, np.full(len(wins), 5), wins])
    result = fitted(five_each, random)
    assert result.patience is None and result.held_out.error < 0.03
    for median, expected in ((3, 3), (1000, None)):
        alike = Audience().with_settings({"patience.median": median, "patience.spread": 0})
        histories = histories_of(play_through(random, alike, 300, 12, made_up_rates), 12)
        found = fit_patience(histories, Leaving.of(histories))
        assert (found and round(found.median.value)) == expected


def test_players_who_never_lose_are_strong_and_no_more_is_claimed():
    players, levels = np.divmod(np.arange(8 * 12), 12)
    result = fitted(
        np.column_stack([players, levels, *np.ones((2, 96), int)]), np.random.RandomState(5)
    )
    assert result.population.mean.low > 0.8 and result.population.mean.high > 1.5
    assert "skill.spread" not in result.fitted()


def test_newtons_method_keeps_to_its_bounds():
    def hill(at):
        return -float((at[0] - 1) ** 2 + 5 * (at[1] + at[0]) ** 2)

    best = maximise(hill, np.array([3.0, 2.0]), np.full(2, 1e-3), np.zeros(2), np.full(2, 9.0))
    assert best == pytest.approx([1 / 6, 0], abs=1e-3)


def test_events_give_an_audience_that_the_funnel_takes(kaligen, write):
    pack, truth = CASES / "medium.jsonl", Audience().with_settings({"skill.mean": 0.45})
    with open_workers(1) as workers:
        records = encode_levels(load_levels(pack)[:4])
        ladder = play_ladder(records, 300, "people", workers, skills=LOWER_RUNGS[:9])

    def win_rates(level, skills):
        return np.interp(skills, ladder.skills, ladder.win_rates[:, level])

    lines = ["user_id,level,status"]
    for player, level, tries, won in play_through(
        np.random.RandomState(4), truth, 600, 4, win_rates
    ):
        for ending in ["Fail"] * (tries - won) + ["Complete"] * won:
            lines += [f"u{player},{level + 1},{status}" for status in ("Start", ending)]
    command = ["calibrate", write("events.csv", "\n".join(lines)), "--levels", pack, "--games", 200]
    said = kaligen(*command, "--no-plots", "--out", "out").stdout
    assert "level=level, outcome=status, player=user_id" in said and "mean of 600 players" in said
    found = json.loads(Path("out/calibration.json").read_bytes())
    assert found["skill"] == pytest.approx(0.45, abs=0.03)
    assert len(found["held_out"]["levels"]) == 4 and found["leans"] is None
    people = load_audience("out/audience.yaml")
    assert (people.skill.mean, people.skill.spread) == (found["skill"], found["skill_spread"])
    audience = ["--audience", "out/audience.yaml", "--level", "1:4", "--quick", "--games", 50]
    assert "has played 4 of 4 levels" in kaligen("funnel", pack, *audience).stdout
    assert "leans low: the average" in kaligen(*command, "--columns", "player=").stdout


def test_the_intervals_cover_where_people_and_bots_differ_level_by_level():
    random, covered = np.random.RandomState(2), 0
    for _ in range(10):
        shifts = random.normal(0, 0.4, len(OFFSETS)) / 8.6

        def rates(level, skills, shifts=shifts):
            return made_up_rates(level, skills + shifts[level])

        rows = play_through(random, Audience(), 600, len(OFFSETS), rates)
        model = PopulationModel(histories_of(rows, len(OFFSETS)), made_up_ladder(random, 1500))
        fit = model.fit(model.best(np.array([0.5, 0.01, 0])))
        covered += fit.mean.low <= 0.6 <= fit.mean.high
    assert covered >= 8


def test_survivors_who_join_later_do_not_pass_for_learning():
    random = np.random.RandomState(3)
    truth = Audience().with_settings({"skill.spread": 0.15, "patience.median": 3, "learning": 0})
    rows = play_through(random, truth, 1500, len(OFFSETS), made_up_rates)
    result = fitted(rows[rows[:, 1] >= rows[:, 0] % 8], random)
    assert histories_of(rows, len(OFFSETS)).begin_together
    assert not result.evidence.histories.begin_together
    sure = replace(result.population, learning=Estimate(0.006, 0.005, 0.007))
    assert "learning" not in replace(result, population=sure).fitted()
