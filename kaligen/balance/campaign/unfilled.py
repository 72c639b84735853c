"""Why a slot stays unfilled, and which later slots are then not worth a search."""

from collections import defaultdict
from dataclasses import replace

from kaligen.balance.search.criteria import Criteria, Rejection, main_obstacle, reasons_text
from kaligen.balance.search.level_search import Found, LevelSearch

_FOR_A_LESSON = "Few boards need that. It takes a small, crowded one, as the profile lesson gives"
_ADVICE = {
    Rejection.TOO_EASY: "Allow harder settings under vary or stages, or raise the curve there",
    Rejection.TOO_HARD: "Allow easier settings under vary or stages, or lower the curve there",
    Rejection.UNBUILDABLE: "Narrow the ranges under vary to settings that fit the board",
    Rejection.DITHERING: "Allow more spawns, or set a max_moves that is meant to bind",
    Rejection.UNWINNABLE: "Allow more moves, or fewer targets",
    Rejection.NOT_NEEDED: _FOR_A_LESSON,
    Rejection.UNPROVED: _FOR_A_LESSON,
    Rejection.NEEDS_MORE: "Name fewer mechanics under the stage's without, or allow more moves",
    Rejection.PAR_TOO_LOW: "Lower the stage's par, or allow more targets",
    Rejection.PAR_TOO_HIGH: "Raise the stage's par, or allow fewer targets",
}
# Another place on the curve may end a conflict with the win rate, so this many slots are tried.
_TRIES_ALONG_THE_CURVE = 2


def why_unfilled(criteria: Criteria, found: Found) -> str:
    if found.conflict:
        return (
            f"none of {found.rejections.total():,} candidates met every aim. {found.conflict}. "
            "Widen a band, or allow more under vary"
        )
    asked = []
    if aim := criteria.win_rate:
        low, high = (round(100 * end, 1) for end in aim.band)
        asked.append(f" with a confirmed win rate of {low:g}-{high:g}%")
    if criteria.par:
        asked.append(f" at a par of {criteria.par.low}-{criteria.par.high}")
    if criteria.needs:
        asked.append(f" only by using {' and '.join(criteria.needs)}")
    if criteria.without:
        asked.append(f" without {' or '.join(criteria.without)}")
    advice = _ADVICE.get(main_obstacle(found.rejections), "Widen the tolerance or vary")
    return (
        f"none of {found.rejections.total():,} candidates was solvable{','.join(asked)} "
        f"({reasons_text(found.rejections)}). {advice}"
    )


class Conflicts:
    """The slots whose aims could not be met, since the last like them that was filled."""

    def __init__(self) -> None:
        self._failed: dict[str, list[tuple[LevelSearch, Found]]] = defaultdict(list)

    def note(self, search: LevelSearch, found: Found) -> None:
        if found.conflict:
            self._failed[_asked(search)].append((search, found))
        elif found.level:
            self._failed.pop(_asked(search), None)

    def ruling_out(self, search: LevelSearch) -> int | None:
        """An earlier slot that asked as much of the same settings in vain."""
        failed, goals = self._failed[_asked(search)], search.criteria.aim.goals
        for earlier, found in failed:
            if found.conflict and all(goal in goals for goal in found.conflict.goals):
                return earlier.place
        return failed[-1][0].place if len(failed) >= _TRIES_ALONG_THE_CURVE else None


def _asked(search: LevelSearch) -> str:
    """All that a search asks for, but for the curve."""
    criteria = replace(search.criteria, win_rate=None)
    return repr((search.profile.settings_hash, search.held, search.vary, criteria))
