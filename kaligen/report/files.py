"""A report as files (report.md, report.html and plots/), or as HTML for a notebook."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from html import escape
from typing import TYPE_CHECKING

from kaligen.formats.problems import printable
from kaligen.formats.quoting import safe_file_name
from kaligen.report.document import Link, Plot, Report, Section
from kaligen.report.markdown import markdown
from kaligen.store.recognition import MARKDOWN, PAGE, PLOTS

if TYPE_CHECKING:
    from kaligen.report.images import Image

Files = dict[str, str | bytes]


def report_files(report: Report, plots: bool = True, jobs: int = 1) -> Files:
    """The content of each file, by its path in the folder. Without plots, only the Markdown."""
    if not plots:
        return {MARKDOWN: markdown(report)}
    with drawing(report, jobs) as files_of:
        return files_of(report)


@contextmanager
def drawing(report: Report, jobs: int) -> Iterator[Callable[[Report], Files]]:
    """Start on the plots, and give a function that makes the files of any report with those."""
    from kaligen.report.images import render_all
    from kaligen.workers.forks import forked

    drawn = [block for block in report.blocks() if isinstance(block, Plot)]
    paths = {each.name: f"{PLOTS}/{safe_file_name(each.name)}.png" for each in drawn}
    if len(paths) < len(drawn):
        raise ValueError("two plots have one name")
    with forked(partial(render_all, drawn, jobs), jobs > 1 and bool(drawn)) as rendered:
        yield partial(_files, paths=paths, rendered=cache(rendered))


def _files(
    report: Report, paths: dict[str, str], rendered: Callable[[], dict[str, "Image"]]
) -> Files:
    from kaligen.report.page import page, with_widgets

    whole, images = with_widgets(report), rendered()
    narrow = {name: image.narrow_svg for name, image in images.items() if image.narrow_svg}
    return {
        **{path: images[name].png for name, path in paths.items()},
        MARKDOWN: markdown(report, paths),
        PAGE: page(whole, {name: image.svg for name, image in images.items()}, narrow),
    }


def notebook_html(report: Report) -> str:
    """The page in a frame, which keeps its styles and scripts apart from the notebook's."""
    sections = [
        Section(each.title, [block for block in each.blocks if not isinstance(block, Link)])
        for each in report.sections
    ]
    page = str(report_files(replace(report, sections=sections))[PAGE])
    # Otherwise a link to a section would load the notebook itself into the frame.
    page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
    return (
        f'<iframe srcdoc="{escape(page)}" title="{escape(printable(report.title))}" '
        'sandbox="allow-scripts" style="width: 100%; height: 44rem; border: 0"></iframe>'
    )
