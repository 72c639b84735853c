"""Each question is a command and a function, which take the same arguments."""

import inspect
from importlib.util import find_spec

import click
import pytest

import kaligen
from kaligen.cli import cli

QUESTIONS = ["sweep", "tune", "compare", "analyze", "funnel", "calibrate", "campaign", "check"]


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
