"""Without spawns, the strongest players do not throw a level away."""

import pytest

from kaligen import Level, Rules, Target, simulate_games

# The tempting group takes four of the five S, of which the target needs three.
TEMPTING = Level(
    board=("cPSSP", ".HSCP", "CCCPp", ".CSPS", ".CPcC"),
    targets=(Target("a1", ("SS", "PS")),),
    rules=Rules(spawn_rate=0, max_moves=100),
)


@pytest.mark.parametrize("player", ["expert", "planner"])
def test_it_keeps_the_pieces_that_a_target_needs(player):
    assert (simulate_games(TEMPTING, player, games=3).status == "won").all()
