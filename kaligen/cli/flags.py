"""The values of the shared flags, and the steps of a command that follow from them alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kaligen.cli import console
from kaligen.engine.seeds import Seed
from kaligen.progress import Progress

if TYPE_CHECKING:
    from kaligen.generate.sources import Source
    from kaligen.report.document import Block, Report
    from kaligen.store.output import Output
    from kaligen.store.places import Content, OutputFolder
    from kaligen.workers import Workers


@dataclass(frozen=True)
class Flags:
    seed: Seed = 0
    settings: tuple[str, ...] = ()
    picks: tuple[str, ...] = ()
    jobs: int | None = None
    scheduler: str | None = None
    quick: bool = False
    no_plots: bool = False
    force: bool = False
    as_json: bool = False

    @property
    def plots(self) -> bool:
        return not (self.quick or self.no_plots)

    @property
    def plot_jobs(self) -> int:
        """Plots are drawn in copies of the process, which another's program may not expect."""
        from kaligen import cli
        from kaligen.workers import usable_cores

        return min(self.jobs or usable_cores(), usable_cores()) if cli.owns_process else 1

    def sources(self, specs: Iterable[str], count: int, *, warn: bool = True) -> list["Source"]:
        from kaligen.generate.loading import load_sources

        return load_sources(
            specs,
            count=count,
            seed=self.seed,
            settings=self.settings,
            picks=self.picks,
            warn=console.warn if warn else lambda _: None,
        )

    @contextmanager
    def working(self) -> Iterator[tuple["Workers", Progress]]:
        from kaligen.workers import open_workers

        with open_workers(self.jobs, self.scheduler) as workers, console.progress() as progress:
            yield workers, progress

    def output(self) -> "Output":
        from kaligen.store.output import Output

        return Output(self.force, console.warn)

    @staticmethod
    def recover(folder: Path | None) -> None:
        """For a command that reads before it opens its output, since it may read that folder."""
        from kaligen.store.draft import remove_abandoned_drafts

        if folder:
            remove_abandoned_drafts(folder)

    def write_report(
        self,
        folder: "OutputFolder",
        data: Mapping[str, Any],
        report: "Report",
        extras: Mapping[str, "Content"] | None = None,
    ) -> Path:
        """The result as KIND.json, its report, and other files. Gives the one to open."""
        from kaligen.formats.syntax.json_text import json_page
        from kaligen.report.files import report_files
        from kaligen.store.recognition import MARKDOWN, PAGE

        folder.write({f"{folder.kind}.json": json_page(data), **(extras or {})})
        folder.write(report_files(report, self.plots, self.plot_jobs))
        return folder.path / (PAGE if self.plots else MARKDOWN)

    def print(self, data: Mapping[str, Any], blocks: Callable[[], Iterable["Block"]]) -> None:
        """The result on standard output: as JSON, or for people."""
        if self.as_json:
            console.print_json(data)
        else:
            from kaligen.report.terminal import show

            show(*blocks())
