import warnings
from html import unescape
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kaligen.errors import InputError
from kaligen.formats.problems import printable
from kaligen.report import images, plots
from kaligen.report.document import Bullets, Code, Finding, Mention, Plot, Report, Section, Table
from kaligen.report.files import report_files
from kaligen.report.markdown import escape, markdown
from kaligen.report.page import page, script_json
from kaligen.report.terminal import show
from kaligen.store.output import Output
from tests.report.made_up import HOSTILE
from tests.support import run_python

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def everywhere(name):
    blocks = [name, Bullets([name]), Table([name, "n"], [[name, "1"]], name, name), Code(name)]
    return Report(name, name, [Finding(name, "bad")], [Section(name, blocks)])


def line_figure(name="line"):
    return Plot(name, "A line", lambda axes: axes.plot([1, 2]), "It rises.")


def plotted(*figures, title="Title"):
    return Report(title, sections=[Section("Plots", figures)])


@pytest.mark.parametrize("name", HOSTILE)
def test_a_name_stays_text_in_markdown(name):
    inline = [t for t in GITHUB.parse(markdown(everywhere(name))) if t.type == "inline"]
    texts = ["".join(c.content for c in t.children if c.type == "text") for t in inline]
    assert texts.count(printable(name)) == 10


@given(st.text("ab1 .)\\`*_[]<>|&~$#-+=!:;(\n", min_size=1).filter(str.strip))
def test_any_text_is_one_plain_paragraph(text):
    _, inline, _ = GITHUB.parse(escape(text))
    assert [(c.type, c.content) for c in inline.children] == [("text", printable(text).strip())]


@pytest.mark.parametrize("name", HOSTILE)
def test_a_name_stays_text_in_the_page(name):
    html = page(everywhere(name))
    assert "<script" not in html and "<img" not in html and "\x1b" not in html
    assert unescape(html).count(printable(name)) == 12
    assert "<" not in script_json([name])


@pytest.mark.parametrize("name", HOSTILE)
def test_a_name_stays_text_in_the_terminal(name, capsys):
    show(*everywhere(name).blocks())
    printed = capsys.readouterr().out
    assert printed.count(printable(name)) == 7
    assert "\x1b" not in printed


@pytest.mark.parametrize(("no_colour", "is_red"), [("", True), ("1", False)])
def test_no_color(no_colour, is_red, capsys, monkeypatch):
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": no_colour}.items():
        monkeypatch.setenv(name, value)
    show(Finding("lost", "bad"))
    assert ("31m" in capsys.readouterr().out) == is_red


def test_a_narrow_terminal_wraps_names_before_numbers(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "32")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    show(Table(["Source", "Win rate"], [["a-source-with-a-long-name", "86.5% (85.8-87.2%)"]]))
    printed = capsys.readouterr().out
    assert "86.5% (85.8-87.2%)" in printed and "a-source-with-a-long-name" not in printed


def test_names_stay_text_in_a_plot():
    def draw(axes):
        for row, name in enumerate(HOSTILE):
            axes.plot([0, 1], [row, row], label=name)
        plots.name_rows(axes, HOSTILE)
        plots.legend(axes)

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        image = images.render(Plot("names", "", draw, ""))
    texts = [node.text for node in ElementTree.fromstring(image.svg).findall(".//{*}text")]
    assert [texts.count(printable(name)) for name in HOSTILE] == [2] * len(HOSTILE)


def test_a_letter_without_a_font_is_spelt_as_its_code(monkeypatch):
    monkeypatch.setattr(images, "fonts", lambda: ("DejaVu Sans",))

    def png(name):
        return images.render(Plot("", "", lambda axes: plots.name_rows(axes, [name]), "")).png

    assert images.drawable("é木") == "é\\u6728"
    assert png("木") != png("工")


def test_files_repeat_whatever_the_users_matplotlib_settings():
    import matplotlib

    first = report_files(plotted(line_figure()))
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True, "savefig.dpi": 10}):
        assert report_files(plotted(line_figure())) == first
    assert set(first) == {"report.md", "report.html", "plots/line.png"}
    assert "![A line](plots/line.png)" in first["report.md"]


def test_files_are_the_same_on_any_number_of_cores():
    bars = Plot("bars", "Bars", lambda axes: axes.bar(["é", "木"], [1, 2]), "")
    report = plotted(line_figure(), bars, line_figure("last"))
    assert [*report_files(report, jobs=3).items()] == [*report_files(report).items()]


def write_report(report, path, plots=False, force=False):
    with Output(force) as output:
        output.folder(path, "check").write({"check.json": "{}", **report_files(report, plots)})


def test_force_replaces_earlier_output_and_spares_the_users(tmp_path):
    write_report(plotted(line_figure("old")), tmp_path, plots=True)
    (tmp_path / "plots" / "mine.png").write_bytes(b"mine")
    with pytest.raises(InputError, match="force=True"):
        write_report(plotted(title="New"), tmp_path)
    write_report(plotted(title="New"), tmp_path, force=True)
    files = {path.name for path in tmp_path.rglob("[!.]*") if path.is_file()}
    assert files == {"report.md", "check.json", "mine.png"}


@pytest.mark.parametrize("name", ["report.md", "check.json"])
def test_a_users_file_of_the_same_name_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine", encoding="utf-8")
    with pytest.raises(InputError, match="did not write"):
        write_report(plotted(), tmp_path, force=True)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_report_without_plots_imports_nothing_heavy(tmp_path):
    script = """
import sys, pathlib
from kaligen.simulate.report.sections import run_report_files
from kaligen.simulate.report.printing import run_summary
from tests.report.made_up import run_of, source_of
run = run_of(source_of([10, 50, 90], ordered=True))
print(*run_report_files(run, plots=False), len([*run_summary(run, pathlib.Path("."))]) > 1)
print({"matplotlib", "pandas", "jinja2"} & set(sys.modules))
"""
    assert run_python("-c", script, cwd=tmp_path).stdout == "report.md True\nset()\n"


def test_a_mention_takes_a_whole_name_and_never_a_figure():
    one, ten = Mention("1", 0, 0), Mention("1-0", 0, 1)
    finding = Finding("1 level in 1,200 (1%) is 1-0, after 1.", mentions=[one, ten])
    assert finding.parts() == ["1 level in 1,200 (1%) is ", ten, ", after ", one, "."]


def test_the_column_that_names_the_rows_is_the_one_kept_in_sight():
    rows = [["1", "hardest", "boss", "5%"], ["2", "hardest", "cave", "9%"]]
    assert Table(["#", "Among", "Level", "Won"], rows).name_column() == 2
    assert Table(["Key", "Value"], [["theme", "tailoring"]]).name_column() is None
