import pytest

from kaligen import wording
from kaligen.measure.intervals import Estimate
from kaligen.report.colours import player_colour, player_colours


@pytest.mark.parametrize(
    ("rate", "text"),
    [
        (0, "0%"),
        (1, "100%"),
        (0.724, "72%"),
        (0.998, "99.8%"),
        (0.0004, "0.04%"),
        (1e-7, "<0.01%"),
        (1 - 1e-7, ">99.99%"),
        (None, "-"),
    ],
)
def test_only_an_exact_rate_reads_as_never_or_always(rate, text):
    assert wording.percent(rate) == text


@pytest.mark.parametrize(
    ("spell", "estimate", "text"),
    [
        (wording.rate, Estimate(0.72, 0.69, 0.75), "72% (69-75%)"),
        (wording.rate, Estimate(0.721, 0.718, 0.724), "72.1% (71.8-72.4%)"),
        (wording.rate, Estimate(0.72), "72%"),
        (wording.rate, Estimate(0.9999, 0.96, 0.999999), "99.99% (96-100%)"),
        (wording.mean, Estimate(-1234.4, -1300, -1168), "-1,234 (-1,300 to -1,168)"),
        (wording.rate_change, Estimate(-0.11, -0.13, -0.09), "-11 points (-13 to -9)"),
        (wording.rate_change, Estimate(-0.001, -0.04, 0.04), "0 points (-4 to +4)"),
        (wording.mean_change, Estimate(2.5, -0.01, 5), "+2.5 (0.0 to +5.0)"),
    ],
)
def test_estimates(spell, estimate, text):
    assert spell(estimate) == text


def test_a_change_without_an_interval_is_never_beyond_noise():
    changes = [Estimate(5), Estimate(5, -1, 11), Estimate(5, 1, 9), Estimate(-5, -9, -1)]
    assert [change.is_significant for change in changes] == [False, False, True, True]


def test_lists_and_long_names():
    assert [wording.listed("abcde"[:n], 3) for n in (1, 3, 5)] == [
        "a",
        "a, b and c",
        "a, b, c and 2 more",
    ]
    assert wording.shortened("a-very-long-name-0042", 15) == "a-very...e-0042"


def test_a_player_keeps_its_colour_in_any_company():
    for player in ("casual", "skill=0.6"):
        assert player_colours(["greedy", player, "novice"])[player] == player_colour(player)


def test_many_players_have_different_colours():
    players = ["random", "greedy", *(f"skill=0.{n}" for n in range(14))]
    assert len(set(player_colours(players).values())) == len(players)
