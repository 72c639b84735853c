"""The docs' links lead somewhere, and the code that they name exists."""

import re

import pytest

from benchmarks.waits import WAITS
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "levels" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_has_its_file_and_heading(page):
    text = page.read_text(encoding="utf-8")
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), anchor


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_benchmark_that_is_named_exists(page):
    names = re.findall(r"-m benchmarks\.(\w+)", page.read_text(encoding="utf-8"))
    assert [name for name in names if not (ROOT / "benchmarks" / f"{name}.py").exists()] == []


def test_the_table_of_waits_has_the_rows_that_the_benchmark_prints():
    page = (ROOT / "docs" / "benchmarks.md").read_text(encoding="utf-8")
    table = page[page.index("| Wait,") :].partition("\n\n")[0]
    assert re.findall(r"^\| ([^|]+) \| [\d.]+ \|", table, re.MULTILINE) == list(WAITS)
