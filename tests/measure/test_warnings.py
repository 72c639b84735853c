"""The warnings that go with a win rate."""

from dataclasses import replace

import numpy as np
import pytest

from kaligen.engine.state import STUCK, TIMEOUT, WON
from kaligen.measure.counting import count_games
from kaligen.measure.performance import Performance
from kaligen.measure.tally import Tally
from kaligen.measure.warnings import Reading, find_warnings, is_dithering, is_weaker
from kaligen.players.games import GAME_ROW
from kaligen.report.warnings import warning_findings
from kaligen.simulate.archive import read_archive, write_archive


def games(*levels):
    """Each level as its games won, stuck, timed out on the way, and timed out getting nowhere."""
    rows = np.zeros((len(levels), sum(levels[0])), GAME_ROW)
    for row, counts in zip(rows, levels, strict=True):
        row["status"] = np.repeat([WON, STUCK, TIMEOUT, TIMEOUT], counts)
        row["idle"] = np.repeat([0, 80, 29, 30], counts)
    return count_games(rows)


def kinds(*readings):
    return [warning.kind for warning in find_warnings(readings)]


@pytest.mark.parametrize(
    ("level", "warned", "dithering"),
    [
        ((100, 100, 0, 0), False, False),
        ((100, 0, 100, 0), False, False),
        ((100, 0, 0, 100), True, True),
        ((100, 80, 0, 20), True, False),
        ((196, 0, 0, 4), False, False),
    ],
)
def test_a_meant_limit_is_told_from_no_progress(level, warned, dithering):
    tally = games(level)
    for counted in (tally, Performance.of(tally, "these_levels")):
        assert kinds(Reading(counted, "casual")) == ["no progress"] * warned
        assert is_dithering(counted) == dithering


def test_a_level_that_only_stalls_is_named_though_the_pack_is_sound():
    tally = games(*[(30, 10, 0, 0)] * 30, (20, 0, 0, 20))
    (found,) = find_warnings([Reading(tally, "casual", "pack", level_names=[*"a" * 30, "still"])])
    assert (found.kind, found.levels, found.value) == ("no progress on levels", ("still",), 0.5)
    assert "still" in warning_findings([found])[0].text


def test_stalls_are_stored_and_their_absence_is_known(tmp_path):
    tally, path = games((100, 0, 40, 60)), tmp_path / "counts.zip"
    older = replace(tally, lacks=frozenset({"stalled"}))
    write_archive(path, {"format": "kali-counts/1"}, [tally, older])
    new, old = read_archive(path, "kali-counts/1")[1]
    assert (new.stall_rate, old.stall_rate) == (0.3, None)
    assert kinds(Reading(old, "casual")) == ["many timeouts"]


def test_only_the_ladder_has_an_order():
    ladder = ["random", "skill=0", "novice", "casual", "greedy", "skill=1.5", "expert"]
    for place, player in enumerate(ladder):
        assert [other for other in ladder if is_weaker(player, other)] == ladder[place + 1 :]
    assert is_weaker("greedy", "planner")
    for pair in [("expert", "planner"), ("planner", "expert"), ("rusher", "greedy")]:
        assert not is_weaker(*pair)


def test_a_weaker_player_ahead_is_a_warning_only_on_the_same_levels():
    novice, greedy = Tally.of_wins(1000, [960]), Tally.of_wins(1000, [900])
    found = find_warnings([Reading(greedy, "greedy", "a"), Reading(novice, "novice", "a")])
    assert "novice beats greedy by 6.0 points on a" in warning_findings(found)[0].text
    assert not kinds(Reading(greedy, "greedy", "a"), Reading(novice, "novice", "b"))
    assert not kinds(Reading(novice, "greedy"), Reading(greedy, "novice"))


def test_a_reversal_on_one_level_is_named():
    novice, greedy = Tally.of_wins(100, [95, 40, 40]), Tally.of_wins(100, [50, 90, 90])
    pairs = ((novice, "novice"), (greedy, "greedy"))
    (found,) = find_warnings(Reading(*pair, level_names="abc") for pair in pairs)
    assert (found.kind, found.levels) == ("weaker player wins on levels", ("a",))


def test_equal_players_are_hardly_ever_called_reversed():
    luck, names = np.random.default_rng(0), ["level"] * 20
    alarms = sum(
        bool(
            find_warnings(
                Reading(Tally.of_wins(50, luck.binomial(50, 0.6, 20)), player, level_names=names)
                for player in ("novice", "casual", "greedy")
            )
        )
        for _ in range(300)
    )
    assert alarms <= 6


def test_levels_with_unequal_games_weigh_the_same():
    novice, greedy = Tally.of_wins([5000, 100], [4000, 10]), Tally.of_wins([100, 5000], [90, 1000])
    assert not kinds(Reading(novice, "novice"), Reading(greedy, "greedy"))
    assert not kinds(Reading(Tally.empty(2), "novice"), Reading(greedy, "greedy"))
