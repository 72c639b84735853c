"""What a funnel and a forecast make of an audience's offsets."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit

import kaligen as api
from kaligen.balance.funnel.file import Audience
from kaligen.balance.funnel.forecast import Forecast
from kaligen.balance.funnel.offsets import MOST_MENDED_SQUARES, level_content, offsets_for
from kaligen.formats.level_settings import apply_settings
from kaligen.workers import open_workers
from tests.support import CASES

ONE_KIND = {"skill": {"spread": 0}, "patience": {"median": 3, "spread": 0}, "learning": 0}


@pytest.fixture(scope="module")
def levels():
    return api.load_levels(CASES / "medium.jsonl")[:4]


def entry(level, offset, **keys):
    return {"level": level.name, "offset": offset, **level_content(level), **keys}


def with_pieces_added(level, count):
    board = "/".join(level.board).replace(".", "C", count)
    return replace(level, board=tuple(board.split("/")))


def test_an_offset_follows_its_level_through_a_renaming_or_a_mend_and_no_further(levels):
    first, second, third, _ = levels
    audience = Audience.model_validate(
        {"offsets": [entry(first, -2), {"level": third.name, "offset": 1}]}
    )
    cases = [
        (first, -2, "measured"),
        (replace(first, name="renamed"), -2, "measured"),
        (apply_settings(first, {"max_moves": 77}), -2, "carried over"),
        (with_pieces_added(first, 3), -2, "carried over"),
        (with_pieces_added(first, MOST_MENDED_SQUARES + 1), 0, "changed"),
        (replace(second, name=first.name), 0, "changed"),
        (second, 0, "unplayed"),
        (third, 1, "measured"),
    ]
    found = offsets_for(audience, [level for level, *_ in cases])
    assert [(each.value, each.basis) for each in found] == [case[1:] for case in cases]
    assert found[-2].error == pytest.approx(np.sqrt((2**2 + 1**2) / 2))


def test_a_funnel_gives_what_players_did_and_says_what_it_assumes(levels):
    first, second, third, _ = levels
    offsets = [entry(first, -1.5, skill=0.6, bots=0.5), entry(second, -1.5)]
    pack = [first, apply_settings(second, {"max_moves": 499}), third]
    plain, moved = (
        api.funnel(pack, audience=ONE_KIND | keys, games=600) for keys in ({}, {"offsets": offsets})
    )
    was, now = plain.table, moved.table
    assert list(now.offset_basis) == ["measured", "carried over", "unplayed"]
    assert now.win_rate[0] == pytest.approx(expit(0.5 - 1.5), abs=1e-4)
    assert list(logit(now.win_rate) - logit(was.win_rate))[1:] == pytest.approx([-1.5, 0], abs=0.25)
    assert logit(now.win_rate_high[2]) - logit(now.win_rate[2]) == pytest.approx(2 * 1.5, abs=0.3)
    assert f"assumed to carry over: {second.name}." in repr(moved)
    assert f"given no offset: {third.name}." in repr(moved)


def test_an_unplayed_levels_interval_ends_where_the_spread_of_offsets_leads(levels):
    people = ONE_KIND | {"boredom": 0, "offsets": [{"level": "another", "offset": 1.5}]}
    (row,) = api.funnel(levels[:1], audience=people, games=2000).data["levels"]
    quits = (1 - expit(logit(row["win_rate"]) + np.array([1.96, -1.96]) * 1.5)) ** 3
    assert [row["quit_low"], row["quit_high"]] == pytest.approx(quits, rel=0.1, abs=1e-5)
    assert [row["passed_low"], row["passed_high"]] == pytest.approx(1 - quits[::-1], abs=0.01)


def test_picked_levels_keep_their_numbers_and_no_more_pass_than_arrive():
    people = {"patience": {"median": 25}, "boredom": 0.004}
    result = api.funnel(CASES / "medium.jsonl", audience=people, level="3:6", games=60)
    assert list(result.table.number) == [3, 4, 5, 6]
    table = result.write(no_plots=True).read_text(encoding="utf-8").partition("## Levels")[2]
    rows = re.findall(r"^\| *(\d+) *\|[^|]+\| *([\d.]+)% *\| *([\d.]+)%", table, re.MULTILINE)
    assert [number for number, *_ in rows] == ["3", "4", "5", "6"]
    assert all(float(passed) <= float(reached) for _, reached, passed in rows)


def test_a_forecast_of_one_kind_follows_the_closed_form():
    blank = Forecast.of(Audience.model_validate(ONE_KIND | {"boredom": 0.1}), 3)
    assert blank.shares().passed == pytest.approx([1, 0.9, 0.81])
    hard = blank.with_win_rates({1: 0.5}, skill=0.6)
    assert hard.shares().quit == pytest.approx([0, 0.9 / 2**3, 0])
    assert hard.eased([0, np.log(3), 0]).shares().quit == pytest.approx([0, 0.9 / 4**3, 0])


def test_a_forecast_of_real_levels_agrees_with_the_funnel(levels):
    people = {"offsets": [entry(levels[1], -2)], "learning": 0.02}
    blank = Forecast.of(Audience.model_validate(people), 2)
    with open_workers(1) as workers:
        shares = blank.with_levels(dict(enumerate(levels[:2])), 1500, 0, workers).shares()
    table = api.funnel(levels[:2], audience=people, games=1500).table
    assert shares.quit == pytest.approx(list(table.quit), abs=0.04) and shares.quit[1] > 0.05
