"""The public API, and the examples that the docs give of it."""

import inspect
import re
import shlex

import pytest

import kaligen
from tests.support import ROOT, run_python


def examples(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_docs_name_all_of_it():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    for name in set(kaligen.__all__) - {"__version__"}:
        assert getattr(kaligen, name).__name__ == name
        assert f"`{name}" in page


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("Game", "level seed"),
        ("load_profile", "name_or_path settings"),
        ("generate_levels", "profile count seed start"),
        ("load_levels", "path"),
        ("write_levels", "levels path force"),
        ("simulate_games", "source players games count seed settings jobs scheduler"),
        ("solve_level", "level budget seed first_win"),
        ("sweep", "source vary"),
        ("tune", "source win_rate"),
        ("compare", "first second"),
        ("analyze", "source"),
        ("funnel", "pack"),
        ("calibrate", "files"),
        ("campaign", "plan"),
        ("check", "gate"),
    ],
)
def test_the_promised_arguments_stay(name, arguments):
    promised = arguments.split()
    assert [*inspect.signature(getattr(kaligen, name)).parameters][: len(promised)] == promised


def test_the_examples_run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("".join(examples("docs/api.md", "python")), {})
    assert "won: score" in capsys.readouterr().out
    assert (tmp_path / "reports" / "rate" / "sweep.csv").is_file()


def test_the_example_players_play(tmp_path):
    page = "docs/players.md"
    (tmp_path / "mine.py").write_text(examples(page, "python")[0], encoding="utf-8")
    (tmp_path / "h.yaml").write_text(examples(page, "yaml")[0], encoding="utf-8")
    command = shlex.split(examples(page, "sh")[0].replace("casual", "h.yaml"))
    printed = run_python("-m", *command, "--no-plots", "--no-solve", cwd=tmp_path).stdout
    assert "mine:choose" in printed
    assert "hoarder" in printed


def test_help_loads_no_heavy_library():
    done = run_python("-X", "importtime", "-m", "kaligen", "--help")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numba", "numpy", "pandas", "matplotlib", "pydantic", "scipy"}
