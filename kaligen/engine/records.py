"""Levels as NumPy records: the form in which kernels take and make them."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.level import EMPTY, MAX_SIDE, RULE_SETTINGS, SPAWNS, Level, Rules, Target
from kaligen.engine.notation import square_name

NARROW_SIDE = 8

RULES_RECORD = np.dtype(
    [
        (rule.name, "i8", np.shape(rule.type.encode(rule.default)))
        for rule in RULE_SETTINGS.values()
    ],
    align=True,
)

# The grids are indexed [row, column], and hold 0 wherever they do not apply.
LEVEL_RECORD = np.dtype(
    [
        ("rules", RULES_RECORD),
        ("seed", "u4"),
        ("salt", "u4"),  # mixed into its games' seeds, so levels with one seed get other spawns
        ("fixed_spawns", "?"),
        ("width", "u1"),
        ("height", "u1"),
        ("target_count", "u1"),
        ("letters", "u1", (MAX_SIDE, MAX_SIDE)),  # ASCII, as in Level.board
        ("asks", "u1", (MAX_SIDE, MAX_SIDE)),  # ASCII letter of the kind a target asks for
        ("target", "u1", (MAX_SIDE, MAX_SIDE)),  # the target's number, from 1
    ],
    align=True,
)

LevelRecords: TypeAlias = NDArray[np.void]
Record: TypeAlias = Any
"""One element of a record array."""


def encode_rules(rules: Rules) -> tuple[Any, ...]:
    return tuple([rule.type.encode(getattr(rules, rule.name)) for rule in RULE_SETTINGS.values()])


def decode_rules(record: Record) -> Rules:
    stored = zip(RULE_SETTINGS.values(), record.item(), strict=True)
    return Rules(*[rule.type.decode(value) for rule, value in stored])


def encode_levels(levels: Sequence[Level]) -> LevelRecords:
    """The levels must be sound: see `kaligen.engine.checks`."""
    records = np.zeros(len(levels), LEVEL_RECORD)
    if not levels:
        return records
    records["rules"] = [encode_rules(level.rules) for level in levels]
    records["seed"] = [level.seed for level in levels]
    records["fixed_spawns"] = [SPAWNS.encode(level.spawns) for level in levels]
    records["width"] = [level.width for level in levels]
    records["height"] = [level.height for level in levels]
    records["target_count"] = [len(level.targets) for level in levels]
    grids = np.frombuffer(b"".join(map(_grids, levels)), np.uint8)
    for index, name in enumerate(("letters", "asks", "target")):
        records[name] = grids.reshape(-1, 3, MAX_SIDE, MAX_SIDE)[:, index]
    return records


def _grids(level: Level) -> bytes:
    area = MAX_SIDE * MAX_SIDE
    letters = "".join(row.ljust(MAX_SIDE, "\0") for row in level.board).ljust(area, "\0")
    asks, numbers = bytearray(area), bytearray(area)
    for number, target in enumerate(level.targets, 1):
        for row, column, kind in target.squares():
            asks[row * MAX_SIDE + column] = ord(kind)
            numbers[row * MAX_SIDE + column] = number
    return letters.encode("ascii") + asks + numbers


def decode_level(record: np.void, **labels: Any) -> Level:
    """The level in a record. `labels` are what a record lacks: name, theme, origin and so on."""
    return Level(
        board=decode_board(record["letters"], int(record["width"]), int(record["height"])),
        targets=_decode_targets(record),
        rules=decode_rules(record["rules"]),
        seed=int(record["seed"]),
        spawns=SPAWNS.decode(record["fixed_spawns"]),
        **labels,
    )


def decode_board(letters: NDArray[np.uint8], width: int, height: int) -> tuple[str, ...]:
    text = letters.tobytes().decode("ascii")
    return tuple(text[start : start + width] for start in range(0, height * MAX_SIDE, MAX_SIDE))


def _decode_targets(record: np.void) -> tuple[Target, ...]:
    numbers, asks = record["target"].tobytes(), record["asks"].tobytes()
    targets = []
    for number in range(1, int(record["target_count"]) + 1):
        kinds = {}
        index = -1
        while (index := numbers.find(number, index + 1)) >= 0:
            kinds[divmod(index, MAX_SIDE)] = chr(asks[index])
        rows, columns = zip(*kinds, strict=True)
        across = range(min(columns), max(columns) + 1)
        pattern = tuple(
            "".join([kinds.get((row, column), EMPTY) for column in across])
            for row in range(rows[0], rows[-1] + 1)
        )
        targets.append(Target(square_name(rows[0], across[0]), pattern))
    return tuple(targets)


def is_wide(records: LevelRecords) -> NDArray[np.bool_]:
    """Which levels need the 256-bit build of a kernel."""
    wide: NDArray[np.bool_] = np.maximum(records["width"], records["height"]) > NARROW_SIDE
    return wide
