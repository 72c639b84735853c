"""What makes a level sound. Kernels check nothing, so every level passes here first."""

import reprlib
from collections.abc import Iterator, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple, get_args

from kaligen.engine import level as limits
from kaligen.engine.level import EMPTY, KINDS, KNOTS, PIECES, Level, Rules, Spawns, Target, Theme
from kaligen.engine.notation import Place, parse_square, square_name
from kaligen.errors import InputError

KeyPath = tuple[str | int, ...]

_LETTERS = EMPTY + PIECES + KNOTS
_CHOICES = {"spawns": get_args(Spawns), "theme": get_args(Theme)}
_LEVELS_AT_ONCE = 4096
_WHOLE_RULES: dict[str, tuple[KeyPath, int, int]] = {
    "target4": (("score", "target4"), 0, limits.MAX_POINTS),
    "target6": (("score", "target6"), 0, limits.MAX_POINTS),
    "group4": (("score", "group4"), 0, limits.MAX_POINTS),
    "group6": (("score", "group6"), 0, limits.MAX_POINTS),
    "move_cost": (("score", "move"), 0, limits.MAX_POINTS),
    "special_threshold": (("special", "threshold"), 0, limits.MAX_POINTS),
    "special_clears": (("special", "clears"), 0, limits.MAX_CLEARS),
    "max_moves": (("max_moves",), 1, limits.MAX_MOVES),
}


class Problem(NamedTuple):
    path: KeyPath
    """The keys that lead to it in a level file."""
    message: str


def level_problems(level: Level) -> list[Problem]:
    return problems_of_each([level])[0]


def problems_of_each(levels: Sequence[Level]) -> list[list[Problem]]:
    """For many levels this is much quicker than `level_problems` on each."""
    # The levels of a pack share their rules. By identity, because to equality True is as good as 1.
    distinct = {id(level.rules): level.rules for level in levels}
    of_rules = {key: list(rules_problems(rules)) for key, rules in distinct.items()}
    problems = [[*of_rules[id(level.rules)], *_form_problems(level)] for level in levels]
    sound = [index for index, found in enumerate(problems) if not found]
    for start in range(0, len(sound), _LEVELS_AT_ONCE):
        batch = sound[start : start + _LEVELS_AT_ONCE]
        for place, squares in _complete_at_start([levels[index] for index in batch]).items():
            message = (
                f"a target or group is already complete on {', '.join(squares)}; "
                "a level must start with nothing complete"
            )
            problems[batch[place]].append(Problem(("board",), message))
    return problems


def check_level(level: Level) -> None:
    check_levels([level])


def check_levels(levels: Sequence[Level]) -> None:
    for level in levels:
        if not isinstance(level, Level):
            raise InputError(f"expected a Level, found {reprlib.repr(level)}")
    for level, problems in zip(levels, problems_of_each(levels), strict=True):
        if problems:
            path, message = problems[0]
            keys = ".".join(key for key in path if isinstance(key, str))
            raise InputError(f"level {level.name!r}: {keys}: {message}")


def check_seed(seed: int) -> int:
    for problem in _whole_problems(seed, (), 0, limits.MAX_SEED):
        raise InputError(f"a game's seed: {problem.message}")
    return int(seed)


def _complete_at_start(levels: Sequence[Level]) -> dict[int, list[str]]:
    import numpy as np

    from kaligen.engine.records import encode_levels
    from kaligen.engine.stepping import find_complete

    grids = np.zeros((len(levels), limits.MAX_SIDE, limits.MAX_SIDE), np.uint8)
    find_complete(encode_levels(levels), grids)
    squares: dict[int, list[str]] = {}
    for index, row, column in np.argwhere(grids).tolist():
        squares.setdefault(index, []).append(square_name(row, column))
    return squares


def _form_problems(level: Level) -> Iterator[Problem]:
    yield from _whole_problems(level.seed, ("seed",), 0, limits.MAX_SEED)
    for key, choices in _CHOICES.items():
        if (value := getattr(level, key)) not in choices:
            yield _found((key,), value, " or ".join(choices))
    shape_problems = list(_shape_problems(level.board))
    yield from shape_problems
    if _are_rows(level.board):
        yield from _letter_problems(level.board, _LETTERS, ("board",))
    yield from _targets_problems(level, on_board=not shape_problems)


def rules_problems(rules: Rules) -> Iterator[Problem]:
    rate = rules.spawn_rate
    if not (
        isinstance(rate, float | int | Real)
        and 0 <= rate <= limits.MAX_SPAWN_RATE
        and abs(rate * 1000 - round(rate * 1000)) < 1e-7
    ):
        allowed = f"a number from 0 to {limits.MAX_SPAWN_RATE} with at most three decimal places"
        yield _found(("rules", "spawn", "rate"), rate, allowed)
    yield from _weights_problems(rules.weights)
    for name, (keys, low, high) in _WHOLE_RULES.items():
        yield from _whole_problems(getattr(rules, name), ("rules", *keys), low, high)


def _weights_problems(weights: Sequence[int]) -> Iterator[Problem]:
    path = ("rules", "spawn", "weights")
    if not isinstance(weights, tuple | list) or len(weights) != len(PIECES):
        yield _found(path, weights, f"a weight for each of {', '.join(PIECES)}")
        return
    for letter, weight in zip(PIECES, weights, strict=True):
        yield from _whole_problems(weight, (*path, letter), 0, limits.MAX_WEIGHT)
    if not any(weights):
        yield Problem(path, "every weight is 0; at least one must be 1 or more")


def _whole_problems(value: Any, path: KeyPath, low: int, high: int) -> tuple[Problem, ...]:
    is_whole = type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))
    if is_whole and low <= value <= high:
        return ()
    return (_found(path, value, f"a whole number from {low} to {high}"),)


def _found(path: KeyPath, value: Any, allowed: str) -> Problem:
    return Problem(path, f"found {reprlib.repr(value)}; expected {allowed}")


def _are_rows(rows: Any) -> bool:
    return isinstance(rows, tuple | list) and all(isinstance(row, str) for row in rows)


def _shape_problems(board: Sequence[str]) -> Iterator[Problem]:
    if not _are_rows(board):
        yield _found(("board",), board, "a list of rows, each as text")
        return
    sides = f"expected {limits.MIN_SIDE} to {limits.MAX_SIDE}"
    if not limits.MIN_SIDE <= len(board) <= limits.MAX_SIDE:
        yield Problem(("board",), f"found {len(board)} rows; {sides}")
    yield from _ragged_problems(board, ("board",))
    if board and not limits.MIN_SIDE <= (width := _usual_length(board)) <= limits.MAX_SIDE:
        yield Problem(("board",), f"found {width} columns; {sides}")


def _usual_length(rows: Sequence[str]) -> int:
    lengths = [len(row) for row in rows]
    return max(dict.fromkeys(lengths), key=lengths.count)


def _ragged_problems(rows: Sequence[str], path: KeyPath) -> Iterator[Problem]:
    if len(set(map(len, rows))) > 1:
        usual = _usual_length(rows)
        for index, row in enumerate(rows):
            if len(row) != usual:
                message = (
                    f"ragged rows: row {index + 1}, {reprlib.repr(row)}, has {len(row)} squares; "
                    f"expected {usual} in every row"
                )
                yield Problem((*path, index), message)


def _letter_problems(rows: Sequence[str], letters: str, path: KeyPath) -> Iterator[Problem]:
    for index, row in enumerate(rows):
        if unknown := row.strip(letters):
            message = (
                f"unknown letter {unknown[0]!r} in row {index + 1}, column "
                f"{row.index(unknown[0]) + 1}; expected one of {' '.join(letters)}"
            )
            yield Problem((*path, index), message)


def _targets_problems(level: Level, *, on_board: bool) -> Iterator[Problem]:
    targets = level.targets
    if not isinstance(targets, tuple | list) or not all(isinstance(t, Target) for t in targets):
        yield _found(("targets",), targets, "a list of targets")
        return
    if not 1 <= len(targets) <= limits.MAX_TARGETS:
        message = f"found {len(targets)} targets; expected 1 to {limits.MAX_TARGETS}"
        yield Problem(("targets",), message)
    owners: dict[Place, int] = {}
    for index, target in enumerate(targets):
        path = ("targets", index)
        problems = list(_target_problems(target, path))
        yield from problems
        if problems or not on_board:
            continue
        places = [(row, column) for row, column, _ in target.squares()]
        height, width = level.height, level.width
        if any(row >= height or column >= width for row, column in places):
            last = square_name(height - 1, width - 1)
            message = f"the target at {target.at} leaves the board, which runs from a1 to {last}"
            yield Problem((*path, "at"), message)
        elif shared := [place for place in places if place in owners]:
            other = targets[owners[shared[0]]]
            message = (
                f"the targets at {other.at} and {target.at} overlap on {square_name(*shared[0])}"
            )
            yield Problem((*path, "at"), message)
        owners.update(dict.fromkeys(places, index))


def _target_problems(target: Target, path: KeyPath) -> Iterator[Problem]:
    try:
        parse_square(target.at)
    except InputError as error:
        yield Problem((*path, "at"), str(error))
    path = (*path, "pattern")
    if not _are_rows(target.pattern):
        yield _found(path, target.pattern, "a list of rows, each as text")
        return
    yield from _ragged_problems(target.pattern, path)
    yield from _letter_problems(target.pattern, KINDS + EMPTY, path)
    size = sum(len(line) - line.count(EMPTY) for line in target.pattern)
    if size not in limits.TARGET_SIZES:
        yield Problem(path, f"found a target of {size} squares; expected 4 or 6")
    elif not _is_connected(target.pattern):
        yield Problem(path, "the target's squares are not connected; each must join along an edge")


def _is_connected(pattern: Sequence[str]) -> bool:
    if EMPTY not in "".join(pattern) and all(pattern):
        return True
    unseen = {(row, column) for row, column, _ in Target("a1", tuple(pattern)).squares()}
    frontier = [unseen.pop()]
    for row, column in frontier:
        near = unseen & {(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)}
        unseen -= near
        frontier.extend(near)
    return not unseen
