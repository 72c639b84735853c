"""The lines of `solutions.jsonl`: a verdict on a level, with the replay of a win."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar

from kaligen.engine.level import MECHANICS, Mechanic
from kaligen.errors import InputError
from kaligen.formats.documents import read_entries
from kaligen.formats.kinds import model_from
from kaligen.formats.model import Many, Model
from kaligen.formats.problems import FileError, FileProblem, note
from kaligen.formats.replay import play_replay, replay_from_data, result_problems
from kaligen.formats.replay_model import ReplayFile
from kaligen.formats.rules import GameSeed
from kaligen.formats.syntax.document import Document
from kaligen.formats.values import Choice, Count, Flag, Text

SOLUTION_FORMAT = "kali-solution/1"


class SolutionFile(Model):
    """What the solver found out about one level, on one stream of spawns."""

    FORMAT: ClassVar[str] = SOLUTION_FORMAT

    name: Text
    """The level's name."""
    source: Text | None = None
    seed: GameSeed | None = None
    """Starts the stream of spawns that was searched."""
    from_move: Count | None = None
    """How many actions of a recorded game were played before the search began."""
    without: Many[Annotated[Mechanic, Choice(*MECHANICS)]] = ()
    """The mechanics that the search was barred from using."""
    verdict: Annotated[str, Choice("solved", "impossible", "unknown")]
    reason: Text
    """The proof of `impossible`, or how far the search got."""
    par: Count | None = None
    """The fewest moves found that win, counted from the start of the level."""
    optimal: Flag = False
    """True only if no shorter win exists."""
    nodes: Count | None = None
    """How many actions the search tried."""
    budget: Count | None = None
    """How many it was allowed."""
    solver: Count | None = None
    """The solver's version."""
    replay: ReplayFile | None = None
    """The win."""


def load_solutions(path: Path) -> list[SolutionFile]:
    """Each win is played again, and must take `par` moves."""
    solutions: list[SolutionFile] = []
    problems: list[FileProblem] = []
    for document in read_entries(path, problems):
        try:
            solutions.append(model_from(document, SolutionFile))
            _check_win(document, solutions[-1])
        except FileError as error:
            note(error, problems)
    if problems:
        raise FileError(problems)
    return solutions


def _check_win(document: Document, solution: SolutionFile) -> None:
    if (solution.verdict == "solved") != (solution.replay is not None):
        raise document.error(("verdict",), "a replay belongs with solved, and with nothing else")
    if solution.replay is None:
        return
    try:
        replay = replay_from_data(document.data.get("replay"))
        result = play_replay(replay).result()
    except InputError as error:
        raise document.error(("replay",), str(error)) from None
    faults = [problem.message for problem in result_problems(replay, result)]
    if fault := next(iter(faults), None) or _missed_par(result, solution.par):
        raise FileError([document.problem(("replay",), fault, failed_check=True)])


def _missed_par(result: Mapping[str, Any], par: int | None) -> str | None:
    if (result["status"], result["moves"]) == ("won", par):
        return None
    return f"it should win at move {par}, but is {result['status']} at move {result['moves']}"
