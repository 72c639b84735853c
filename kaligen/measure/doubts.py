"""The reasons to distrust a win rate."""

from typing import Literal

from kaligen.figures import Scope
from kaligen.measure.tally import Tally

FEW_GAMES = 30
FEW_LEVELS = 30
MANY_TIMEOUTS = 0.05
WIDE_INTERVAL = 0.2

Doubt = Literal["few games", "one level", "few levels", "wide interval", "many timeouts"]


def doubts_about(tally: Tally, scope: Scope) -> set[Doubt]:
    found: set[Doubt] = set()
    if tally.games_per_level < FEW_GAMES:
        found.add("few games")
    if scope == "population" and len(tally.levels) < FEW_LEVELS:
        found.add("one level" if len(tally.levels) == 1 else "few levels")
    # Few games or levels already imply a wide interval, so it is not reported twice.
    if not found and tally.estimate("win_rate", scope).width > WIDE_INTERVAL:
        found.add("wide interval")
    if tally.value("timeout_rate") >= MANY_TIMEOUTS:
        found.add("many timeouts")
    return found
