"""Why a level or an action is refused, in words. Kernels know a message by its number."""

from typing import Any

import numpy as np

from kaligen.engine import level as limits
from kaligen.engine.jit.compiler import outlined
from kaligen.engine.notation import SPECIAL_TEXT
from kaligen.ship.engine.portable.interface import ERRORS, MESSAGE_SIZE
from kaligen.ship.engine.portable.json_text import Text, value_end, word_table
from kaligen.ship.engine.portable.level_keys import FORMAT, KEYS
from kaligen.ship.engine.portable.memory import array_at

_MESSAGES = [""]
NO_FAULT = 0
NOWHERE = -1


def _message(text: str) -> int:
    _MESSAGES.append(text)
    return len(_MESSAGES) - 1


def _either(things: Any) -> str:
    return " or ".join(map(str, things))


EXPECTED = len(_MESSAGES)
"""Add the number of a key, for the message that says what it allows."""
for _key in KEYS:
    _message(f"{'.'.join(_key.path) or 'the level'}: expected {_key.allowed}")

NOT_JSON = _message("the level is not valid JSON")
NEWER = _message(f"the level is of a newer format than this engine's {KEYS[FORMAT].allowed}")
UNKNOWN_KEY = _message("the level has an unknown key")
REPEATED_KEY = _message("the level has the same key twice")
RAGGED = _message("ragged rows: expected the same number of squares in every row")
BOARD_SIZE = _message(f"board: expected {limits.MIN_SIDE} to {limits.MAX_SIDE} rows and columns")
BOARD_LETTER = _message(f"board: expected only the letters {' '.join(limits.BOARD_LETTERS)}")
PATTERN_LETTER = _message(
    f"targets.pattern: expected only the letters {' '.join(limits.KINDS + limits.EMPTY)}"
)
TARGET_COUNT = _message(f"targets: expected 1 to {limits.MAX_TARGETS} targets")
TARGET_SIZE = _message(f"targets: expected a target of {_either(limits.TARGET_SIZES)} squares")
TARGET_APART = _message("targets: a target's squares must join along their edges")
TARGET_OFF_BOARD = _message("targets: a target leaves the board or covers a gap")
TARGET_OVERLAPS = _message("targets: a target overlaps an earlier one")
COMPLETE = _message("board: a target or group is already complete; a level must start with none")

BAD_SEED = _message(f"a game's seed must be {limits.SEED.allowed}")
NOT_A_GAME = _message(ERRORS["bad-game"].rstrip(".").replace("The", "the"))
NOT_AN_ACTION = _message(f"it is not an action: write a move as c3-e5, or {SPECIAL_TEXT}")
GAME_OVER = _message("the game is over")
NO_SPECIAL = _message("no special move is in hand")
NONE_LOOSE = _message("no piece is loose")
OFF_BOARD = _message("a square is off the board")
NO_PIECE = _message("there is no piece on the first square")
NOT_EMPTY = _message("the second square is not empty")
NO_PATH = _message("no clear path joins the squares")

_LONGEST_QUOTE = 60
_FOUND, _CUT = range(_message("; found "), _message("...") + 1)
_TABLE = word_table(_MESSAGES)
_SPACE, _TILDE, _UNKNOWN = b" ~?"
assert _TABLE.shape[1] + len("; found ...") + _LONGEST_QUOTE <= MESSAGE_SIZE


@outlined
def _append(error: Any, length: int, message: int) -> int:
    index = 0
    while _TABLE[message, index]:
        error[length + index] = _TABLE[message, index]
        index += 1
    error[length + index] = 0
    return length + index


@outlined
def explain(address: int, message: int, text: Text, at: int) -> None:
    """Write a message. Unless `at` is NOWHERE, it quotes the JSON there, in printable ASCII."""
    error = array_at(address, MESSAGE_SIZE, np.uint8)
    length = _append(error, 0, message)
    if at == NOWHERE or not text[at]:
        return
    length = _append(error, length, _FOUND)
    limit, end = length + _LONGEST_QUOTE, -1 if message == NOT_JSON else value_end(text, at)
    while text[at] and at != end and length < limit:
        if text[at] > _SPACE or error[length - 1] != _SPACE:
            error[length] = max(text[at], _SPACE) if text[at] <= _TILDE else _UNKNOWN
            length += 1
        at += 1
    length -= error[length - 1] == _SPACE
    _append(error, length, _CUT if text[at] and at != end else NO_FAULT)
