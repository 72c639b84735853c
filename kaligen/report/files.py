"""A report as the files of a folder: report.md, report.html and plots/."""

from collections.abc import Mapping
from pathlib import Path

from kaligen.formats.file_names import safe_file_name
from kaligen.formats.output import Content, write_folder
from kaligen.report.document import SIGNATURE, Plot, Report
from kaligen.report.markdown import markdown

MARKDOWN = "report.md"
PAGE = "report.html"
PLOTS = "plots"

_SIGNED_WITHIN = 400  # bytes of either end


def report_files(report: Report, plots: bool = True) -> dict[str, str | bytes]:
    """The content of each file, by its path in the folder. Without plots, only the Markdown."""
    if not plots:
        return {MARKDOWN: markdown(report)}
    from kaligen.report.images import render
    from kaligen.report.page import page

    figures = [block for block in report.blocks() if isinstance(block, Plot)]
    paths = {each.name: f"{PLOTS}/{safe_file_name(each.name)}.png" for each in figures}
    if len(paths) < len(figures):
        raise ValueError("two figures have one name")
    images = {figure.name: render(figure) for figure in figures}
    return {
        **{paths[name]: image.png for name, image in images.items()},
        MARKDOWN: markdown(report, paths),
        PAGE: page(report, {name: image.svg for name, image in images.items()}),
    }


def write_report(
    report: Report,
    folder: Path,
    *,
    plots: bool = True,
    force: bool = False,
    beside: Mapping[str, Content] | None = None,
) -> None:
    """Write the report and the files `beside` it: all of them or none."""
    others = beside or {}
    rewriting = is_report_file(folder / MARKDOWN)

    def ours(path: Path) -> bool:
        return is_report_file(path) or (rewriting and path.relative_to(folder).as_posix() in others)

    write_folder(folder, {**others, **report_files(report, plots)}, force, ours, [PLOTS])


def is_report_file(path: Path) -> bool:
    """Whether this is a part of some report of ours, and not a user's file or renamed copy."""
    named = path.name in (MARKDOWN, PAGE) or (path.parent.name, path.suffix) == (PLOTS, ".png")
    if not named or not path.is_file():
        return False
    content = path.read_bytes()
    return SIGNATURE.encode() in content[:_SIGNED_WITHIN] + content[-_SIGNED_WITHIN:]
