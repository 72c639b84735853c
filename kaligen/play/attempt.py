"""One game that a person plays, and the file that it is saved in."""

import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from kaligen.engine.game import Game
from kaligen.engine.level import Level
from kaligen.formats.replay import Replay
from kaligen.formats.replay_model import Rating
from kaligen.play.replay_folder import ReplayFolder, SavedGame


class Attempt:
    previous: Game | None
    """The game before its last action."""
    hint: str | None
    totals: Counter[str]
    """The points so far, by the causes of `Step.scored`."""
    times: list[float] | None
    """As a replay stores them, or None if some action was not timed."""

    def __init__(
        self, level: Level, seed: int, number: int, actions: Sequence[str], from_move: int | None
    ) -> None:
        self.level = level
        self.seed = seed
        self.number = number
        self.from_move = from_move
        self.used_undo = self.used_hint = False
        self.saved: SavedGame | None = None
        self.id = _new_id()
        self.times = None if actions else []
        self.rating: Rating | None = None
        self.note: str | None = None
        self._set_up(actions)

    @classmethod
    def resumed(cls, level: Level, saved: SavedGame) -> Self:
        replay = saved.replay
        attempt = cls(level, replay.seed, saved.number, replay.moves, replay.from_move)
        attempt.used_undo, attempt.used_hint = replay.used_undo, replay.used_hint
        attempt.saved, attempt.id = saved, replay.id or attempt.id
        attempt.rating, attempt.note = replay.rating, replay.note
        if replay.times is not None:
            attempt.times = list(replay.times)
        return attempt

    @property
    def is_over(self) -> bool:
        return self.game.status != "playing"

    @property
    def is_begun(self) -> bool:
        return self.saved is not None or len(self.game.history) > (self.from_move or 0)

    @property
    def time(self) -> float:
        """The seconds of play up to the last action."""
        return self.times[-1] if self.times else 0

    def play(self, action: str, time: float | None) -> None:
        self._advance(action)
        if time is None or self.times is None:
            self.times = None
        else:
            self.times.append(max(time, self.time))

    def undo(self) -> None:
        self._set_up(self.game.history[:-1])
        self.used_undo = True
        self.times = self.times and self.times[:-1]
        if self.from_move:
            self.from_move = min(self.from_move, len(self.game.history))

    def branch(self, number: int) -> Self:
        """A copy of the game so far, which will be saved in a file of its own."""
        twin = type(self)(self.level, self.seed, number, self.game.history, self.from_move)
        twin.used_undo, twin.used_hint = self.used_undo, self.used_hint
        twin.times = self.times and self.times.copy()
        return twin

    def save(self, folder: ReplayFolder) -> None:
        while not (saved := folder.save(self._replay(folder.player), self.saved)):
            # If another sitting has played on in this file, our game is a second try at the same
            # spawns, which counts as an undo.
            self.used_undo |= self.saved is not None
            self.number, self.saved = folder.free_number(self.level, self.number), None
            self.id = _new_id()
        self.saved = saved

    def _replay(self, player: str) -> Replay:
        # What the user added to a resumed game's file, such as `meta`, is kept.
        earlier = self.saved.replay if self.saved else Replay(self.level, self.seed, ())
        return replace(
            earlier,
            moves=self.game.history,
            result=self.game.result(),
            player=player,
            game=self.number,
            used_undo=self.used_undo,
            used_hint=self.used_hint,
            from_move=self.from_move,
            turning_point=None,
            trace=None,
            id=self.id,
            revision=(earlier.revision or 0) + 1,
            times=None if self.times is None else tuple(self.times),
            rating=self.rating,
            note=self.note,
        )

    def _set_up(self, actions: Sequence[str]) -> None:
        self.game = Game(self.level, self.seed)
        self.previous = self.hint = None
        self.totals = Counter()
        for action in actions:
            self._advance(action)

    def _advance(self, action: str) -> None:
        before = self.game.copy()
        self.totals.update(self.game.play(action).scored)
        self.previous = before
        self.hint = None


def _new_id() -> str:
    return secrets.token_hex(8)
