"""Which of several columns holds the level, such as `level`, the player's own, and `level_id`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

from kaligen.balance.calibrate.analytics.cells import NULLS
from kaligen.balance.calibrate.analytics.columns import PROGRESSION, bare, is_among
from kaligen.balance.calibrate.analytics.level_names import LevelFinder
from kaligen.caller import argument
from kaligen.formats.problems import file_error, shown

Groups = Mapping[tuple[str, ...], int]
"""How many rows have each combination of cells in those columns."""


def choose_level(
    file: str, names: Sequence[str], groups: Groups, finder: LevelFinder | None
) -> tuple[str, str | None]:
    """The column that matches the levels, and a warning if another matches too."""
    match = cache(finder.match) if finder else lambda _: None
    filled = [at for at in range(len(names)) if any(it[at] not in NULLS for it in groups)] or [0]
    kinds: list[Counter[str]] = [Counter() for _ in names]
    for cells, rows in groups.items():
        for at, cell in enumerate(cells):
            if cell not in NULLS:
                kinds[at][found[0] if (found := match(cell)) else "none"] += rows
    matching = [at for at in filled if kinds[at]["none"] < kinds[at].total() / 2]
    # A few stray cells do not make a column of levels.
    matching = [at for at in matching if kinds[at].total() * 100 >= max(map(Counter.total, kinds))]
    named = [at for at in matching if kinds[at]["name"] > kinds[at]["number"]]
    if not named and len(filled) > 1 and is_among(names[filled[0]], PROGRESSION):
        whole = [at for at in matching if all(_settles(groups, at, other) for other in filled)]
        if finder and not whole:
            message = (
                f"with {names[filled[1]]}, the first part may be a world. Say which is the level"
            )
            raise file_error(file, None, f"{message}: {argument('columns', 'level=NAME')}")
        return names[(whole or filled)[-1]], None
    first, *others = matching or filled
    if named:
        places = (
            [found and found[1] for found in (match(it[first]), match(it[named[0]]))]
            for it in groups
        )
        return names[first if all(ours == theirs for ours, theirs in places) else named[0]], None
    # A level has one id. A player's own level goes with many.
    rivals = [at for at in others if bare(names[at]).startswith("level")]
    rivals = [at for at in rivals if not _settles(groups, first, at)]
    if not matching or not rivals or bare(names[first]) != "level":
        return names[first], None
    advice = argument("columns", f"level={names[first]}")
    doubt = (
        f"both {shown(names[first])} and {shown(names[rivals[0]])} could number the levels, and "
        f"the first is taken for the player's own. If it is not, add {advice}"
    )
    return names[rivals[0]], doubt


def _settles(groups: Groups, one: int, other: int) -> bool:
    """Whether each value of one column always goes with the same value of the other."""
    pairs = {
        (it[one], it[other]) for it in groups if it[one] not in NULLS and it[other] not in NULLS
    }
    return len(pairs) == len(dict(pairs))
