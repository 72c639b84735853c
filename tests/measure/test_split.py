import numpy as np
import pytest

from kaligen.measure.skill import CAUSES, split_outcome


def made_up(rng, levels, board, luck, streams=8):
    """A game's chance is 0.5, plus or minus `board` by level and `luck` by stream, plus skill.

    Its variance is then 0.25, of which board**2 and luck**2 are theirs and the rest the player's.
    """
    chance = (
        0.5
        + rng.choice([-board, board], (levels, 1, 1, 1))
        + rng.choice([-luck, luck], (levels, streams, 1, 1))
        + np.linspace(-1, 1, 6) * (0.5 - board - luck)
    )
    return rng.random((levels, streams, 2, 6)) < chance


@pytest.mark.parametrize(("board", "luck"), [(0.3, 0.1), (0.1, 0.3), (0, 0), (0.5, 0), (0, 0.5)])
def test_known_parts_are_recovered(board, luck):
    won = made_up(np.random.default_rng(0), 3000, board, luck)
    shares = split_outcome(won, np.zeros(3000, bool))
    expected = [4 * board**2, 4 * luck**2, 1 - 4 * board**2 - 4 * luck**2]
    assert [shares[cause].value for cause in CAUSES] == pytest.approx(expected, abs=0.015)


def test_the_intervals_hold_the_known_parts():
    rng, truth = np.random.default_rng(0), {"board": 0.16, "spawn_luck": 0.16, "player": 0.68}
    splits = [split_outcome(made_up(rng, 60, 0.2, 0.2), np.zeros(60, bool)) for _ in range(300)]
    for cause, share in truth.items():
        assert 0.9 <= np.mean([s[cause].low <= share <= s[cause].high for s in splits]) <= 0.99


def test_a_board_or_stream_counts_even_if_it_suits_only_some_players():
    rng = np.random.default_rng(0)
    chance = (
        0.5 + rng.choice([-0.2, 0.2], (3000, 1, 1, 3)) + rng.choice([-0.3, 0.3], (3000, 8, 1, 3))
    )
    shares = split_outcome(rng.random((3000, 8, 2, 3)) < chance, np.zeros(3000, bool))
    assert [shares[cause].value for cause in CAUSES] == pytest.approx([0.16, 0.36, 0.48], abs=0.015)


def test_fixed_spawns_leave_no_luck():
    shares = split_outcome(made_up(np.random.default_rng(0), 50, 0.3, 0), np.ones(50, bool))
    assert shares["spawn_luck"].value == 0


def test_what_cannot_be_known_is_left_out():
    assert split_outcome(np.ones((5, 8, 2, 6), bool), np.zeros(5, bool)) == {}
    one_level = made_up(np.random.default_rng(0), 1, 0, 0.3, streams=2000)
    shares = split_outcome(one_level, np.zeros(1, bool))
    assert list(shares) == ["spawn_luck", "player"]
    assert shares["spawn_luck"].value == pytest.approx(0.36, abs=0.03)
