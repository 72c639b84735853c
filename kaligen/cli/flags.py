"""The values of the shared flags, and the steps that only a command takes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kaligen.cli import console
from kaligen.formats.problems import printable
from kaligen.options import Options

if TYPE_CHECKING:
    from kaligen.report.document import Block


@dataclass(frozen=True)
class Flags(Options):
    as_json: bool = False

    @staticmethod
    def recover(folder: Path | None) -> None:
        """For a command that reads before it opens its output, since it may read that folder."""
        from kaligen.store.draft import remove_abandoned_drafts

        if folder:
            remove_abandoned_drafts(folder)

    def print(self, data: Mapping[str, Any], blocks: Callable[[], Iterable["Block"]]) -> None:
        print_result(self.as_json, data, blocks)


def print_result(
    as_json: bool, data: Mapping[str, Any], blocks: Callable[[], Iterable["Block"]]
) -> None:
    """On standard output: as JSON, or for people."""
    if as_json:
        console.print_json(data)
        return
    shown = list(blocks())
    sentences = [block for block in shown if isinstance(block, str)]
    if len(sentences) == len(shown):  # These need no layout, whose library is slow to import.
        for sentence in sentences:
            click.echo(printable(sentence))
    else:
        from kaligen.report.terminal import show

        show(*shown)


def prepare_folder(folder: Path | None) -> None:
    """Before a question whose result will be written, to that folder or to a numbered one.

    The function itself changes nothing, so it cannot undo what a stopped command left half done.
    """
    from kaligen.store.output import REPORTS
    from kaligen.store.places import check_writable

    if folder:
        Flags.recover(folder)
    else:
        check_writable(REPORTS, folder=True)
