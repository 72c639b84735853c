"""`tune --audience` aims at the win rate that a funnel then forecasts."""

import json
from pathlib import Path

import pytest

import kaligen as api
from kaligen.balance.funnel.file import Audience
from kaligen.balance.funnel.offsets import level_content
from kaligen.balance.tune.stand_in import StandIn
from kaligen.measure.intervals import Estimate
from tests.balance.test_tune_level import BOSS, SMALL

ENTRY = {"level": BOSS.name, "offset": -1.5, **level_content(BOSS)}
PEOPLE = {"skill": {"mean": 0.65}, "offsets": [ENTRY]}


def test_a_level_is_tuned_for_the_people_who_found_it_harder(kaligen, write):
    api.write_levels([BOSS], "boss.yaml")
    write("people.json", json.dumps(PEOPLE))
    command = "tune", "boss.yaml", "--audience", "people.json", "--win-rate", 0.4, *SMALL
    said = kaligen(*command, "--vary", "max_moves=5:80", "--out", "eased.yaml", "--report", "r")
    assert "the audience to win 40%" in said.stdout and "to carry over: boss" in said.stdout
    data = json.loads(Path("r/tune.json").read_bytes())
    assert data["audience_win_rate"] == pytest.approx(0.4, abs=0.064) and data["win_rate"] > 0.7
    forecast = api.funnel("eased.yaml", audience="people.json", games=2000).table
    assert forecast.win_rate[0] == pytest.approx(data["audience_win_rate"], abs=0.06)
    both = kaligen(*command, "--player", "greedy", "--out", "other.yaml", status=2)
    assert "--player or --audience, not both" in both.stderr


def test_a_profile_gets_no_offset_and_an_interval_as_wide_as_the_known_ones():
    alike = Audience.model_validate(PEOPLE | {"skill": {"mean": 0.65, "spread": 0}})
    bots = Estimate(0.5, 0.5, 0.5)
    level, profile = (StandIn.of(alike, each) for each in (BOSS, api.load_profile("normal")))
    assert level.player.name == profile.player.name == "skill=0.65"
    assert level.win_rate(bots).value == pytest.approx(0.1824, abs=1e-3)
    rate = profile.win_rate(bots)
    assert (rate.value, rate.low, rate.high) == pytest.approx((0.5, 0.05, 0.95), abs=1e-3)


def test_those_who_reach_a_level_are_stronger_than_its_average_attempt():
    played = Audience.model_validate({"offsets": [ENTRY | {"skill": 0.7, "bots": 1}]})
    assert 0.71 <= StandIn.of(played, BOSS).skill <= 0.74
