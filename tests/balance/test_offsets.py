"""Fitting the levels on which people and bots differ, and telling who left from who plays on."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from benchmarks.audiences import drawn_ladder, evidence_of, exported, histories_of, play_through
from kaligen.balance.calibrate import audience as audience_module
from kaligen.balance.calibrate.audience import fitted_audience
from kaligen.balance.calibrate.gaps import Gaps
from kaligen.balance.calibrate.leaving import Leaving, fit_boredom
from kaligen.balance.calibrate.matching import PlayRecord
from kaligen.balance.calibrate.method import fit_ladder
from kaligen.balance.calibrate.patience import fit_patience
from kaligen.balance.calibrate.report.sentences import findings
from kaligen.balance.funnel.file import Audience, audience_text, load_audience
from kaligen.balance.funnel.forecast import Forecast
from kaligen.balance.funnel.members import Members
from kaligen.formats.level_data import content_hash
from kaligen.measure.ladder import LOWER_RUNGS
from tests.play.boards import AWKWARD_NAME, quick_win

HEIGHTS = np.tile([2.0, 0.3, 1.2, -0.2], 4)
ODD = {3: 2.0, 6: -2.5, 9: -2.0, 12: -3.0}
NAMES = [*(f"L{place}" for place in range(len(HEIGHTS) - 1)), AWKWARD_NAME]
LEVELS = [replace(quick_win(), name=name, seed=seed) for seed, name in enumerate(NAMES)]


def rates(level, skills, offset=0):
    return expit(8.6 * (np.asarray(skills) - 0.6) + HEIGHTS[level] + offset)


def games_of(random, players, odd=(), **settings):
    def win_rates(level, skills):
        return rates(level, skills, dict(odd).get(level, 0))

    return play_through(random, Audience().with_settings(settings), players, len(NAMES), win_rates)


def fitted(odd, pooled=False):
    random = np.random.RandomState(0)
    ladder = drawn_ladder(random, rates(slice(None), np.array(LOWER_RUNGS)[:, None]), 600)
    return fit_ladder(evidence_of(games_of(random, 1000, odd), LEVELS, pooled), ladder)


@pytest.fixture(scope="module")
def fit():
    return fitted(ODD)


def test_odd_levels_get_their_offsets_and_drag_neither_skill_nor_patience(fit):
    audience = fitted_audience(fit)
    assert audience.skill.mean == pytest.approx(0.6, abs=0.02)
    assert audience.patience.median == pytest.approx(8, abs=0.7)
    truth = [ODD.get(place, 0) for place in range(len(NAMES))]
    assert [each.offset for each in audience.offsets] == pytest.approx(truth, abs=0.25)
    assert [each.content for each in audience.offsets] == list(map(content_hash, LEVELS))


def test_the_surprising_levels_are_named_with_the_furthest_first(fit):
    (harder,), (easier,) = (
        [each.text for each in findings(fit) if each.text.startswith(word)]
        for word in ("Harder", "Easier")
    )
    assert [word for word in harder.split() if word in NAMES] == ["L12", "L6", "L9"]
    assert [word for word in easier.split() if word in NAMES] == ["L3"]


def test_with_no_player_column_they_do_not_drag_the_skill_either():
    plain, odd = fitted({}, pooled=True), fitted(ODD, pooled=True)
    assert odd.everyone.skill.value == pytest.approx(plain.everyone.skill.value, abs=0.025)
    assert list(np.flatnonzero(odd.levels.gaps.surprising)) == list(ODD)
    assert not plain.levels.gaps.surprising.any()


def test_with_no_player_column_a_funnel_still_has_the_table_s_win_rates():
    fit = fitted(ODD, pooled=True)
    audience, people = fitted_audience(fit), fit.evidence.everyone
    members = Members.of(audience)
    odds = [
        8.6 * (members.skills_at(place) - it.skill) + it.bots + it.offset
        for place, it in enumerate(audience.offsets)
    ]
    forecast = Forecast(members, np.array(odds)).shares()
    assert forecast.win_rate == pytest.approx(people.wins / people.games, abs=0.02)


def test_an_offset_shrinks_towards_zero_where_games_are_few():
    games = np.array([*[1000] * 10, 1000, 40, 4])
    wins = games * np.array([*[0.5] * 10, 0.25, 0.25, 0.25])
    gaps = Gaps.of(PlayRecord.of_wins(games, wins), np.zeros(13), np.full(13, 1e-3))
    many, some, few = gaps.offsets[0][-3:]
    assert many == pytest.approx(-np.log(3), abs=0.03) and many < some < few < 0 and few > -0.1
    assert list(np.flatnonzero(gaps.surprising)) == [10]


def test_the_file_reads_back_and_keeps_the_most_played_levels_if_room_is_short(
    fit, write, monkeypatch
):
    whole = fitted_audience(fit)
    text = audience_text(whole, "A fit.", dict.fromkeys(whole.settings(), "fitted"))
    assert load_audience(write("audience.yaml", text)).to_data() == whole.to_data()
    monkeypatch.setattr(audience_module, "MAX_FUNNEL_LEVELS", 2)
    most = np.sort(np.argsort(-fit.evidence.everyone.games)[:2])
    assert fitted_audience(fit).offsets == tuple(whole.offsets[place] for place in most)


@pytest.mark.parametrize("one_date_each", [False, True])
def test_a_player_who_is_still_playing_has_not_left(one_date_each):
    random = np.random.RandomState(1)
    rows = exported(random, games_of(random, 4000, ODD, boredom=0.01), days=25)
    if one_date_each:
        latest = np.zeros(4000, int)
        np.maximum.at(latest, rows[:, 0], rows[:, 4])
        rows[:, 4] = latest[rows[:, 0]]
    dated, undated = (histories_of(each, len(NAMES)) for each in (rows, rows[:, :4]))
    leaving = Leaving.of(dated)
    assert fit_boredom(dated, leaving).value == pytest.approx(0.01, abs=0.002)
    right, wrong = (fit_patience(each, Leaving.of(each)) for each in (dated, undated))
    assert wrong.median.value < right.median.value
    assert all(each.median.low < 8 < each.median.high for each in (right, wrong))
    assert fit_boredom(undated, Leaving.of(undated)) is None


@pytest.mark.parametrize("columns", [4, 5], ids=["no dates", "dates"])
def test_patience_s_interval_holds_in_the_first_week(columns):
    random = np.random.RandomState(4)
    histories = histories_of(exported(random, games_of(random, 20_000), 7)[:, :columns], len(NAMES))
    median = fit_patience(histories, Leaving.of(histories)).median
    assert median.low < 8 < median.high < 11


def test_a_small_audience_gets_a_patience_only_where_its_interval_holds():
    random, found = np.random.RandomState(2), []
    for players in [100, 200, 300] * 30:
        histories = histories_of(games_of(random, players), len(NAMES))
        found.append(fit_patience(histories, Leaving.of(histories)))
    given = [each.median for each in found if each]
    assert 20 < len(given) < len(found)
    assert np.mean([each.low <= 8 <= each.high for each in given]) >= 0.9
