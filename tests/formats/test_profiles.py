import pickle
from pathlib import Path

import pytest

from kaligen.engine.level import Rules
from kaligen.formats.flags import Vary, parse_vary, parse_win_rate
from kaligen.formats.profile import (
    PROFILE_NAMES,
    Profile,
    is_builtin,
    load_profile,
    profile_text,
    released_as,
)
from kaligen.formats.rules import whole_weights
from kaligen.formats.settings import parse_settings
from kaligen.formats.values import Span
from tests.formats.examples import PROFILE

RELEASED_HASHES = {
    "easy": "f11af664ca9733b1",
    "normal": "40f894dc324bcc44",
    "hard": "cf37a16232461923",
    "master": "f596fe2925750ebd",
}


def test_the_defaults_are_fixed(write):
    profile = load_profile(write("plain.yaml", "{}"))
    assert profile.name == "plain"
    assert profile.rules() == Rules()
    assert profile.settings_hash == "7caa51cc2ddb8f11"


@pytest.mark.parametrize("name", PROFILE_NAMES)
def test_builtin_profiles_load_from_any_folder_in_any_case(write, name):
    assert load_profile(name.upper()).name == name


def test_extends_merges_key_by_key_relative_to_each_file(write):
    write("a/base.yaml", "name: base\nboard: {width: 6, height: 7}\nspawn: {weights: {cutting: 3}}")
    write("a/b/middle.yml", "extends: ../base.yaml\nboard: {width: [9, 10]}")
    profile = load_profile(write("top.yaml", "extends: a\\b\\middle.yml\nspawn.weights.H: 2"))
    assert (profile.board.width, profile.board.height) == (Span(9, 10), Span(7, 7))
    assert (profile.spawn.weights.cutting, profile.spawn.weights.shaping) == (3, 2)
    assert profile.name == "top"


def test_a_cycle_of_extends_is_spelt_out(write, refusal):
    write("a.yaml", "extends: b.yaml")
    write("b.yaml", "name: b\nextends: a.yaml")
    assert refusal(load_profile, "a.yaml") == (
        "b.yaml, line 2: extends: a cycle of extends: a.yaml -> b.yaml -> a.yaml"
    )


def test_a_fault_in_a_parent_names_the_parent(write, refusal):
    write("parent.yaml", "\nmax_moves: 0")
    assert refusal(load_profile, write("a.yaml", "extends: parent")).startswith(
        "parent.yaml, line 2"
    )
    message = refusal(load_profile, write("b.yaml", "extends: parnet.yaml"))
    assert (
        message == "b.yaml, line 1: extends: parnet.yaml: no such file. Did you mean parent.yaml?"
    )


@pytest.mark.parametrize("file", ["normal.yaml", "Normal.YML"])
def test_a_bare_name_beside_a_different_file_is_ambiguous(write, refusal, file):
    write(file, "extends: normal\nmax_moves: 77")
    assert "ambiguous" in refusal(load_profile, "normal")
    assert "ambiguous" in refusal(load_profile, write("child.yaml", "extends: normal"))
    assert load_profile(file).max_moves == 77
    assert load_profile("normal", base=Path("elsewhere")).max_moves != 77


def test_a_bare_name_beside_an_equal_file_is_not_ambiguous(write):
    builtin = load_profile("normal")
    write("normal.yaml", profile_text(builtin))
    assert load_profile("normal") == builtin


def test_a_misspelt_builtin_gets_a_suggestion(write, refusal):
    assert refusal(load_profile, "nromal").endswith("Did you mean normal?")


@pytest.mark.parametrize("name", ["café", "no", "010", "1e3", "null", "a: #b\n'\"", "x" * 200])
def test_written_text_stands_alone_and_reads_back(write, name):
    profile = load_profile(write("a.yaml", PROFILE), {"name": name, "knots.density": 1e-7})
    assert load_profile(write("b.yaml", profile_text(profile))) == profile


def test_the_hash_follows_the_settings_and_not_their_spelling():
    profile = Profile().with_settings({"spawn.rate": 2})
    assert profile.settings_hash != Profile().settings_hash
    same = Profile(name="other").with_settings({"Spawn": {"RATE": ["2.0", 2]}})
    assert same.settings_hash == profile.settings_hash
    assert pickle.loads(pickle.dumps(profile)) == profile


@pytest.mark.parametrize(
    ("kinds", "chance", "weights"),
    [
        ((1, 1, 1, 1), 0.04, (24, 24, 24, 24, 4)),
        ((2, 1, 1, 0), 0, (50, 25, 25, 0, 0)),
        ((1, 1, 1, 1), 0.1, (225, 225, 225, 225, 100)),
        ((1, 1, 1, 0), 0, (333333, 333333, 333333, 0, 0)),
        ((1e8, 1e-9, 0, 0), 0, (1000000, 1, 0, 0, 0)),
        ((0, 0, 0, 0), 1, (0, 0, 0, 0, 100)),
    ],
)
def test_weights_become_whole(kinds, chance, weights):
    assert whole_weights(kinds, chance) == weights


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("spawn.rate=3.5", {"spawn.rate": 3.5}),
        (" Spawn.Rate = 2,5", {"spawn.rate": 2.5}),
        ("rules.max-moves=08", {"max_moves": 8}),
        ("targets.count=[2,3]", {"targets.count": [2, 3]}),
        ("knots.density=1%:6%", {"knots.density": [0.01, 0.06]}),
        ("knots.on targets=Yes", {"knots.on_targets": True}),
        ("board={width: 5, height: 6}", {"board.width": 5, "board.height": 6}),
        ("spawn.weights.C=2", {"spawn.weights.cutting": 2}),
        ("name=010", {"name": "010"}),
    ],
)
def test_set(text, settings):
    assert parse_settings([text]) == settings


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("spawn.rate", "KEY=VALUE"),
        ("spawn.rate=", "found nothing"),
        ("spwan.rate=1", "Did you mean spawn.rate?"),
        ("density=1", "Did you mean knots.density?"),
        ("extends=hard", "unknown setting"),
        ("board=8", "board.width"),
        ("targets.count=[3,", "not valid YAML"),
        ("knots.density=6", "6%"),
    ],
)
def test_bad_set(refusal, text, cause):
    message = refusal(parse_settings, [text])
    assert message.startswith(f"settings={text!r}: ")
    assert cause in message


def test_aims(refusal):
    assert parse_win_rate("60%") == (0.6, 0.6)
    assert parse_win_rate("0,5:0.7") == (0.5, 0.7)
    assert "60%" in refusal(parse_win_rate, "60")
    assert "swapped" in refusal(parse_win_rate, "0.7:0.5")
    rate, count = parse_vary(["Spawn.Rate=1:5", "targets.count=[1, 4]"])
    assert (rate, count) == (Vary("spawn.rate", 1, 5, 3), Vary("targets.count", 1, 4, 0))
    assert (rate.snap(2.34567), count.snap(2.6), count.snap(9)) == (2.346, 3, 4)
    assert "not a number" in refusal(parse_vary, ["theme=1:2"])
    assert "two different ends" in refusal(parse_vary, ["spawn.rate=2"])
    assert "twice" in refusal(parse_vary, ["spawn.rate=1:2", "SPAWN.RATE=2:3"])
    assert "whole number" in refusal(parse_vary, ["targets.count=1:2.5"])


@pytest.mark.parametrize(("name", "released"), RELEASED_HASHES.items())
def test_a_released_profile_stays_as_it_was(write, name, released):
    profile = load_profile(f"{name.title()}@1")
    assert (profile.name, profile.settings_hash) == (name, released)
    assert load_profile(write("child.yaml", f"extends: {name}@1")).settings_hash == released
    assert released_as(released) == f"{name}@1"
    changed = profile.with_settings({"max_moves": 9}).settings_hash
    assert (released_as(changed), released_as(changed, {"max_moves": 9})) == (None, f"{name}@1")


def test_a_bare_name_beside_a_copy_of_the_released_profile_keeps_its_meaning(write):
    write("normal.yaml", profile_text(load_profile("normal@1")))
    child = write("child.yaml", "extends: normal")
    hashes = {load_profile(spec).settings_hash for spec in ("normal", child)}
    assert hashes == {RELEASED_HASHES["normal"]}


def test_a_newer_builtin_name_gives_way_to_the_users_own_file(write):
    assert is_builtin("lesson")
    write("lesson.yaml", "max_moves: 77")
    assert not is_builtin("lesson")
    assert load_profile("lesson").max_moves == 77
    assert load_profile(write("child.yaml", "extends: lesson")).max_moves == 77


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("max_moves=+5", "max_moves is set to 5"),
        ("knots.density=+10%", "knots.density is set to 0.1"),
        ("score={win: +500}", "score.win is set to 500"),
        ("targets.count=+1:+2", "targets.count is set to [1, 2]"),
        ("max_moves=1e+2", None),
        ("name=+5", None),
    ],
)
def test_a_sign_does_not_mean_more(kaligen, text, said):
    warnings = kaligen("show", "normal", "--count", 1, "--set", text).stderr
    assert warnings.count('does not mean "more"') == bool(said)
    assert (said or "") in warnings


@pytest.mark.parametrize("text", ["max_moves+=5", "max_moves-=5"])
def test_a_setting_cannot_be_added_to(kaligen, text):
    assert "= cannot change a value" in kaligen("show", "normal", "--set", text, status=2).stderr
