"""The folder of a question's result, and what it may replace there."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kaligen.formats.model import split_format
from kaligen.formats.problems import refusal
from kaligen.store.output import Output, refuse_clashes
from kaligen.store.places import OutputFile, OutputFolder, needs_force
from kaligen.store.recognition import MARKDOWN, PAGE
from kaligen.store.result_kinds import ResultKind
from kaligen.store.sameness import is_same_request

SameQuestion = Callable[[Mapping[str, Any]], bool]
"""Given a stored result, False if it is certain to differ from the one that is asked for."""


def same_facts(known: Mapping[str, Any]) -> SameQuestion:
    """`known` has those keys of the result's data that are known before any game."""
    return lambda earlier: is_same_request(
        {key: earlier[key] for key in known if key in earlier}, dict(known)
    )


def same_request(request: Mapping[str, Any]) -> SameQuestion:
    """For a kind whose data holds its request."""
    return same_facts({"request": request})


@dataclass(frozen=True)
class ResultFolder:
    """With no `path`, the result goes to a new numbered folder whose name ends in `label`."""

    kind: ResultKind
    path: Path | None
    label: str
    is_same: SameQuestion
    may_add: tuple[str, ...] = ()
    """Files that this request may write, besides those of its kind."""

    def check(self, force: bool, beside: Sequence[OutputFile] = ()) -> None:
        """Refuse now what could not be written after the work. It changes nothing.

        `beside` are the other files that will be written along with the folder.
        """
        folder = self.path and OutputFolder(self.path, self.kind.name, force)
        refuse_clashes([*beside, folder] if folder else beside)
        # A folder that is being replaced can be judged only once it is locked.
        if folder and not folder.draft.journal.exists():
            self._refuse_occupied(folder)

    def open(self, output: Output) -> OutputFolder:
        folder = output.folder(self.path or output.numbered(self.label), self.kind.name)
        self._refuse_occupied(folder)
        return folder

    def _refuse_occupied(self, folder: OutputFolder) -> None:
        kind, earlier = self.kind, self.kind.stored_in(folder.path)
        if earlier and (split_format(earlier["format"]) or (kind.name, 0))[1] > kind.version:
            found = f"{self.path} holds a result from a newer kaligen ({earlier['format']})"
            raise refusal(f"{found}. Choose another folder")
        folder.refuse_in_the_way((kind.data_file, *kind.extras, *self.may_add, MARKDOWN, PAGE))
        if earlier and not folder.force and not self.is_same(earlier):
            raise needs_force(f"{self.path} holds an earlier {kind.name} that differs")
