"""From a level's JSON to its record, refusing all that `engine/checks.py` does.

The limits, and the judgement of what is joined or complete, are the engine's own. A fault is the
number of a message, and the place in the text to quote.
"""

from typing import Any, TypeAlias

import numpy as np

from kaligen.engine import level as limits
from kaligen.engine import rules
from kaligen.engine.geometry import flood
from kaligen.engine.jit.bits import WIDE, count, lowest, nothing
from kaligen.engine.jit.compiler import outlined
from kaligen.engine.jit.slots import on_stack
from kaligen.engine.level import MAX_SIDE, MAX_TARGETS, MIN_SIDE, TARGET_SIZES
from kaligen.engine.records import LEVEL_RECORD, Record
from kaligen.engine.setup import set_up
from kaligen.formats.level_model import LevelFile
from kaligen.ship.engine.portable import level_keys as keys
from kaligen.ship.engine.portable import messages
from kaligen.ship.engine.portable.json_text import (
    FRACTION_UNIT,
    LIST,
    OBJECT,
    QUOTE,
    Text,
    first_item,
    is_item,
    is_word,
    next_item,
    read_number,
    skip_space,
    value_end,
    word_end,
    word_table,
)
from kaligen.ship.engine.portable.memory import array_at, empty, zeros
from kaligen.ship.engine.portable.messages import EXPECTED, NO_FAULT, NOWHERE
from kaligen.ship.engine.portable.notation import MALFORMED, OUTSIDE, read_square

Fault: TypeAlias = tuple[int, int]
Places: TypeAlias = Any
"""For each key, where its value starts, or NOWHERE."""

_KEY_COUNT = len(keys.KEYS)
_WORDS = word_table([key.path[-1] if key.path else "" for key in keys.KEYS])
_KINDS, _PARENTS, _LOWS, _HIGHS, _UNITS, _DEFAULTS, _SLOTS = (
    np.array([getattr(key, name) for key in keys.KEYS], np.int64)
    for name in ("kind", "parent", "low", "high", "unit", "default", "slot")
)
_FORMAT_STEM = word_table(['"' + LevelFile.FORMAT.rstrip("0123456789")])[0]
_NEWEST = int(LevelFile.FORMAT.rpartition("/")[2])
_BYTE_ORDER_MARK = np.array([*"\ufeff".encode(), 0], np.uint8)
_ON_BOARD, _IN_PATTERN = (
    np.isin(np.arange(256), list(letters.encode()))
    for letters in (limits.BOARD_LETTERS, limits.KINDS + limits.EMPTY)
)
_EMPTY, _GAP = ord(limits.EMPTY), ord(limits.GAP)
_LEVEL_WORDS = LEVEL_RECORD.itemsize // 8
# A writer may give 2.01 as 2.0099999999999998.
_SLACK = FRACTION_UNIT // 10**7


@outlined
def read_level(text: Text, address: int) -> Fault:
    """Fill the zeroed record at that address."""
    start = skip_space(text, word_end(text, 0, _BYTE_ORDER_MARK))
    end = value_end(text, start)
    if end < 0 or text[end]:
        return messages.NOT_JSON, max(end, ~end)
    places = empty(_KEY_COUNT, np.int64)
    places[keys.LEVEL] = start
    fault = _find_keys(text, keys.LEVEL, places)
    # A newer format explains any other fault, such as an unknown key.
    if _is_newer(text, places[keys.FORMAT]):
        return messages.NEWER, places[keys.FORMAT]
    level = array_at(address, 1, LEVEL_RECORD)[0]
    if not fault[0]:
        fault = _read_settings(text, places, level, array_at(address, _LEVEL_WORDS, np.int64))
    if not fault[0]:
        fault = _read_board(text, places[keys.BOARD], level)
    return fault if fault[0] else _read_targets(text, places, level)


@outlined
def _is_newer(text: Text, at: int) -> bool:
    if at == NOWHERE:
        return False
    number = word_end(text, at, _FORMAT_STEM)
    return number > at and read_number(text, number)[1] > _NEWEST


@outlined
def _child(text: Text, at: int, parent: int) -> int:
    """The key under `parent` that the string at `at` names."""
    for key in range(parent + 1, _KEY_COUNT):
        if _PARENTS[key] == parent and is_word(text, at, _WORDS[key]):
            return key
    return keys.NONE


@outlined
def _find_keys(text: Text, section: int, places: Places) -> Fault:
    """Set the places of a section's keys. It goes on after a fault, so as to find the format."""
    for key in range(_KEY_COUNT):
        if _PARENTS[key] == section:
            places[key] = NOWHERE
    at, fault = places[section], (NO_FAULT, NOWHERE)
    if at == NOWHERE:
        return fault
    if text[at] != OBJECT:
        return EXPECTED + section, at
    at = first_item(text, at)
    while is_item(text, at):
        key, value = _child(text, at, section), next_item(text, at)
        if key == keys.NONE:
            fault = messages.UNKNOWN_KEY, at
        elif places[key] != NOWHERE:
            fault = messages.REPEATED_KEY, at
        else:
            places[key] = value
        at = next_item(text, value)
    return fault


@outlined
def _read_value(text: Text, at: int, key: int) -> tuple[bool, int]:
    """Whether a number or a choice is allowed, and how a record holds it."""
    if _KINDS[key] == keys.CHOICE:
        word = _child(text, at, key)
        return word != keys.NONE, _DEFAULTS[max(word, 0)]
    end, whole, fraction = read_number(text, at)
    scaled = fraction * _UNITS[key]
    nearest = (scaled + FRACTION_UNIT // 2) // FRACTION_UNIT
    value, error = whole * _UNITS[key] + nearest, abs(scaled - nearest * FRACTION_UNIT)
    is_exact = error < _SLACK if _UNITS[key] > 1 else not error
    return end > at and is_exact and _LOWS[key] <= value <= _HIGHS[key], value


@outlined
def _read_settings(text: Text, places: Places, level: Record, words: Any) -> Fault:
    totals = zeros(_KEY_COUNT, np.int64)
    for key in range(keys.LEVEL + 1, _KEY_COUNT):
        kind, parent, value = _KINDS[key], _PARENTS[key], _DEFAULTS[key]
        if kind == keys.SECTION or kind == keys.WEIGHTS:
            fault = _find_keys(text, key, places)
            if fault[0]:
                return fault
        elif kind != keys.OTHER:
            if places[key] != NOWHERE:
                is_allowed, value = _read_value(text, places[key], key)
                if not is_allowed:
                    return EXPECTED + key, places[key]
            elif _KINDS[parent] == keys.WEIGHTS and places[parent] != NOWHERE:
                value = 0
            totals[parent] += value
            if _SLOTS[key] != keys.NONE:
                words[_SLOTS[key]] = value
            elif key == keys.LEVEL_SEED:
                level.seed = value
    for key in range(_KEY_COUNT):
        if _KINDS[key] == keys.WEIGHTS and not totals[key]:
            return EXPECTED + key, places[key]
    return NO_FAULT, NOWHERE


@outlined
def _measure_rows(text: Text, at: int, key: int) -> tuple[Fault, int, int]:
    """Check the rows of the board or of a pattern, and count them and their columns."""
    if at == NOWHERE or text[at] != LIST:
        return (EXPECTED + key, at), 0, 0
    is_board = key == keys.BOARD
    letters = _ON_BOARD if is_board else _IN_PATTERN
    row, height, width = first_item(text, at), 0, 0
    while is_item(text, row):
        if text[row] != QUOTE:
            return (EXPECTED + key, row), 0, 0
        length = 0
        while letters[text[row + 1 + length]]:
            length += 1
        if text[row + 1 + length] != QUOTE:
            return (messages.BOARD_LETTER if is_board else messages.PATTERN_LETTER, row), 0, 0
        if height and length != width:
            return (messages.RAGGED, row), 0, 0
        row, height, width = next_item(text, row), height + 1, length
    return (NO_FAULT, NOWHERE), height, width


@outlined
def _read_board(text: Text, at: int, level: Record) -> Fault:
    fault, height, width = _measure_rows(text, at, keys.BOARD)
    if fault[0]:
        return fault
    if min(height, width) < MIN_SIDE or max(height, width) > MAX_SIDE:
        return messages.BOARD_SIZE, at
    level.height, level.width, at = height, width, first_item(text, at)
    for row in range(height):
        for column in range(width):
            level.letters[row, column] = text[at + 1 + column]
        at = next_item(text, at)
    return fault


@outlined
def _place_target(text: Text, places: Places, level: Record) -> Fault:
    """Lay a target on the board, as the last of the level's."""
    at, corner = places[keys.AT], MALFORMED
    if at != NOWHERE and text[at] == QUOTE:
        corner, end = read_square(text, at + 1, MAX_SIDE, MAX_SIDE)
        corner = corner if text[end] == QUOTE else MALFORMED
    if corner == MALFORMED:
        return EXPECTED + keys.AT, at
    fault, height, width = _measure_rows(text, places[keys.PATTERN], keys.PATTERN)
    if fault[0]:
        return fault
    if corner == OUTSIDE:
        return messages.TARGET_OFF_BOARD, places[keys.TARGETS]
    top, left = corner // MAX_SIDE, corner % MAX_SIDE
    at = first_item(text, places[keys.PATTERN])
    for row in range(top, top + height):
        for column in range(left, left + width):
            kind = text[at + 1 + column - left]
            if kind == _EMPTY:
                continue
            if row >= level.height or column >= level.width or level.letters[row, column] == _GAP:
                return messages.TARGET_OFF_BOARD, places[keys.TARGETS]
            if level.target[row, column]:
                return messages.TARGET_OVERLAPS, places[keys.TARGETS]
            level.asks[row, column], level.target[row, column] = kind, level.target_count
        at = next_item(text, at)
    return fault


@outlined
def _read_targets(text: Text, places: Places, level: Record) -> Fault:
    targets, starts, number = places[keys.TARGETS], on_stack(0, MAX_TARGETS), 0
    if targets == NOWHERE or text[targets] != LIST:
        return EXPECTED + keys.TARGETS, targets
    at = first_item(text, targets)
    while is_item(text, at) and number < MAX_TARGETS:
        places[keys.TARGETS] = starts[number] = at
        level.target_count = number = number + 1
        fault = _find_keys(text, keys.TARGETS, places)
        if not fault[0]:
            fault = _place_target(text, places, level)
        if fault[0]:
            return fault
        at = next_item(text, at)
    if not number or is_item(text, at):
        return messages.TARGET_COUNT, targets
    setup, position = set_up(level, on_stack(nothing(WIDE), MAX_TARGETS))
    for index in range(number):
        target = setup.targets[index]
        if count(target) not in TARGET_SIZES:
            return messages.TARGET_SIZE, starts[index]
        if flood(lowest(target), target) != target:
            return messages.TARGET_APART, starts[index]
    is_complete = bool(rules.complete(setup, position.board).squares)
    return messages.COMPLETE if is_complete else NO_FAULT, NOWHERE
