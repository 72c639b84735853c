"""Under a tight move limit the dial hurries. Under any other, nothing changes."""

import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import kaligen as api
from benchmarks.soundness import KEY, Cell
from benchmarks.workloads import profile_like
from kaligen.engine.records import decode_level
from kaligen.engine.state import WON
from kaligen.formats.flags import parse_vary
from kaligen.formats.level_settings import apply_settings
from kaligen.players import load_player
from kaligen.players.games import play_games
from kaligen.players.hurry import is_tight
from tests.support import CASES

GREEDY = load_player("greedy")
CALM = replace(GREEDY, hurries=False)


def win_rate(player, levels):
    return np.mean(play_games(levels, player, KEY, 0, 1)["status"] == WON)


@pytest.mark.parametrize(
    "cell",
    [Cell(16, "plain", 2, 8, 1.4), Cell(16, "plain", 4, 3, 1.4), Cell(12, "plain", 2, 5, 1.2)],
)
def test_the_ladder_holds_where_tidying_would_turn_it_round(cell):
    levels = cell.levels(80)
    rates = [win_rate(load_player(name), levels) for name in ("novice", "casual", "greedy")]
    assert all(lower < higher for lower, higher in pairwise(rates))
    assert rates[-1] > win_rate(CALM, levels) + 0.25


@pytest.mark.parametrize(("side", "rate"), [(8, 2), (12, 2), (8, 0)])
def test_play_and_version_change_only_where_the_limit_is_tight(side, rate):
    level = Cell(side, "plain", rate, 3).levels(1)
    least_loose = 3 * np.count_nonzero(level["asks"]) - 8 + (side * side - 64) // 8
    for limit, tight in ((least_loose, False), (least_loose // 2, rate > 0)):
        level["rules"]["max_moves"] = limit
        hurried, calm = (play_games(level, player, KEY, 0, 30) for player in (GREEDY, CALM))
        assert np.array_equal(hurried, calm) != tight
        assert (GREEDY.version_at(decode_level(level[0])) == 3) == tight
    for limit in (least_loose - 1, least_loose):
        level["rules"]["max_moves"] = limit
        assert is_tight(decode_level(level[0])) == (rate > 0 and limit < least_loose)


def test_one_more_move_costs_no_wins_where_the_hurry_ends():
    level = Cell(16, "plain", 2, 2).levels(1)
    least_loose, rates = 3 * np.count_nonzero(level["asks"]) + 16, []
    for limit in (least_loose - 1, least_loose):
        level["rules"]["max_moves"] = limit
        rates.append(np.mean(play_games(level, GREEDY, KEY, 0, 200)["status"] == WON))
    assert rates[1] >= rates[0] - 0.01


def test_a_style_of_its_own_is_kept(write):
    def own(weights):
        return load_player(write("mine.yaml", f"format: kali-player/1\nweights: {{{weights}}}\n"))

    assert own("embellishment: 2000").hurries and not own("slack: 400").hurries
    level = apply_settings(api.load_levels(CASES / "medium.jsonl")[0], {"max_moves": 20})
    versions = {"novice": 3, "skill=1.5": 3, "planner": 3, "tidier": 1, "farmer": 1, "random": 1}
    assert {name: load_player(name).version_at(level) for name in versions} == versions


def test_a_profile_is_tight_if_any_of_its_levels_can_be():
    profiles = [api.load_profile(name) for name in ("easy", "normal", "hard", "master", "lesson")]
    assert not any(map(is_tight, profiles))
    for pack in ("light", "medium", "heavy"):
        assert not any(map(is_tight, api.load_levels(CASES / f"{pack}.jsonl")))
    assert is_tight(profile_like("medium", max_moves=45))
    profile = profile_like("medium", max_moves=46)
    assert not is_tight(profile)
    for vary in ("max_moves=45:90", "targets.count=1:4", "board.width=8:12"):
        assert is_tight(profile, parse_vary([vary]))


@pytest.mark.parametrize(("limit", "version"), [(20, 3), (100, 2)])
def test_a_run_records_the_version_that_played_it(kaligen, tmp_path, limit, version):
    flags = ("--count", "2", "--games", "2", "--players", "casual", "--quick", "--out", "run")
    kaligen("simulate", "normal", "--set", f"max_moves={limit}", *flags)
    summary = json.loads((tmp_path / "run" / "summary.json").read_bytes())
    assert summary["versions"]["players"] == summary["players"]["casual"]["version"] == version
