"""Each command gives the figures that are recorded for it."""

import pytest

from kaligen.cli import cli
from tests.release.signature import CASES, STORED, signature
from tests.release.transcript import assert_matches, differences

# `play` serves until it is stopped, and the bytes that `engine` writes depend on the libraries.
UNRECORDED = {"play", "engine"}


@pytest.mark.parametrize("case", CASES)
def test_a_seeded_run_gives_the_recorded_figures(case, tmp_path):
    assert_matches(STORED / f"{case}.txt", signature(case, tmp_path))


def test_every_other_command_has_a_case():
    steps = [step for case in CASES.values() for step in case if isinstance(step, str)]
    assert {step.split()[0] for step in steps} == set(cli.list_commands(None)) - UNRECORDED
    assert {path.stem for path in STORED.iterdir()} == set(CASES)


# `play` serves until it is stopped, and the bytes that `engine` writes depend on the libraries.
UNRECORDED = {"play", "engine"}


@pytest.mark.parametrize(
    ("stored", "found", "agree"),
    [
        ("low: 0.123456789", "low: 0.12345679", True),
        ("low: 0.123456789", "low: 0.1234569", False),
        ("low: 0.5", "low: -0.5", False),
        ("seed: 4092641943", "seed: 4092641944", False),
        ("a\nb", "a", False),
        ('"versions": {"players": 1},', '"versions": {"engine": 1, "players": 1},', True),
        ('"versions": {"players": 1},', '"versions": {"players": 2},', False),
        ('"versions": {"engine": 1, "players": 1}', '"versions": {"players": 1}', False),
    ],
)
def test_only_rounding_and_added_versions_are_let_through(stored, found, agree):
    assert (not differences(stored, found)) == agree
