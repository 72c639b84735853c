"""Each question is a command and a function, which take the same arguments."""

import inspect
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

import click
import numpy as np
import pytest

import kaligen
from kaligen.cli import cli
from tests.support import run_python

QUESTIONS = ["sweep", "tune", "compare", "analyze", "funnel", "calibrate", "campaign", "check"]
TARGETS, NO_SPAWNS = (kaligen.Target("c3", ("CC", "CC")),), kaligen.Rules(spawn_rate=0)


def flags_of(question):
    """By the keyword that each should be."""
    command = cli.get_command(click.Context(cli), question)
    flags = (each for each in command.params if isinstance(each, click.Option))
    named = {each.opts[0][2:].replace("-", "_"): each for each in flags}
    return {{"set": "settings"}.get(name, name): it for name, it in named.items() if name != "json"}


@pytest.mark.parametrize("question", QUESTIONS)
def test_each_flag_is_a_keyword_and_each_keyword_a_flag(question):
    parameters = inspect.signature(getattr(kaligen, question)).parameters.values()
    keywords = {each.name for each in parameters if each.kind is each.KEYWORD_ONLY}
    assert keywords <= flags_of(question).keys() <= {each.name for each in parameters}


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_default_that_a_flag_states_is_the_functions(question):
    parameters = inspect.signature(getattr(kaligen, question)).parameters
    stated = {
        name: flag.default
        for name, flag in flags_of(question).items()
        if isinstance(flag.default, str | int | float)
    }
    assert {name: str(parameters[name].default) for name in stated} == {
        name: str(default) for name, default in stated.items()
    }


@pytest.mark.parametrize("question", QUESTIONS)
def test_each_questions_folder_has_the_same_files(question):
    package = getattr(kaligen, question).__module__
    parts = ("request", "method", "result", "report")
    assert [part for part in parts if not find_spec(f"{package}.{part}")] == []


def test_a_bad_argument_is_refused_without_loading_the_engine():
    program = f"""
import inspect, sys, kaligen
for name in {QUESTIONS}:
    function = getattr(kaligen, name)
    parameters = inspect.signature(function).parameters.values()
    needed = [it for it in parameters if it.default is it.empty]
    try:
        function(*["unread"] * len(needed), jobs=0)
    except kaligen.InputError as error:
        print(name, str(error).split(":")[0], "numba" in sys.modules)
"""
    printed = run_python("-c", program).stdout.splitlines()
    assert printed == [f"{name} jobs False" for name in QUESTIONS]


def test_levels_that_share_a_name_are_refused_since_results_go_by_name(refusal):
    levels = kaligen.generate_levels(kaligen.load_profile("easy"), 2)
    alike = [replace(level, name="level") for level in levels]
    for asked in (partial(kaligen.compare, levels), kaligen.funnel, kaligen.analyze):
        assert refusal(asked, alike).startswith('2 of the levels have the name "level"')
    assert len(kaligen.simulate_games(alike, "greedy", games=1)) == 2


def test_numpys_numbers_and_paths_are_taken_as_pythons_own(tmp_path):
    (player := tmp_path / "me.yaml").write_text("skill: 0.5", encoding="utf-8")

    def tables(whole, player):
        shared = {"count": whole(2), "games": whole(2), "settings": {"targets.count": whole(2)}}
        vary = {"max_moves": (whole(5), whole(6))}
        swept = kaligen.sweep("easy", vary, players=player, move_timeout=whole(3), **shared)
        return swept.table.to_csv(), kaligen.simulate_games("easy", player, **shared).to_csv()

    assert tables(np.int64, player) == tables(int, str(player))


@pytest.mark.parametrize("values", [[1, 2, 3], np.linspace(1, 3, 3)])
def test_a_list_of_numbers_to_vary_is_told_to_be_a_range(refusal, values):
    message = refusal(kaligen.sweep, "easy", {"spawn.rate": values})
    assert message.endswith("spawn.rate: found 3 values; give its range as (low, high)")


def test_an_empty_column_is_one_of_numbers():
    level = kaligen.Level(board=("C...", "....", "....", "...."), targets=TARGETS, rules=NO_SPAWNS)
    table = kaligen.analyze(level, only="limits", games=5).table
    assert table["rank_1"].dtype == float and table["rank_1"].isna().all()


def test_a_tuned_file_goes_where_it_was_asked_for(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    asked = {"out": "tuned.yaml", "report": "report", "quick": True, "count": 200}
    result = kaligen.tune("easy", (0.2, 1), **asked)
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert result.write() == tmp_path / "report" / "report.md"
    assert (tmp_path / "tuned.yaml").is_file() and not any((tmp_path / "elsewhere").iterdir())
