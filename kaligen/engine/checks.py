"""What makes a level sound. Kernels check nothing, so every level passes here first."""

import reprlib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from kaligen.engine import level as limits
from kaligen.engine.level import (
    BOARD_LETTERS,
    EMPTY,
    GAP,
    KINDS,
    MECHANICS,
    RULE_SETTINGS,
    SEED,
    SPAWNS,
    THEME,
    Level,
    Rules,
    Target,
)
from kaligen.engine.notation import Place, parse_square, places_around, square_name
from kaligen.engine.setting_types import SettingType, WeightsType
from kaligen.errors import InputError

KeyPath = tuple[str | int, ...]

_LEVELS_AT_ONCE = 4096


class Problem(NamedTuple):
    path: KeyPath
    """The keys that lead to the problem in a level file."""
    message: str


def level_problems(level: Level) -> list[Problem]:
    return problems_of_each([level])[0]


def problems_of_each(levels: Sequence[Level]) -> list[list[Problem]]:
    """For many levels this is much quicker than `level_problems` on each."""
    # The levels of a pack share their rules, so each set is checked once. They are told apart by
    # identity, because a faulty True would compare equal to a sound 1.
    distinct = {id(level.rules): level.rules for level in levels}
    of_rules = {key: list(_rules_problems(rules)) for key, rules in distinct.items()}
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
    for problem in _value_problems(seed, (), SEED):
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
    for key, allowed in (("seed", SEED), ("spawns", SPAWNS), ("theme", THEME)):
        yield from _value_problems(getattr(level, key), (key,), allowed)
    shape_problems = list(_shape_problems(level.board))
    yield from shape_problems
    if _are_rows(level.board):
        yield from _letter_problems(level.board, BOARD_LETTERS, ("board",))
    yield from _targets_problems(level, on_board=not shape_problems)
    if level.ranks != () and not _are_ranks(level.ranks):
        rising = f"up to {limits.MAX_RANKS} whole scores, each above the one before"
        yield _found(("ranks",), level.ranks, rising)
    if not isinstance(level.needs, tuple | list) or any(n not in MECHANICS for n in level.needs):
        yield _found(("needs",), level.needs, f"a list of some of {', '.join(MECHANICS)}")
    for key, longest in (("title", limits.MAX_TITLE_LENGTH), ("idea", limits.MAX_IDEA_LENGTH)):
        text = getattr(level, key)
        if not (text is None or (isinstance(text, str) and text.strip() and len(text) <= longest)):
            yield _found((key,), text, f"text of 1 to {longest} characters")


def _are_ranks(ranks: Any) -> bool:
    return (
        isinstance(ranks, tuple | list)
        and len(ranks) <= limits.MAX_RANKS
        and all(map(limits.SCORE.accepts, ranks))
        and all(low < high for low, high in pairwise(ranks))
    )


def _rules_problems(rules: Rules) -> Iterator[Problem]:
    for key, rule in RULE_SETTINGS.items():
        yield from _value_problems(getattr(rules, rule.name), ("rules", *key.split(".")), rule.type)


def _value_problems(value: Any, path: KeyPath, kind: SettingType) -> Iterator[Problem]:
    if not kind.accepts(value):
        yield _found(path, value, kind.allowed)
    elif isinstance(kind, WeightsType):
        for letter, weight in zip(kind.letters, value, strict=True):
            yield from _value_problems(weight, (*path, letter), kind.each)
        if not any(value):
            yield Problem(path, "every weight is 0; at least one must be 1 or more")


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
        elif gaps := [place for place in places if level.board[place[0]][place[1]] == GAP]:
            message = f"the target at {target.at} covers the gap on {square_name(*gaps[0])}"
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
        near = unseen & places_around(row, column)
        unseen -= near
        frontier.extend(near)
    return not unseen
