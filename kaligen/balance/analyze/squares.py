"""What each knot, piece and target of a level is worth: the same seeds, played without it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from kaligen.balance.search.edits import Edit, Wins, apply_edits, negated, paired_effects
from kaligen.engine.checks import problems_of_each
from kaligen.engine.level import EMPTY, KNOTS, PIECES, Level
from kaligen.engine.notation import square_name
from kaligen.measure.intervals import Estimate, binomial_rate
from kaligen.measure.trials import Trial
from kaligen.progress import Progress
from kaligen.workers import Workers

FALSE_EFFECTS = 0.05
"""The greatest chance that luck alone puts anything on a level's map."""


@dataclass(frozen=True)
class Thing:
    kind: Literal["knot", "piece", "target"]
    letters: str
    """For a target, its pattern's rows with slashes between."""
    squares: tuple[str, ...]
    worth: Estimate | None = None
    """The win rate with the thing less that without. None if the level is invalid without it."""
    is_clear: bool = False
    """Whether the worth is beyond chance, given how many things were tried."""

    def to_data(self) -> dict[str, Any]:
        worth = self.worth.to_data("worth") if self.worth else {}
        return {
            "kind": self.kind,
            "letters": self.letters,
            "squares": list(self.squares),
            **dict.fromkeys(("worth", "worth_low", "worth_high")) | worth,
            "clear": self.is_clear,
        }


@dataclass(frozen=True)
class SquareMap:
    level: Level
    games: int
    """How many games were played without each thing."""
    win_rate: Estimate
    things: list[Thing]

    @property
    def clear(self) -> list[tuple[Thing, Estimate]]:
        """The things whose worth is beyond chance, the largest first."""
        found = [(thing, thing.worth) for thing in self.things if thing.is_clear and thing.worth]
        return sorted(found, key=lambda pair: -abs(pair[1].value))

    def to_data(self) -> dict[str, Any]:
        return {
            "level": self.level.name,
            "games": self.games,
            **self.win_rate.to_data("win_rate"),
            "things": [thing.to_data() for thing in self.things],
        }


def map_squares(level: Level, trial: Trial, workers: Workers, progress: Progress) -> SquareMap:
    """`trial` says who plays how many games, on which seeds."""
    things, variants = map(list, zip(*_removals(level), strict=True))
    sound = [place for place, found in enumerate(problems_of_each(variants)) if not found]
    trial = replace(trial, levels=[level], names=None)
    progress.start(f"Mapping the squares of {level.name}", (len(sound) + 1) * trial.games)
    wins, effects = paired_effects(trial, [variants[place] for place in sound], workers, progress)
    clear = beyond_chance(wins, [effect.wins for effect in effects])
    for place, (change, _), is_clear in zip(sound, effects, clear, strict=True):
        things[place] = replace(things[place], worth=negated(change), is_clear=is_clear)
    return SquareMap(level, trial.games, binomial_rate(int(wins.sum()), trial.games), things)


def beyond_chance(wins: Wins, variants: Sequence[Wins]) -> list[bool]:
    """McNemar's exact test of each variant, with Holm's allowance for making several."""
    from scipy.special import bdtr

    chances = []
    for after in variants:
        gained, lost = int((after & ~wins).sum()), int((wins & ~after).sum())
        chances.append(2 * float(bdtr(min(gained, lost), gained + lost, 0.5)))
    clear = [False] * len(chances)
    for passed, place in enumerate(np.argsort(chances, kind="stable").tolist()):
        if chances[place] > FALSE_EFFECTS / (len(chances) - passed):
            break
        clear[place] = True
    return clear


def _removals(level: Level) -> Iterator[tuple[Thing, Level]]:
    for target in level.targets:
        squares = tuple(square_name(row, column) for row, column, _ in target.squares())
        others = tuple(each for each in level.targets if each != target)
        yield Thing("target", "/".join(target.pattern), squares), replace(level, targets=others)
    for row, line in enumerate(level.board):
        for column, letter in enumerate(line):
            if letter in KNOTS + PIECES:
                square = square_name(row, column)
                thing = Thing("knot" if letter in KNOTS else "piece", letter, (square,))
                yield thing, apply_edits(level, [Edit(square, EMPTY)], check=False)
