"""Whether a level needs a mechanic: it can be won, and is proved unwinnable without it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kaligen.engine.game import Game
from kaligen.engine.level import Level, Mechanic
from kaligen.solve.mechanics import mechanics_used, without_text
from kaligen.solve.solution import DEFAULT_BUDGET, Solution
from kaligen.solve.solver import decide


def objections(level: Level, needs: Sequence[Mechanic], budget: int) -> Iterator[Solution]:
    """The verdicts that speak against the level needing these mechanics. With none, it is proved.

    Each shows that no win was found at all, or that a win without one mechanic is not ruled out.
    """
    win = decide(level, (), budget)
    if win.verdict != "solved":
        yield win
        return
    used = mechanics_used(Game(level), win.moves)
    # The win at hand may already do without a mechanic, which saves that search.
    for mechanic in sorted(needs, key=used.__contains__):
        if mechanic not in used:
            yield replace(win, without=(mechanic,))
        elif (barred := decide(level, (mechanic,), budget)).verdict != "impossible":
            yield barred


def unproved_needs(level: Level, budget: int = DEFAULT_BUDGET) -> list[str]:
    """Prove `level.needs` again. Gives a sentence for each failure, without the level's name."""
    if not level.needs:
        return []
    faults = [_fault(level, each) for each in objections(level, level.needs, budget)]
    if level.spawns != "fixed" and level.rules.spawn_rate:
        faults.append(
            "its needs hold only on its own seed, but it deals fresh spawns for each attempt. "
            "Set spawns: fixed, or take out needs"
        )
    return faults


def _fault(level: Level, found: Solution) -> str:
    if not found.without:
        claim = f"it is said to need {', '.join(level.needs)}"
        if found.verdict == "impossible":
            return f"{claim}, but cannot be won at all: {found.reason}. Undo the edit"
        return f"{claim}, but may have no win at all: {found.reason}. Take out needs"
    (mechanic,) = found.without
    claim, barred = f"it is said to need {mechanic}", without_text(found.without)
    if found.verdict == "solved":
        return (
            f"{claim}, but {' '.join(found.moves)} wins {barred}. "
            f"Close that way, or take {mechanic} out of needs"
        )
    return (
        f"{claim}, but {found.nodes:,} nodes did not prove that it cannot be won {barred}. "
        f"Lower max_moves or crowd the board, or take {mechanic} out of needs"
    )
