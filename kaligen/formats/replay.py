"""Replays: a level, a seed and the actions played, with the result that they should give."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kaligen.engine.level import Level
from kaligen.errors import IllegalActionError, InputError
from kaligen.formats.documents import folder_files
from kaligen.formats.kinds import kind_of, model_from
from kaligen.formats.level_data import level_to_data
from kaligen.formats.level_reading import BATCH, drawing_problems, named_entries, unsound
from kaligen.formats.problems import FileError, FileProblem, file_error, note, shown
from kaligen.formats.replay_model import REPLAY_FORMAT, Rating, ReplayFile, Result
from kaligen.formats.syntax.document import Document
from kaligen.formats.syntax.json_text import json_line
from kaligen.formats.syntax.text import is_folder

if TYPE_CHECKING:
    from kaligen.engine.game import Game

SOLVER = "solver"
"""The `player` of a win that the solver found."""

_EXTRAS = (
    *("source", "player", "game", "used_undo", "used_hint", "from_move", "result", "meta"),
    *("id", "revision", "times", "rating", "note"),
)


@dataclass(frozen=True, slots=True)
class TurningPoint:
    """The action after which the chance of winning fell most, and what would have been better."""

    action: int
    """Counting from 1."""
    before: float
    after: float
    better: str | None = None
    better_chance: float | None = None
    adviser: str | None = None
    expected: float | None = None
    """After the action, over all the spawns that could have followed, as `better_chance` is."""
    no_better: bool | None = None
    """True if `better` is not shown to leave a higher chance than that."""


@dataclass(frozen=True, slots=True)
class Replay:
    """A game. `from_move` counts the actions that were taken over from another recording."""

    level: Level
    seed: int
    moves: tuple[str, ...]
    result: Mapping[str, Any] | None = field(default=None, hash=False)
    source: str | None = None
    player: str | None = None
    game: int | None = None
    used_undo: bool = False
    used_hint: bool = False
    from_move: int | None = None
    meta: Any = field(default=None, hash=False)
    written: Document = field(default_factory=lambda: Document(None), compare=False, repr=False)
    """Where it was read, for messages."""
    turning_point: TurningPoint | None = None
    trace: tuple[Mapping[str, Any], ...] | None = field(default=None, hash=False)
    id: str | None = None
    revision: int | None = None
    times: tuple[float, ...] | None = None
    rating: Rating | None = None
    note: str | None = None


def load_replays(path: Path | str) -> list[Replay]:
    """The replays of a file or a folder. Their levels are sound; their actions are yet unplayed."""
    path = Path(path)
    files = [f for f in folder_files(path) if may_hold_replays(f)] if is_folder(path) else [path]
    if replays := [replay for file in files for replay in read_replays(file)]:
        return replays
    cause = "no level in it was solved, so it holds" if files else "the folder holds"
    raise file_error(path, None, f"{cause} no replays")


def may_hold_replays(file: Path) -> bool:
    """Whether a file that was found in a folder is to be read for replays."""
    return kind_of(file) in ("replay", "solution", None)


def read_replays(path: Path, problems: list[FileProblem] | None = None) -> Iterator[Replay]:
    """One file's replays, as they come. Raise at the first fault, or note all in `problems`."""

    def parsed() -> Iterator[Replay]:
        for document, name in named_entries(path, problems):
            try:
                if recording := _recording(document):
                    yield _unchecked_replay(recording, name)
            except FileError as error:
                note(error, problems)
                level = document.data.get("level") if isinstance(document.data, dict) else None
                note(FileError(drawing_problems(document, level, ("level",))), problems)

    def batches() -> Iterator[list[Replay]]:
        batch = []
        try:
            for replay in parsed():
                batch.append(replay)
                if len(batch) == BATCH:
                    yield batch
                    batch = []
        except FileError:
            # A file that is cut short still gives the replays before the cut.
            if problems is not None:
                yield batch
            raise
        yield batch

    for batch in filter(None, batches()):
        levels, documents = [r.level for r in batch], [r.written for r in batch]
        for replay, fault in zip(batch, unsound(levels, documents, ("level",)), strict=True):
            if fault:
                note(fault, problems)
            else:
                yield replay


def _recording(document: Document) -> Document | None:
    """The document itself, or the win, if any, in a line of `solutions.jsonl`."""
    if not isinstance(document.data, dict) or "verdict" not in document.data:
        return document
    win = document.data.get("replay")
    return Document(win, document.file, document.line) if win else None


def replay_from_data(data: Any) -> Replay:
    replay = _unchecked_replay(Document(data), "level")
    if error := unsound([replay.level], [replay.written], ("level",))[0]:
        raise error
    return replay


def _unchecked_replay(document: Document, level_name: str) -> Replay:
    given = model_from(document, ReplayFile)
    level = given.level.level(level_name)
    extras = {key: getattr(given, key) for key in _EXTRAS}
    if given.result is not None:
        extras["result"] = _stated(given.result)
    if given.trace is not None:
        extras["trace"] = tuple(map(_stated, given.trace))
    if given.times is not None and len(given.times) != len(given.moves):
        message = f"found {len(given.times)}; allowed: {len(given.moves)}, a time for each action"
        raise FileError([document.problem(("times",), message)])
    if point := given.turning_point:
        if point.action > len(given.moves):
            message = f"there is no action {point.action}; the replay has {len(given.moves)}"
            raise FileError([document.problem(("turning_point", "action"), message)])
        extras["turning_point"] = TurningPoint(**dict(point))
    if document.text is not None and "\n" not in document.text:
        document = Document(None, document.file, document.line)  # the line is all there is to say
    seed = level.seed if given.seed is None else given.seed
    return Replay(level, seed, given.moves, written=document, **extras)


def _stated(result: Result) -> dict[str, Any]:
    stated = {key: value for key, value in result if value is not None}
    return {key: list(value) if key == "board" else value for key, value in stated.items()}


def replay_lines(replays: Iterable[Replay]) -> Iterator[str]:
    """The lines of a .jsonl file of replays."""
    return (json_line(replay_to_data(replay)) for replay in replays)


def replay_to_data(replay: Replay) -> dict[str, Any]:
    extras = {key: getattr(replay, key) for key in _EXTRAS}
    if replay.times is not None:
        extras["times"] = list(replay.times)
    if replay.trace is not None:
        extras["trace"] = list(replay.trace)
    if point := replay.turning_point:
        extras["turning_point"] = {k: v for k, v in asdict(point).items() if v is not None}
    return {
        "format": REPLAY_FORMAT,
        "level": level_to_data(replay.level),
        "seed": replay.seed,
        "moves": list(replay.moves),
        **{key: value for key, value in extras.items() if value is not None and value is not False},
    }


def play_replay(replay: Replay, upto: int | None = None) -> "Game":
    """The game after all of the actions, or after the first `upto`."""
    from kaligen.engine.game import Game

    if upto is not None and not 0 <= upto <= len(replay.moves):
        message = f"there is no move {upto}; the replay has {len(replay.moves)} actions"
        raise InputError(str(replay.written.problem((), message)))
    game, actions = Game(replay.level, replay.seed), replay.moves[:upto]
    point = replay.turning_point
    if point and point.better and point.action <= len(actions):
        _play_on(game, replay, actions[: point.action - 1])
        try:
            game.copy().play(point.better)
        except IllegalActionError as error:
            problem = replay.written.problem(("turning_point", "better"), str(error))
            raise IllegalReplayError([problem]) from None
    _play_on(game, replay, actions[len(game.history) :])
    return game


def _play_on(game: "Game", replay: Replay, actions: Sequence[str]) -> None:
    from kaligen.engine.game import play_actions

    try:
        play_actions(game, actions)
    except IllegalActionError as error:
        index = len(game.history)
        message = f"action {index + 1} of {shown(replay.level.name)}: {error}"
        raise IllegalReplayError([replay.written.problem(("moves", index), message)]) from None


class IllegalReplayError(FileError, IllegalActionError):
    """A replay with an action that the rules forbid."""


def make_replay(level: Level, seed: int, moves: Iterable[str], **extras: Any) -> Replay:
    """A replay that has been played through the engine, and carries its result."""
    replay = Replay(level, int(seed), tuple(moves), **extras)
    return replace(replay, result=play_replay(replay).result())


def result_problems(replay: Replay, result: Mapping[str, Any]) -> list[FileProblem]:
    """Where the stored result differs from the engine's `result`."""
    problems = []
    for key, stored in (replay.result or {}).items():
        if stored != result[key]:
            was, now = (
                "/".join(value) if key == "board" else value for value in (stored, result[key])
            )
            message = f"the stored result has {was}, but the engine gives {now}"
            problems.append(replay.written.problem(("result", key), message, failed_check=True))
    return problems
