"""Where the tuned profile or level may be written, and what it may replace there."""

from pathlib import Path

from kaligen.balance.tune.request import TuneRequest
from kaligen.caller import argument
from kaligen.engine.level import Level
from kaligen.formats.documents import SUFFIXES
from kaligen.formats.problems import refusal
from kaligen.formats.syntax.reading import YAML_SUFFIXES
from kaligen.store.output import Output
from kaligen.store.overlap import among_sources
from kaligen.store.places import OutputFile
from kaligen.store.results import ResultFolder
from kaligen.version import PLAYERS_VERSION


class TunedFile:
    """`path` is the `out` of the question. `original` is the subject's file or folder, if any."""

    def __init__(self, path: Path | None, request: TuneRequest, original: Path | None) -> None:
        self.path, self._request, self._original = path, request, original
        # A program may change its working folder before it writes the result.
        self._resolved = original and original.resolve()

    def check(self, force: bool, report: ResultFolder) -> None:
        """Refuse now what could not be written after the work, in the report's folder too."""
        files = [OutputFile(self.path, force)] if self.path else []
        for file in files:
            # A file that is being replaced can be judged only once it is locked.
            self._refuse_unfit(file.path, force or file.draft.journal.exists())
        report.check(force, files)

    def open(self, output: Output, path: Path) -> OutputFile:
        file = output.file(path)
        self._refuse_unfit(path, output.force)
        return file

    def _refuse_unfit(self, path: Path, may_replace: bool) -> None:
        problem, original = None, self._resolved
        if not is_yaml(path) and not isinstance(self._request.subject, Level):
            problem = "a profile is YAML, so its name must end in .yaml"
        elif path.suffix.lower() not in SUFFIXES:
            problem = "a level's name must end in .yaml, .json, .jsonl, .tmj or .tmx"
        elif original and path.is_file() and among_sources([path], [original]):
            problem = "that is the original, which tune never changes. Choose another name"
        elif path.resolve().parent == original:
            problem = (
                f"{self._original} already holds the original. Choose a place outside that folder"
            )
        elif not may_replace and self._is_of_another_request(path):
            problem = f"it already exists and differs. Use {argument('force', True)} to replace it"
        if problem:
            raise refusal(f"{argument('out', path)}: {problem}")

    def _is_of_another_request(self, path: Path) -> bool:
        """Only YAML carries the stamp. Any other file is compared when it is written."""
        if not (is_yaml(path) and path.is_file()):
            return False
        stamps = map(self._request.stamp_under, range(1, PLAYERS_VERSION + 1))
        return not any(stamp.encode() in path.read_bytes() for stamp in stamps)


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in YAML_SUFFIXES
