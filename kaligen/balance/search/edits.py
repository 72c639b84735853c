"""A level with a square changed, and what such a change does to its win rate."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kaligen.drawing.themes import CRAFTS
from kaligen.engine.checks import check_level
from kaligen.engine.level import EMPTY, GAP, KINDS, KNOTS, PIECES, Level, Target, Theme
from kaligen.engine.notation import parse_square
from kaligen.errors import InputError
from kaligen.measure.counting import won
from kaligen.measure.differences import paired_difference
from kaligen.measure.intervals import Estimate
from kaligen.measure.trials import Trial, play_all
from kaligen.progress import SILENT, Progress
from kaligen.workers import Workers

Wins = NDArray[np.bool_]
"""Whether each game of one level was won."""


@dataclass(frozen=True, order=True)
class Edit:
    """On the board, `letter` is a piece, a knot or EMPTY. In a target, it is the kind asked for."""

    square: str
    letter: str
    layer: Literal["board", "target"] = "board"

    def before(self, level: Level) -> str:
        """The letter that this edit replaces."""
        row, column = parse_square(self.square)
        if row >= level.height or column >= level.width or level.board[row][column] == GAP:
            raise InputError(f"level {level.name!r} has no square {self.square}")
        if self.layer == "board":
            return level.board[row][column]
        for target in level.targets:
            for *place, kind in target.squares():
                if place == [row, column]:
                    return kind
        raise InputError(f"{self.square} is in no target of level {level.name!r}")

    def sentence(self, level: Level) -> str:
        """The edit in words, such as `c3 gains a plain knot`. `level` is as it was before it."""
        before = self.before(level)
        if self.layer == "target":
            names = CRAFTS[level.theme].names
            return f"{self.square} asks for {names[self.letter]} instead of {names[before]}"
        if before == EMPTY:
            return f"{self.square} gains {thing_name(self.letter, level.theme)}"
        old = thing_name(before, level.theme)
        if self.letter == EMPTY:
            return f"{self.square} loses {old}"
        return f"{self.square} has {thing_name(self.letter, level.theme)} instead of {old}"


def thing_name(letter: str, theme: Theme) -> str:
    """What a theme calls a piece or a knot."""
    craft = CRAFTS[theme]
    if letter in KNOTS:
        return f"a {'plain' if letter == KNOTS[-1] else craft.names[letter.upper()]} {craft.knot}"
    name = f"{craft.names[letter]} piece" if letter in KINDS else craft.names[letter].lower()
    return f"{'an' if name[0] == 'e' else 'a'} {name}"


def apply_edits(level: Level, edits: Iterable[Edit], *, check: bool = True) -> Level:
    """The edited level. Its `origin` and `measured` are dropped, since they no longer hold.

    An unsound result raises InputError. For many levels it is quicker to turn `check` off and
    pass them all to `problems_of_each`.
    """
    board, targets = level.board, level.targets
    for edit in edits:
        edit.before(level)
        row, column = parse_square(edit.square)
        allowed = KINDS if edit.layer == "target" else EMPTY + PIECES + KNOTS
        if edit.letter not in tuple(allowed):
            raise InputError(f"{edit.square}: found {edit.letter!r}; expected one of {allowed}")
        if edit.layer == "board":
            board = _with_letter(board, row, column, edit.letter)
        else:
            targets = tuple(_asking(each, row, column, edit.letter) for each in targets)
    edited = replace(level, board=board, targets=targets, origin=None, measured=None)
    if check:
        check_level(edited)
    return edited


def _with_letter(rows: Sequence[str], row: int, column: int, letter: str) -> tuple[str, ...]:
    return (*rows[:row], rows[row][:column] + letter + rows[row][column + 1 :], *rows[row + 1 :])


def _asking(target: Target, row: int, column: int, kind: str) -> Target:
    if all(square[:2] != (row, column) for square in target.squares()):
        return target
    top, left = parse_square(target.at)
    return replace(target, pattern=_with_letter(target.pattern, row - top, column - left, kind))


class Effect(NamedTuple):
    """What comes of playing a variant in place of a level."""

    change: Estimate
    """The change in the win rate."""
    wins: Wins
    """Which of the variant's games were won."""


def play_variants(
    trial: Trial, variants: Iterable[Level], workers: Workers, progress: Progress = SILENT
) -> Iterator[Wins]:
    """The trial's games on each variant. Variants that share a `seed` meet the same streams."""
    trials = (replace(trial, levels=[variant], names=None) for variant in variants)
    return (won(rows)[0] for rows in play_all(trials, workers, progress))


def paired_change(before: Wins, after: Wins) -> Estimate:
    return paired_difference(before[None], after[None], "these_levels", is_rate=True)


def negated(change: Estimate) -> Estimate:
    """The same difference, taken the other way round."""
    low, high = (None if end is None else 0 - end for end in (change.high, change.low))
    return Estimate(0 - change.value, low, high, change.error)


def paired_effects(
    trial: Trial, variants: Iterable[Level], workers: Workers, progress: Progress = SILENT
) -> tuple[Wins, list[Effect]]:
    """The wins of a trial of one level, and the effect of each variant on the same seeds."""
    (rows,) = play_all([trial], workers, progress)
    (before,) = won(rows)
    played = play_variants(trial, variants, workers, progress)
    return before, [Effect(paired_change(before, after), after) for after in played]
