"""A checked game, for people and their scripts."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kaligen.engine import playback, stepping
from kaligen.engine.checks import check_level, check_seed
from kaligen.engine.display import Displayed
from kaligen.engine.level import EMPTY, GAP, KNOTS, Level, Target
from kaligen.engine.notation import (
    Place,
    action_name,
    parse_action,
    parse_square,
    square_name,
)
from kaligen.engine.records import LevelRecords, decode_board
from kaligen.engine.setup import (
    SQUARE_CODES,
    action_code_of,
    action_text,
    place_code,
    square_text,
    width_for,
)
from kaligen.engine.state import STATUSES, Counters
from kaligen.errors import IllegalActionError


@dataclass(frozen=True, slots=True)
class Step:
    """What one action did. Squares are given by name, and in reading order except in `path`."""

    action: str
    path: tuple[str, ...]
    """A shortest way from the piece's square to its destination, both included."""
    cleared: tuple[str, ...]
    """The squares that the move itself cleared."""
    removed: tuple[str, ...]
    """The squares that the special move emptied."""
    spawned: dict[str, str]
    """The letter of each new piece, by square."""
    spawn_cleared: tuple[str, ...]
    """The squares that were cleared because of what spawned."""
    points: int
    """The points for the move's targets and groups, before the chain adds to them."""
    link: int
    """The move's place in its chain, or 0 if it was not free."""
    scored: dict[str, int] = field(default_factory=dict, compare=False)
    """The change of score by its causes: `target`, `group`, `chain`, `spawn` (a target that new
    pieces finished), `win`, `spare_moves` and `move`, which is negative. Zeros are left out."""


class Game(Displayed):
    """One game of a level. `seed` starts the stream of spawns, and defaults to the level's."""

    def __init__(self, level: Level, seed: int | None = None) -> None:
        self._state = _start(level)
        self._level = level
        self._width = width_for(level.width, level.height)
        self._state["stream"] = level.seed if seed is None else check_seed(seed)
        self._history: list[str] = []

    @property
    def level(self) -> Level:
        return self._level

    @property
    def board(self) -> tuple[str, ...]:
        letters = self._state["level"]["letters"][0]
        return decode_board(letters, self._level.width, self._level.height)

    @property
    def status(self) -> str:
        """`playing`, `won`, `stuck` or `timeout`."""
        return STATUSES[self._number("status")]

    @property
    def score(self) -> int:
        return self._number("score")

    @property
    def moves(self) -> int:
        return self._number("moves")

    @property
    def targets_left(self) -> int:
        return self._number("targets_left")

    @property
    def specials(self) -> int:
        """Special moves in hand."""
        return self._number("specials")

    @property
    def chain(self) -> int:
        """The links of the running chain."""
        return self._number("chain")

    @property
    def history(self) -> tuple[str, ...]:
        return tuple(self._history)

    @property
    def targets(self) -> tuple[Target, ...]:
        """The targets that are still to complete."""
        asks = self._state["level"]["asks"][0]
        return tuple(target for target in self._level.targets if asks[next(target.squares())[:2]])

    def locked(self) -> tuple[str, ...]:
        return _names(self._state["locked"][0])

    def legal_actions(self) -> list[str]:
        """The actions, in reading order of piece and then destination, with `special` last."""
        return [action_text(code) for code in self._action_codes().tolist()]

    def destinations(self, square: str) -> tuple[str, ...]:
        """Where the piece on a square can move now; nowhere if there is no piece."""
        place = parse_square(square)
        if self._why_not_a_piece(place):
            return ()
        sources, places = np.divmod(self._action_codes(), SQUARE_CODES)
        return tuple(map(square_text, places[sources == place_code(place)].tolist()))

    def play(self, action: str) -> Step:
        """Play `c3-e5` or `special`. If that raises, the game is unchanged."""
        steps = np.zeros(1, playback.STEP_RECORD)
        play_actions(self, [action_name(parse_action(action))], steps)
        return _describe(self._history[-1], steps[0])

    def copy(self, seed: int | None = None) -> Self:
        """An independent game in the same position. A `seed` starts its stream anew."""
        twin = copy.copy(self)
        if seed is not None:
            twin._state["stream"] = check_seed(seed)
        return twin

    def result(self) -> dict[str, Any]:
        """The position, as a replay stores it."""
        return {
            "status": self.status,
            "score": self.score,
            "moves": self.moves,
            "targets_left": self.targets_left,
            "specials": self.specials,
            "board": list(self.board),
            "legal_actions": len(self._action_codes()),
        }

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, _state=self._state.copy(), _history=[*self._history])
        return twin

    def __repr__(self) -> str:
        return f"<Game {self._level.name!r}: {self.status}, move {self.moves}, score {self.score}>"

    def __str__(self) -> str:
        """The board, and beside it what the targets that are left ask for."""
        asks = self._state["level"]["asks"][0]
        wanted = decode_board(asks, self._level.width, self._level.height)
        columns = " ".join(square_name(0, column)[0] for column in range(self._level.width))
        lines = [f"   {columns}   {columns}"]
        for number, (row, asked) in enumerate(zip(self.board, wanted, strict=True), 1):
            marks = [GAP if on == GAP else ask for on, ask in zip(row, asked, strict=True)]
            lines.append(f"{number:2} {' '.join(row)}   {' '.join(marks).replace(chr(0), EMPTY)}")
        lines.append(
            f"{self.status}: score {self.score}, moves {self.moves}, "
            f"targets left {self.targets_left}, specials {self.specials}"
        )
        return "\n".join(lines)

    def _number(self, name: str) -> int:
        return int(self._state[name][0])

    def _action_codes(self) -> NDArray[np.int32]:
        codes = np.empty(stepping.MOST_LEGAL_ACTIONS, np.int32)
        return codes[: stepping.list_actions(self._width, self._state, codes)]

    def _why_illegal(self, move: tuple[Place, Place] | None) -> str:
        """The reason, in words, why the engine refused an action."""
        if self.status != "playing":
            return f"the game is over ({self.status})"
        if move is None:
            return "no piece is loose" if self.specials else "no special move is in hand"
        source, destination = move
        if reason := self._why_not_a_piece(source) or self._why_off_board(destination):
            return reason
        if source == destination:
            return "a piece must move to another square"
        if self.board[destination[0]][destination[1]] != EMPTY:
            return f"{square_name(*destination)} is not empty"
        return f"no clear path leads from {square_name(*source)} to {square_name(*destination)}"

    def _why_off_board(self, place: Place) -> str | None:
        width, height = self._level.width, self._level.height
        if place[0] < height and place[1] < width:
            is_gap = self._level.board[place[0]][place[1]] == GAP
            return f"{square_name(*place)} is a gap, where there is no square" if is_gap else None
        last = square_name(height - 1, width - 1)
        return f"{square_name(*place)} is off the board, which runs from a1 to {last}"

    def _why_not_a_piece(self, place: Place) -> str | None:
        if reason := self._why_off_board(place):
            return reason
        letter = self.board[place[0]][place[1]]
        if letter == EMPTY:
            return f"there is no piece on {square_name(*place)}"
        return f"{square_name(*place)} holds a knot, which never moves" if letter in KNOTS else None


def _start(level: Level) -> NDArray[np.void]:
    """Checking a level takes longer than replaying a game on it, so the last few are remembered."""
    try:
        # The key includes the identity, because a level with a faulty True equals one with a 1.
        return _checked_start(level, id(level)).copy()
    except TypeError:  # The level holds a list, which could change, so it is not remembered.
        return _checked_start.__wrapped__(level, 0)


@lru_cache(maxsize=256)
def _checked_start(level: Level, _identity: int) -> NDArray[np.void]:
    check_level(level)
    return playback.start(level)


def play_actions(
    game: Game, actions: Sequence[str], steps: NDArray[np.void] = playback.NO_STEPS
) -> None:
    """Play the actions in one call to the engine. Zeroed `steps`, if given, are filled in."""
    width, height = game.level.width, game.level.height
    names, codes = [], []
    for action in actions:
        name, code, (row, column) = _read(action)
        if row >= height or column >= width:
            break
        names.append(name)
        codes.append(code)
    played = playback.advance(game._width, game._state, np.array(codes, np.int32), steps)
    game._history += names[:played]
    if played < len(actions):
        move = parse_action(actions[played])
        raise IllegalActionError(f"{action_name(move)} is illegal: {game._why_illegal(move)}")


@lru_cache(maxsize=1 << 16)
def _read(action: str) -> tuple[str, int, Place]:
    """An action's proper name, its code, and the furthest row and column that it touches."""
    move = parse_action(action)
    rows, columns = zip(*move or [(0, 0)], strict=True)
    return action_name(move), action_code_of(action), (max(rows), max(columns))


def full_state(game: Game) -> NDArray[np.void]:
    """The game's record with its stream, for the solver."""
    return game._state.copy()


def visible_state(game: Game) -> NDArray[np.void]:
    """The game's record for a compiled player, without its stream or the level's seed."""
    state = full_state(game)
    state["stream"] = state["level"]["seed"] = 0
    return state


def blind_copy(game: Game, seed: int) -> Game:
    """A copy on another stream, with nothing left from which the real one could be worked out."""
    twin, level = game.copy(seed), game.level
    twin._state["level"]["seed"] = 0
    twin._level = Level(
        board=level.board, targets=level.targets, rules=level.rules, spawns=level.spawns
    )
    return twin


class Snapshot(NamedTuple):
    """Where a game stands. It holds neither the level's rules nor the stream of spawns."""

    letters: NDArray[np.uint8]
    asks: NDArray[np.uint8]
    counters: Counters
    history: tuple[str, ...]

    def laid_over(self, records: LevelRecords) -> LevelRecords:
        """A copy of the record of the game's level, with the board and targets as they stand."""
        records = records.copy()
        records["letters"], records["asks"] = self.letters, self.asks
        return records


def snapshot_of(game: Game) -> Snapshot:
    level = full_state(game)["level"][0]
    counters = Counters(*map(game._number, Counters._fields))
    return Snapshot(level["letters"], level["asks"], counters, game.history)


def restored(level: Level, snapshot: Snapshot, seed: int | None = None) -> Game:
    """The game that goes on from a snapshot of this level, whose rules may since have changed."""
    game = Game(level, seed)
    game._state["level"] = snapshot.laid_over(game._state["level"])
    game._state[list(Counters._fields)] = snapshot.counters
    game._history = list(snapshot.history)
    play_actions(game, ())  # This works out the status and the locked pieces.
    return game


def _names(grid: NDArray[np.uint8]) -> tuple[str, ...]:
    return tuple(map(square_text, grid.ravel().nonzero()[0].tolist()))


def _describe(action: str, step: np.void) -> Step:
    path = tuple(map(square_text, step["path"][: step["path_length"]].tolist()))
    emptied, spawned = _names(step["cleared"]), step["spawned"]
    return Step(
        action=action,
        path=path,
        cleared=emptied if path else (),
        removed=() if path else emptied,
        spawned=dict(zip(_names(spawned), map(chr, spawned[spawned > 0].tolist()), strict=True)),
        spawn_cleared=_names(step["spawn_cleared"]),
        points=int(step["target"] + step["group"]),
        link=int(step["link"]),
        scored={name: int(step[name]) for name in playback.SCORED if step[name]},
    )
