"""Another engine's traces against this one's. Nothing in the file is trusted but the actions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from kaligen.engine.game import Game, Step
from kaligen.errors import IllegalActionError
from kaligen.formats.level_data import content_hash
from kaligen.formats.replay import Replay
from kaligen.ship.conformance.kit import new_cases, rule_cases

# Causes come before their effects, so the first field that differs is the most telling.
FIELDS = ("board", "targets_left", "moves", "score", "specials", "status", "legal_actions")
LEGALITY = "legal"
"""The `field` of a divergence in which one engine played an action and the other refused it."""

Position = Mapping[str, Any]


@dataclass(frozen=True)
class Divergence:
    """The first point in a replay at which the two engines differ."""

    replay: Replay
    action: int
    """Counting from 1. It is 0 for the start."""
    field: str
    before: Position
    ours: Position | None
    """None if this engine refuses the action, and `refusal` says why."""
    theirs: Position | None
    step: Step | None = None
    refusal: str = ""

    @property
    def rule(self) -> str | None:
        """The rule that the replay was made to show, if it is a case of the kit."""
        case = _cases_by_key().get(_key(self.replay))
        return str(case.meta["rule"]) if case else None


@dataclass
class TraceCheck:
    replays: int = 0
    positions: int = 0
    differences: list[Divergence] = field(default_factory=list)
    unchecked: set[str] = field(default_factory=set)
    """Fields that some position leaves out."""
    missing: list[str] = field(default_factory=list)
    """The cases that were left out of a file of the kit, though its other cases were given."""
    unseen_files: list[str] = field(default_factory=list)
    """The kit's files, `cases` or `illegal`, of which no case was given."""
    is_without_kit: bool = False
    """Whether no replay is a case of the kit, as with a game's own logs."""
    is_earlier_kit: bool = False
    """Whether the cases are exactly those of an earlier release's kit, which still passes."""

    @property
    def passed(self) -> bool:
        return not (self.differences or self.missing or self.unseen_files)


def compare_traces(replays: Iterable[Replay], *, whole_kit: bool = True) -> TraceCheck:
    """With `whole_kit`, a case that is left out fails, since an engine may have crashed on it."""
    comparison, seen = TraceCheck(), set()
    for replay in replays:
        _check_trace(replay)
        seen.add(_key(replay))
        comparison.replays += 1
        comparison.positions += len(replay.trace or ())
        for position in replay.trace or ():
            comparison.unchecked.update(name for name in FIELDS if name not in position)
        if difference := first_difference(replay):
            comparison.differences.append(difference)
    is_kit = whole_kit and not seen.isdisjoint(_cases_by_key())
    for name, cases in rule_cases()._asdict().items() if is_kit else ():
        missing = [case.level.name for case in cases if _key(case) not in seen]
        if len(missing) == len(cases):
            comparison.unseen_files.append(name)
        else:
            comparison.missing += missing
    if set(comparison.missing) == new_cases():
        comparison.missing, comparison.is_earlier_kit = [], True
    comparison.is_without_kit = whole_kit and not is_kit
    return comparison


def first_difference(replay: Replay) -> Divergence | None:
    game, trace = Game(replay.level, replay.seed), replay.trace or ()
    before, step = game.result(), None
    for number, action in enumerate(replay.moves, 1):
        before, theirs = game.result(), trace[number - 1] if number <= len(trace) else None
        try:
            step = game.play(action)
        except IllegalActionError as error:
            # An engine may answer a refused action with the position as it was.
            if theirs is not None and _differing(before, theirs):
                return Divergence(replay, number, LEGALITY, before, None, theirs, None, str(error))
            break
        ours = game.result()
        if theirs is not None and not _differing(ours, theirs):
            continue
        if theirs is None or not _differing(before, theirs):
            return Divergence(replay, number, LEGALITY, before, ours, None, step)
        if name := _differing(ours, theirs):
            return Divergence(replay, number, name, before, ours, theirs, step)
    ours = game.result()
    if replay.result and (name := _differing(ours, replay.result)):
        return Divergence(replay, len(game.history), name, before, ours, replay.result, step)
    return None


def _differing(ours: Position, theirs: Position) -> str | None:
    return next((name for name in FIELDS if name in theirs and theirs[name] != ours[name]), None)


def _check_trace(replay: Replay) -> None:
    """A trace that says nothing must not pass."""
    error = replay.written.error
    if replay.trace is None:
        raise error(("trace",), "missing. Add your engine's position after each action, as a list")
    if len(replay.trace) > len(replay.moves):
        raise error(
            ("trace",),
            f"found {len(replay.trace)} positions for {len(replay.moves)} actions. "
            "Give one after each action, and none for the start",
        )
    for index, position in enumerate(replay.trace):
        if "board" not in position:
            raise error(("trace", index), "a position needs at least its board")
    if not replay.moves and not replay.result:
        raise error(("result",), "missing. With no action, it is all that can be checked")


def _key(replay: Replay) -> tuple[str, int, Sequence[str]]:
    return content_hash(replay.level), replay.seed, replay.moves


@cache
def _cases_by_key() -> dict[tuple[str, int, Sequence[str]], Replay]:
    return {_key(case): case for cases in rule_cases() for case in cases}
