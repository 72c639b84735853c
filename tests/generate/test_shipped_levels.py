"""When one of these fails after a change to a profile or plan, see levels/README.md."""

from itertools import pairwise
from statistics import median

import pytest

import kaligen
from benchmarks.campaign_feel import LESSONS, Feel
from kaligen.balance.campaign.builder import CampaignBuilder
from kaligen.balance.campaign.file import load_plan
from kaligen.balance.campaign.outdated import pin_faults
from kaligen.balance.campaign.variety import traits_of, variety_data
from kaligen.balance.search.stored import player_hash
from kaligen.engine.level import MECHANICS
from kaligen.formats.level_data import is_stale
from kaligen.formats.level_reading import load_levels
from kaligen.formats.profile import PROFILE_NAMES, load_profile
from kaligen.formats.replay import load_replays, play_replay
from kaligen.generate import generate_levels
from kaligen.generate.loading import load_sources
from kaligen.generate.outdated import outdated_warnings
from kaligen.measure.ranks import least_winning_score, level_ranks, tells_ranks_apart
from kaligen.measure.trials import Trial
from kaligen.players import load_player
from kaligen.solve.needs import unproved_needs
from kaligen.solve.solver import solve_level
from kaligen.workers import LocalWorkers
from tests.support import ROOT

LEVELS = ROOT / "levels"
PLAN = ROOT / "configs" / "campaign.yaml"


@pytest.mark.parametrize("name", PROFILE_NAMES)
def test_the_samples_are_the_profiles_first_levels(name):
    profile = load_profile(ROOT / "configs" / f"{name}.yaml")
    assert load_levels(LEVELS / "samples" / f"{name}.jsonl") == generate_levels(profile, 5)


def test_the_hand_drawn_level_can_be_won():
    (level,) = load_levels(LEVELS / "samples" / "hand-drawn.yaml")
    assert solve_level(level, first_win=True).verdict == "solved"


@pytest.fixture(scope="module")
def campaign():
    return load_levels(LEVELS / "campaign" / "levels.jsonl")


def test_the_campaign_is_its_plans(campaign):
    plan = load_plan(PLAN)
    assert not list(outdated_warnings(load_sources([LEVELS / "campaign"]), ROOT))
    assert not list(pin_faults(PLAN, LEVELS / "campaign"))
    builder = CampaignBuilder(plan, earlier=campaign)
    with LocalWorkers(1) as workers:
        assert not builder.rule_edits() and not builder.keep((), workers)
    assert not builder.slots_to_fill
    replays = load_replays(LEVELS / "campaign" / "replays.jsonl")
    for level, replay in zip(campaign, replays, strict=True):
        assert replay.level == level and not is_stale(level)
        assert level.measured["player_hash"] == player_hash(load_player(plan.player), level)
        assert play_replay(replay).status == "won"


def test_it_opens_with_a_lesson_for_each_mechanic_and_eases_in(campaign):
    assert [level.needs for level in campaign[:6]] == [(mechanic,) for mechanic in MECHANICS]
    for number, level in enumerate(campaign[:6], 1):
        assert not unproved_needs(level)
        assert solve_level(level, without=MECHANICS[number:]).verdict == "solved"
    rates = [level.measured["win_rate"] for level in campaign]
    assert len(rates) == 60 and 0.75 <= median(rates[20:50]) <= 0.85
    assert all(max(pair) > 0.5 for pair in pairwise(rates[6:]))


def test_neighbours_differ_in_kind(campaign):
    variety = variety_data(traits_of(campaign[6:]))
    assert not variety["same_layout_in_a_row"] and len(variety["layouts"]) >= 12
    assert sum(sorted(variety["targets"].values())[-2:]) <= 2 / 3 * 54


def test_its_ranks_are_round_and_reward_better_play(campaign):
    thresholds = list(map(level_ranks, campaign))
    assert not any(score % 100 for own in thresholds for score in own)
    assert [own[0] for own in thresholds] == list(map(least_winning_score, campaign))
    assert all(len(own) == 3 and tells_ranks_apart(own) for own in thresholds)
    novice, casual, greedy = (
        Trial(campaign, load_player(name), 1, "test", 20, ranks=thresholds)
        .count()
        .ranks[:, -1]
        .sum()
        for name in ("novice", "casual", "greedy")
    )
    assert 2 * novice < casual < greedy / 2


def test_it_feels_right_on_fresh_games():
    feel = Feel.of(LEVELS / "campaign", games=500, seed=2)
    hard, lengths = feel.hard, feel.by_level("mean_win_moves")
    assert hard.sum() >= 8 and feel.by_level("near_miss_rate")[hard].min() >= 0.55
    assert feel.greedy.level_win_rates()[0][hard].max() <= 0.9
    assert feel.pooled("close_win_rate", hard) >= 0.3 and feel.pooled("mean_drag") <= 9
    assert min(map(feel.main_causes.count, ("out_of_moves", "flooded"))) >= 15
    assert lengths.min() >= 8 and lengths.max() <= 35 and min(feel.finales) > 0
    assert feel.third_stars.min() > 0 and feel.third_stars.max() <= 0.5


def test_it_keeps_the_default_audience():
    table = kaligen.funnel(LEVELS / "campaign", games=400).table
    assert table["passed"].iloc[-1] >= 0.7
    assert table["quit"][:LESSONS].max() <= 0.015 and table["quit"].max() <= 0.03
