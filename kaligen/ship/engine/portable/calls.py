"""The functions of `interface.FUNCTIONS`. Each gives an error's code, or else 0 or a count.

A struct comes as its address. One width of board serves all sizes, which halves the code.
"""

from typing import Any

import numpy as np

from kaligen.engine import playback, stepping
from kaligen.engine.jit.bits import WIDE
from kaligen.engine.jit.compiler import outlined
from kaligen.engine.level import EMPTY, MAX_SEED, MAX_SIDE, PIECES
from kaligen.engine.playback import STEP_RECORD
from kaligen.engine.records import Record
from kaligen.engine.seeds import seed_key
from kaligen.engine.setup import SPECIAL_CODE, SQUARE_CODES
from kaligen.engine.state import PLAYING
from kaligen.engine.stepping import GAME_RECORD, MOST_LEGAL_ACTIONS
from kaligen.ship.engine.portable import interface, messages
from kaligen.ship.engine.portable.hints import hinted_action
from kaligen.ship.engine.portable.interface import (
    OK,
    OWN_SEED,
    RECALLED_ACTIONS,
    RESULT_RECORD,
    SEALED_GAME,
    TOLD_STEP,
)
from kaligen.ship.engine.portable.json_text import Text
from kaligen.ship.engine.portable.level_reading import read_level
from kaligen.ship.engine.portable.memory import array_at, empty, zeros
from kaligen.ship.engine.portable.messages import NO_FAULT, NOWHERE, explain
from kaligen.ship.engine.portable.notation import (
    MALFORMED,
    OUTSIDE,
    read_action,
    read_square,
    write_action,
    write_square,
)
from kaligen.ship.engine.portable.outlook import every_line_loses
from kaligen.version import ENGINE_VERSION

_advance = outlined(playback.advance.py_func)  # type: ignore[attr-defined]
_list_actions = outlined(stepping.list_actions.py_func)  # type: ignore[attr-defined]

_NAME = interface.STRUCTS["KaliName"]
_GAME_WORDS, _STEP_WORDS, _TOLD_WORDS, _RESULT_WORDS = (
    record.itemsize // 8 for record in (SEALED_GAME, STEP_RECORD, TOLD_STEP, RESULT_RECORD)
)
# A game that was saved under other rules or another layout fails its check.
_SEAL_KEY = seed_key(ENGINE_VERSION, str(SEALED_GAME.descr))
_SEAL_FACTOR = 0x2545F4914F6CDD1D
_IS_PIECE = np.isin(np.arange(256), list(PIECES.encode()))
_EMPTY = ord(EMPTY)


@outlined
def _seal_for(game: int) -> int:
    words, seal = array_at(game, _GAME_WORDS, np.int64), _SEAL_KEY
    for index in range(_GAME_WORDS - 1):
        seal = (seal ^ (seal >> 29) ^ words[index]) * _SEAL_FACTOR
    return seal


@outlined
def _sealed(game: int) -> Record:
    return array_at(game, 1, SEALED_GAME)[0]


@outlined
def _is_game(game: int) -> bool:
    return bool(_sealed(game).seal == _seal_for(game))


@outlined
def _is_seed(seed: int) -> bool:
    return seed == OWN_SEED or 0 <= seed <= MAX_SEED


@outlined
def _address(words: Any) -> int:
    return int(np.int64(words.ctypes.data))


@outlined
def _copy_words(source: int, address: int, length: int) -> None:
    old, new = array_at(source, length, np.int64), array_at(address, length, np.int64)
    for index in range(length):
        new[index] = old[index]


@outlined
def _store(source: int, game: int, stream: int) -> None:
    """Copy a game and seal the copy. Unless `stream` is OWN_SEED, it starts anew from that."""
    _copy_words(source, game, _GAME_WORDS)
    if stream != OWN_SEED:
        _sealed(game).game.stream = stream
    _sealed(game).seal = _seal_for(game)


@outlined
def _play_code(game: int, code: int, step: int, actions: int) -> int:
    """Play one action or none, and count those played. None only works out the status."""
    codes = empty(actions, np.int32)
    if actions:
        codes[0] = code
    steps = array_at(step, actions, STEP_RECORD)
    played: int = _advance(WIDE, array_at(game, 1, GAME_RECORD), codes, steps)
    return played


@outlined
def _list_codes(game: int, codes: Any) -> int:
    found: int = _list_actions(WIDE, array_at(game, 1, GAME_RECORD), codes)
    return found


@outlined
def _why_illegal(game: Record, code: int) -> int:
    """The message for an action that the engine has refused."""
    if game.status != PLAYING:
        return messages.GAME_OVER
    if code == OUTSIDE:
        return messages.OFF_BOARD
    if code == SPECIAL_CODE:
        return messages.NONE_LOOSE if game.specials else messages.NO_SPECIAL
    source, destination, letters = code // SQUARE_CODES, code % SQUARE_CODES, game.level.letters
    if not _IS_PIECE[letters[source // MAX_SIDE, source % MAX_SIDE]]:
        return messages.NO_PIECE
    is_empty = letters[destination // MAX_SIDE, destination % MAX_SIDE] == _EMPTY
    return messages.NO_PATH if is_empty else messages.NOT_EMPTY


@outlined
def _remember(sealed: Record, code: int) -> None:
    history = sealed.history
    if sealed.recalled == RECALLED_ACTIONS:
        sealed.recalled -= 1
        for index in range(sealed.recalled):
            history[index] = history[index + 1]
    history[sealed.recalled] = code
    sealed.recalled += 1


def engine_version() -> int:
    return ENGINE_VERSION


def start(game: int, level: Text, seed: int, error: int) -> int:
    if not _is_seed(seed):
        explain(error, messages.BAD_SEED, level, NOWHERE)
        return interface.BAD_ARGUMENT
    # The level goes into a draft, so that a refusal leaves the caller's game as it was.
    draft = _address(zeros(_GAME_WORDS, np.int64))
    message, at = read_level(level, draft)
    explain(error, message, level, at)
    if message:
        return interface.NEWER_FORMAT if message == messages.NEWER else interface.BAD_LEVEL
    _play_code(draft, 0, 0, 0)
    own_seed = int(np.int64(_sealed(draft).game.level.seed))
    _store(draft, game, own_seed if seed == OWN_SEED else seed)
    return OK


def play(game: int, action: Text, step: int, error: int) -> int:
    if not _is_game(game):
        explain(error, messages.NOT_A_GAME, action, NOWHERE)
        return interface.BAD_GAME
    sealed = _sealed(game)
    level = sealed.game.level
    code = read_action(action, int(np.int64(level.width)), int(np.int64(level.height)))
    if code == MALFORMED:
        explain(error, messages.NOT_AN_ACTION, action, NOWHERE)
        return interface.INVALID_ACTION
    draft = _address(zeros(_STEP_WORDS, np.int64))
    if code == OUTSIDE or not _play_code(game, code, draft, 1):
        explain(error, _why_illegal(sealed.game, code), action, NOWHERE)
        return interface.ILLEGAL_ACTION
    _copy_words(draft, step, _TOLD_WORDS)
    _remember(sealed, code)
    sealed.seal = _seal_for(game)
    explain(error, NO_FAULT, action, NOWHERE)
    return OK


def legal_actions(game: int, actions: int, capacity: int) -> int:
    if not _is_game(game):
        return interface.BAD_GAME
    codes, names = empty(MOST_LEGAL_ACTIONS, np.int32), array_at(actions, capacity, _NAME)
    found = _list_codes(game, codes)
    for index in range(min(found, capacity)):
        write_action(names[index].text, int(np.int64(codes[index])))
    return found


def destinations(game: int, square: Text, squares: int, capacity: int) -> int:
    if not _is_game(game):
        return interface.BAD_GAME
    source, end = read_square(square, 0, MAX_SIDE, MAX_SIDE)
    if source == MALFORMED or square[end]:
        return interface.BAD_ARGUMENT
    codes, names = empty(MOST_LEGAL_ACTIONS, np.int32), array_at(squares, capacity, _NAME)
    found = 0
    for index in range(_list_codes(game, codes)):
        if codes[index] // SQUARE_CODES == source:
            if found < capacity:
                write_square(names[found].text, 0, codes[index] % SQUARE_CODES)
            found += 1
    return found


def copy(game: int, twin: int, seed: int) -> int:
    if not _is_game(game):
        return interface.BAD_GAME
    if not _is_seed(seed):
        return interface.BAD_ARGUMENT
    _store(game, twin, seed)
    return OK


def hint(game: int, action: int, network: int) -> int:
    if not _is_game(game):
        return interface.BAD_GAME
    sealed = _sealed(game)
    if sealed.game.status != PLAYING:
        return interface.ILLEGAL_ACTION
    history = array_at(sealed.history.ctypes.data, sealed.recalled, np.int32)
    code = hinted_action(array_at(game, 1, GAME_RECORD), history, network)
    write_action(array_at(action, 1, _NAME)[0].text, code)
    return OK


def hopeless(game: int, scratch: int) -> int:
    if not _is_game(game):
        return interface.BAD_GAME
    games = array_at(game, 1, GAME_RECORD)
    return int(games[0].status == PLAYING and every_line_loses(games, scratch))


def result(game: int, address: int) -> int:
    if not _is_game(game):
        return interface.BAD_GAME
    _copy_words(_address(zeros(_RESULT_WORDS, np.int64)), address, _RESULT_WORDS)
    now, told = _sealed(game).game, array_at(address, 1, RESULT_RECORD)[0]
    told.status, told.score, told.moves = now.status, now.score, now.moves
    told.targets_left, told.specials, told.chain = now.targets_left, now.specials, now.chain
    told.legal_actions = _list_codes(game, empty(MOST_LEGAL_ACTIONS, np.int32))
    told.width, told.height = now.level.width, now.level.height
    for row in range(told.height):
        for column in range(told.width):
            told.board[row, column] = now.level.letters[row, column]
            told.asks[row, column] = now.level.asks[row, column]
            told.locked[row, column] = now.locked[row, column]
    return OK
