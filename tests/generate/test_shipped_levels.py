"""When one of these fails after a change to a profile or plan, see levels/README.md."""

import pytest

from kaligen.formats.level_data import is_stale
from kaligen.formats.level_reading import load_levels
from kaligen.formats.plan import load_plan
from kaligen.formats.profile import PROFILE_NAMES, load_profile
from kaligen.formats.replay import load_replays, play_replay
from kaligen.generate import generate_levels
from kaligen.generate.outdated import outdated_warnings
from kaligen.generate.sources import load_sources
from kaligen.solve.solver import solve_level
from tests.support import ROOT

LEVELS = ROOT / "levels"


@pytest.mark.parametrize("name", PROFILE_NAMES)
def test_the_samples_are_the_profiles_first_levels(name):
    profile = load_profile(ROOT / "configs" / f"{name}.yaml")
    assert load_levels(LEVELS / "samples" / f"{name}.jsonl") == generate_levels(profile, 5)


def test_the_hand_drawn_level_can_be_won():
    (level,) = load_levels(LEVELS / "samples" / "hand-drawn.yaml")
    assert solve_level(level, first_win=True).verdict == "solved"


def test_the_campaign_is_its_plans():
    plan = load_plan(ROOT / "configs" / "campaign.yaml")
    sources = load_sources([LEVELS / "campaign"])
    assert not list(outdated_warnings(sources, ROOT))
    replays = load_replays(LEVELS / "campaign" / "replays.jsonl")
    for slot, level, replay in zip(plan.slots, sources[0], replays, strict=True):
        low, high = plan.band(slot)
        assert low <= level.measured["win_rate_low"] < level.measured["win_rate_high"] <= high
        assert replay.level == level and not is_stale(level)
        assert play_replay(replay).status == "won"
