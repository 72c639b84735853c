"""Where a check writes: its baseline, its JUnit file and its folder. Each of them is optional."""

from dataclasses import dataclass
from pathlib import Path

from kaligen.balance.gate.file import Gate
from kaligen.engine.seeds import Seed
from kaligen.store.output import Output
from kaligen.store.places import OutputFile, in_the_way
from kaligen.store.recognition import is_signed
from kaligen.store.result_kinds import CHECK
from kaligen.store.results import ResultFolder, same_facts


@dataclass(frozen=True)
class Destinations:
    baseline: Path | None
    junit: Path | None
    folder: ResultFolder
    """With no path, no folder is written: unlike other questions, a check gets no numbered one."""

    def check(self, force: bool) -> None:
        """Refuse now what could not be written after the games. It changes nothing."""
        files = [OutputFile(path, force) for path in (self.baseline, self.junit) if path]
        self.folder.check(force, files)
        if self.junit:
            _refuse_users_file(self.junit)


def destinations_of(
    gate: Gate, seed: Seed, updating: bool, junit: Path | None, out: Path | None
) -> Destinations:
    asked = {"gate": gate.path.as_posix(), "seed": seed, "budget": gate.written.budget}
    folder = ResultFolder(CHECK, out, CHECK.name, same_facts(asked))
    return Destinations(gate.baseline if updating else None, junit, folder)


def open_junit(output: Output, path: Path) -> OutputFile:
    file = output.file(path)
    _refuse_users_file(path)
    file.force |= _is_empty_file(path)
    return file


def _refuse_users_file(junit: Path) -> None:
    if junit.is_file() and not (_is_empty_file(junit) or is_signed(junit, at_start=True)):
        raise in_the_way(junit)


def _is_empty_file(path: Path) -> bool:
    """An empty file, such as mktemp leaves, holds nothing to lose."""
    return path.is_file() and not path.stat().st_size
