"""The keys of a replay's file."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal, get_args

from kaligen.engine.level import MAX_MOVES, most_actions
from kaligen.engine.notation import SPECIAL_TEXT, action_name, parse_action
from kaligen.errors import InputError
from kaligen.formats.level_model import BoardRows, LevelFile
from kaligen.formats.model import Many, Model
from kaligen.formats.problems import ItemError, shown
from kaligen.formats.rules import GameSeed
from kaligen.formats.values import (
    Choice,
    Count,
    Data,
    Flag,
    Name,
    Number,
    Share,
    Text,
    Value,
    Whole,
)

REPLAY_FORMAT = "kali-replay/1"
MAX_ACTIONS = most_actions(MAX_MOVES)

Rating = Literal["too easy", "right", "too hard"]
RATING = Choice(*get_args(Rating))
SECONDS = Number(0, 10**9)


class _Actions(Value):
    allowed = f"a list of up to {MAX_ACTIONS:,} actions, such as c3-e5 or {SPECIAL_TEXT}"

    def read(self, value: Any) -> tuple[str, ...]:
        actions = re.findall(r"[^\s,;]+", value) if isinstance(value, str) else value
        if not isinstance(actions, list | tuple) or len(actions) > MAX_ACTIONS:
            raise self.refuse(value)
        tidied = []
        for index, action in enumerate(actions):
            try:
                tidied.append(_tidy_action(action if isinstance(action, str) else shown(action)))
            except InputError as error:
                raise ItemError(index, str(error)) from None
        return tuple(tidied)

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": {"type": "string"}}


@lru_cache(maxsize=1 << 16)
def _tidy_action(text: str) -> str:
    return action_name(parse_action(str(text)))


class _Action(Value):
    allowed = f"an action, such as c3-e5 or {SPECIAL_TEXT}"

    def read(self, value: Any) -> str:
        try:
            return _tidy_action(value if isinstance(value, str) else shown(value))
        except InputError:
            raise self.refuse(value) from None

    def schema(self) -> dict[str, Any]:
        return {"type": "string"}


class _Times(Value):
    allowed = "a list of seconds from the start of the game, so none below the one before"

    def read(self, value: Any) -> tuple[float, ...]:
        if not isinstance(value, list | tuple) or len(value) > MAX_ACTIONS:
            raise self.refuse(value)
        times = tuple(map(SECONDS.read, value))
        for index, (earlier, later) in enumerate(pairwise(times), 1):
            if later < earlier:
                raise ItemError(index, f"found {later} after {earlier}; allowed: {self.allowed}")
        return times

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": SECONDS.schema()}


class TurningPointFile(Model):
    """The action after which the chance of winning fell most."""

    action: Annotated[int, Whole(1, MAX_ACTIONS)]
    """Its place among the replay's actions, from 1."""
    before: Share
    """The chance of winning before it."""
    after: Share
    """The chance of winning after it."""
    better: Annotated[str, _Action()] | None = None
    """What a stronger player would have played in its place."""
    better_chance: Share | None = None
    """The chance of winning after that."""
    adviser: Text | None = None
    """The stronger player."""
    expected: Share | None = None
    """The chance of winning after the action played, over all the spawns that could follow."""
    no_better: Flag | None = None
    """Whether the stronger player's action is not shown to leave a higher chance than that."""


class Result(Model):
    """Where the actions lead. A key left out is not checked."""

    status: Annotated[str, Choice("playing", "won", "stuck", "timeout")] | None = None
    score: Annotated[int, Whole(-(2**53))] | None = None
    moves: Count | None = None
    targets_left: Count | None = None
    specials: Count | None = None
    """Special moves in hand."""
    board: BoardRows | None = None
    legal_actions: Count | None = None


class ReplayFile(Model):
    """A recorded game."""

    FORMAT: ClassVar[str] = REPLAY_FORMAT

    level: LevelFile
    seed: GameSeed | None = None
    """Starts the stream of spawns. The default is the level's."""
    moves: Annotated[tuple[str, ...], _Actions()]
    result: Result | None = None
    source: Text | None = None
    """The source of the level, in a run."""
    player: Text | None = None
    game: Count | None = None
    used_undo: Flag = False
    used_hint: Flag = False
    from_move: Count | None = None
    """How many of the actions were taken over from another recording."""
    id: Name | None = None
    """Tells a person's game from all others. Replays that share it are copies of one game."""
    revision: Count | None = None
    """Rises with each change to the game, so the copy with the highest is the latest."""
    times: Annotated[tuple[float, ...], _Times()] | None = None
    """For each action, the seconds of play from the start of the game up to it."""
    rating: Annotated[Rating, RATING] | None = None
    """How the level felt to the person."""
    note: Text | None = None
    """The person's own words."""
    trace: Many[Result] | None = None
    """The position after each action, as `kaligen conformance` writes and checks it."""
    turning_point: TurningPointFile | None = None
    meta: Data = None
    """Your own data."""
