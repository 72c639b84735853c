"""The wins that are stored for a pack must still win."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from kaligen.balance.gate.baseline import SourceEntry
from kaligen.balance.gate.changes import SourceChanges
from kaligen.balance.gate.faults import Fault, Inspection, to_remeasure
from kaligen.balance.gate.fix_commands import rewrite_commands
from kaligen.balance.gate.request import CheckRequest
from kaligen.balance.gate.sampler import find_wins
from kaligen.engine.game import Game
from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.formats.documents import read_entries
from kaligen.formats.kinds import kind_of
from kaligen.formats.level_data import content_hash, is_stale
from kaligen.formats.measured import figures_of
from kaligen.formats.problems import fold, shown
from kaligen.formats.replay import Replay, read_replays, replay_from_data
from kaligen.generate.sources import Source
from kaligen.progress import Progress
from kaligen.solve.output import SOLUTIONS_FILE
from kaligen.store.campaigns import REPLAYS
from kaligen.workers import Workers

BESIDE_A_PACK = (SOLUTIONS_FILE, REPLAYS)
_BY_HAND = " Undo the edit, take that replay out, or write the file again as it was made."


def _own_solutions(request: CheckRequest, key: str) -> Inspection:
    """Replay the solutions under `measured`. A stale level is skipped: it is a fault already."""
    inspection, wrong = Inspection(key, "solutions"), []
    for level in request.sources[key]:
        actions = figures_of(level).get("solution")
        if isinstance(actions, str) and not is_stale(level):
            inspection.checked += 1
            if problem := _own_problem(level, actions.split()):
                wrong.append((level, f"its measured solution {problem}."))
    inspection.faults = to_remeasure(request, key, wrong)
    return inspection


def _own_problem(level: Level, actions: Sequence[str]) -> str | None:
    if problem := _no_win(level, level.seed, actions):
        return problem
    par, moves = figures_of(level).get("par"), _played(level, level.seed, actions).moves
    return None if par in (None, moves) else f"takes {moves:,} moves, but its par is {par:,}"


def inspect_solutions(request: CheckRequest) -> Iterator[Inspection]:
    named = [request.gate.locate(name) for name in request.gate.written.solutions or ()]
    wins = {path: _wins_in(path) for path in named}
    unused = set(named)
    for key, source in request.packs.items():
        inspection = _own_solutions(request, key)
        levels = {level.name: level for level in source}
        for path in {path.resolve(): path for path in (*_beside(source), *named)}.values():
            for replay in wins[path] if path in named else _wins_in(path):
                level = levels.get(replay.level.name)
                # A file that the gate does not name may belong to another pack with the same level
                # names, so its replays count only where the seed matches too.
                if level and (path in named or level.seed == replay.level.seed):
                    unused.discard(path)
                    inspection.checked += 1
                    if problem := _replay_problem(level, replay):
                        fix = rewrite_commands(request, key, path)
                        message = f"its solution in {path} {problem}.{'' if fix else _BY_HAND}"
                        inspection.faults.append(Fault(level.name, message, fix))
        yield inspection
    for index, path in enumerate(named):
        if path in unused:
            message = f"{path} has no winning replay of any of the gate's levels"
            raise request.gate.error(("solutions", index), message)


def _beside(source: Source) -> list[Path]:
    if source.path is None:
        return []
    folder = source.path if source.path.is_dir() else source.path.parent
    paths = (folder / name for name in BESIDE_A_PACK)
    return [path for path in paths if path.is_file() and path != source.path]


def _wins_in(path: Path) -> list[Replay]:
    """The winning replays in a file of replays, or in one of the solver's verdicts."""
    replays = _solver_replays(path) if kind_of(path) == "solution" else read_replays(path)
    return [each for each in replays if (each.result or {}).get("status", "won") == "won"]


def _solver_replays(path: Path) -> Iterator[Replay]:
    for document in read_entries(path):
        if not isinstance(document.data, dict):
            raise document.error((), f"found {shown(document.data)}; allowed: a solver's verdict")
        if data := {fold(key): value for key, value in document.data.items()}.get("replay"):
            try:
                yield replay_from_data(data)
            except InputError as error:
                raise document.error(("replay",), str(error)) from None


def _replay_problem(level: Level, replay: Replay) -> str | None:
    if problem := _no_win(level, replay.seed, replay.moves):
        return problem
    stored = (replay.result or {}).get("score")
    if stored is not None and content_hash(level) == content_hash(replay.level):
        score = _played(level, replay.seed, replay.moves).score
        return None if score == stored else f"now scores {score:,}, not {stored:,}"
    return None


def _played(level: Level, seed: int, actions: Sequence[str]) -> Game:
    game = Game(level, seed)
    for number, action in enumerate(actions, 1):
        try:
            game.play(action)
        except InputError as error:
            raise InputError(f"action {number}: {error}") from None
    return game


def _no_win(level: Level, seed: int, actions: Sequence[str]) -> str | None:
    try:
        status = _played(level, seed, actions).status
    except InputError as error:
        return f"no longer wins ({error})"
    return None if status == "won" else f"no longer wins (the game is {status} at its end)"


def replay_baseline(
    request: CheckRequest,
    key: str,
    entry: SourceEntry,
    changes: SourceChanges,
    workers: Workers,
    progress: Progress,
) -> Inspection:
    """The baseline's solutions must still win. An edited level may have another win instead."""
    inspection, edited = Inspection(key, "solutions"), []
    for level in request.sources[key]:
        earlier = (entry.levels or {}).get(changes.renamed.get(level.name, level.name))
        if not earlier or not earlier.solution:
            continue
        inspection.checked += 1
        if problem := _no_win(level, level.seed, earlier.solution.split()):
            if level.name in changes.edited:
                edited.append(level)
            else:
                message = f"its solution in the baseline {problem}, though the level is the same"
                inspection.faults.append(
                    Fault(level.name, f"{message}. The engine changed.", is_of_baseline=True)
                )
    progress.start("Solving edited levels", len(edited))
    for solution in find_wins(edited, workers, progress):
        if solution.verdict != "solved":
            message = "it was edited, its solution no longer wins, and the solver finds no other"
            inspection.faults.append(
                Fault(solution.name, f"{message} ({solution.reason}).", is_of_baseline=True)
            )
    return inspection


def solve_added(
    request: CheckRequest, key: str, changes: SourceChanges, workers: Workers, progress: Progress
) -> Inspection:
    """Search each new level for a win.

    A new level has no baseline, and hardly moves its pack's figures, so nothing else would notice
    that it cannot be won.
    """
    names = set(changes.added)
    added = [level for level in request.sources[key] if level.name in names]
    inspection = Inspection(key, "added", len(added))
    progress.start("Solving new levels", len(added))
    for solution in find_wins(added, workers, progress):
        if solution.verdict != "solved":
            message = f"it is new, and the solver finds no win ({solution.reason})."
            inspection.faults.append(Fault(solution.name, message, is_of_baseline=True))
    return inspection
