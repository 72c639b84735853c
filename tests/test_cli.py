"""What holds for the command line as a whole."""

import json

import click
import pytest
from click.testing import CliRunner

from kaligen import validation
from kaligen.cli import HELP_GROUPS, cli
from tests.support import CASES, CRASH


def test_the_help_groups_every_command_and_cuts_no_summary(kaligen):
    text = " ".join(kaligen("--help").stdout.split())
    context = click.Context(cli)
    assert sorted(name for names in HELP_GROUPS.values() for name in names) == cli.list_commands(
        context
    )
    for name in cli.list_commands(context):
        summary = cli.get_command(context, name).help.partition("\n")[0]
        assert f"{name} {summary}" in text


@pytest.mark.parametrize("error", [ZeroDivisionError, MemoryError, EOFError])
def test_an_unforeseen_error_does_not_pass_for_a_failed_check(monkeypatch, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(validation, "validate", fail)
    result = CliRunner().invoke(cli, ["validate", "normal"])
    assert result.exit_code == 2 and CRASH in result.stderr and error.__name__ in result.stderr


def test_level_takes_ranges_and_lists(kaligen):
    def picked(source, pick):
        kaligen("pack", source, "--level", pick, "--out", "some.jsonl", "--force")
        with open("some.jsonl", encoding="utf-8") as lines:  # noqa: PTH123
            return [json.loads(line)["name"] for line in lines]

    pack = CASES / "light.jsonl"
    assert picked(pack, "6:8,2") == [picked(pack, number)[0] for number in (6, 7, 8, 2)]
    for pick, cause in (("8:6", "swapped"), ("0:3", "from 1 to"), ("5:5000", "from 1 to")):
        assert cause in kaligen("show", pack, "--level", pick, status=2).stderr
