"""Small levels whose games are known by heart."""

from dataclasses import replace

from kaligen.engine.level import Level, Target
from kaligen.formats.replay import replay_from_data
from tests.support import read_cases

AWKWARD_NAME = "</script><b>$5_$ =1+1 a|b [red] 木工 ../x"

SHAPED = Level(
    name="shaped",
    board=("_C.._", ".H_S.", ".....", "....x", "....."),
    targets=(Target("a4", ("CH", "HC")), Target("c4", ("SP", "PS"))),
)
"""It has corners cut off, a hole, and two targets that touch."""


def rule_replay(name):
    return replay_from_data(next(c for c in read_cases("rules") if c["level"]["name"] == name))


def quick_win(**changes):
    """Won by WINNING_MOVES, whatever spawns."""
    return replace(rule_replay("last-target-ends-the-chain-at-two").level, **changes)


def two_targets(**changes):
    """WINNING_MOVES complete one target here, and earn a special move."""
    return replace(rule_replay("special-spares-locked-pieces-and-knots").level, **changes)


WINNING_MOVES = ("f2-d2", "b1-e5")


def rescored(**changes):
    """WINNING_MOVES score 100 and 1,000, 120 for the link, 2,000 for the win and 800 for moves."""
    level = quick_win(**{"ranks": (2000, 4000, 5000), **changes})
    rules = {"move_cost": 0, "win": 2000, "spare_move": 100, "chain": "flat", "link": 120}
    return replace(level, rules=replace(level.rules, max_moves=10, **rules))
