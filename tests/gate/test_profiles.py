"""`check` on profiles: drift, its causes, bands, order and the baseline."""

import re
import shlex
from pathlib import Path

import pytest

from tests.gate.workspace import (
    GAME,
    SHORT,
    check,
    failures,
    read,
    record,
    write,
    write_gate,
    write_profile,
)

BASELINE = Path("gate.baseline.json")


@pytest.fixture
def guarded(kaligen):
    write_profile()
    write_gate()
    record(kaligen)
    return kaligen


def test_nothing_changed_passes_on_any_seed_and_leaves_the_baseline_alone(guarded):
    before = BASELINE.read_bytes()
    results = [check(guarded, "--seed", seed) for seed in (1, "daily-2027-01-31")]
    assert [(each["verdict"], each["seed"]) for each in results] == [
        ("pass", 1),
        ("pass", "daily-2027-01-31"),
    ]
    assert BASELINE.read_bytes() == before


def test_cores_change_nothing(guarded):
    write_profile(**SHORT)
    assert check(guarded, "--jobs", 1, status=1) == check(guarded, "--jobs", 3, status=1)


def test_a_failure_names_the_figure_and_the_setting(guarded):
    write_profile(**SHORT)
    output = guarded("check", "gate.yaml", status=1).stdout
    assert re.search(
        r"^game, greedy: win rate [\d.]+% -> [\d.]+% \(change -[\d.]+ to -[\d.]+ points, "
        r"allowed 10\)\. Cause: max_moves 30 -> 4\.$",
        output,
        re.MULTILINE,
    )
    assert "kaligen check gate.yaml --update-baseline --only game.yaml" in output


def test_several_changes_are_ranked_by_their_share(guarded):
    write_profile(**SHORT, theme="tailoring", spawn={"rate": 1.02})
    (failure,) = failures(check(guarded, status=1))
    effects = {each["key"]: each["effect"] for each in failure["cause"]["settings"]}
    assert next(iter(effects)) == "max_moves"
    assert effects["max_moves"] == pytest.approx(failure["value"] - failure["against"], abs=0.08)
    assert effects["theme"] == 0 and abs(effects["spawn.rate"]) < 0.05
    assert "No effect: theme" in failure["message"]


def test_changes_that_hide_each_other_are_named_together(guarded):
    no_pieces = {"board": {**GAME["board"], "pieces": 1}, "spawn": {"rate": 0}}
    write_profile(**no_pieces, max_moves=1)
    (failure,) = failures(check(guarded, status=1))
    assert "They act together" in failure["message"] and "max_moves 30 -> 1" in failure["message"]


def test_a_changed_player_is_named_and_an_idle_setting_is_not_blamed(kaligen):
    write_profile(max_moves=8)
    write("bot.yaml", {"skill": 1})
    write_gate(players=["bot.yaml"])
    record(kaligen)
    write("bot.yaml", {"skill": 0})
    write_profile(max_moves=8, theme="tailoring")
    (failure,) = failures(check(kaligen, status=1))
    assert "the engine, generator or player changed: the player bot differs" in failure["message"]
    assert failure["message"].endswith("No effect: theme.")


@pytest.mark.parametrize("figure", ["mean_score", "score_p50"])
@pytest.mark.parametrize("tolerance", [300, "50%"])
def test_a_richer_game_fails_only_on_a_figure_with_a_tolerance(kaligen, figure, tolerance):
    write_profile()
    write_gate(tolerance={"win_rate": 0.1, figure: tolerance})
    record(kaligen)
    write_profile(score={"target4": 2500})
    assert [each["figure"] for each in failures(check(kaligen, status=1))] == [figure]
    write_gate()
    check(kaligen)


def test_the_share_solved_is_judged_on_request(kaligen):
    write_profile()
    write_gate(tolerance={"solved_share": 0.2})
    record(kaligen)
    write_profile(max_moves=1)
    (failure,) = failures(check(kaligen, status=1))
    assert (failure["figure"], failure["player"]) == ("solved_share", None)
    assert "Cause: max_moves 30 -> 1." in failure["message"]


def test_a_small_budget_is_inconclusive_and_says_what_would_settle_it(guarded):
    write_gate(budget=10)
    output = guarded("check", "gate.yaml", status=3).stdout
    assert re.search(r"game, greedy: win rate .* About [\d,]+ more games would settle it", output)


def test_a_tolerance_too_tight_for_the_baseline_says_so(guarded):
    write_gate(tolerance={"win_rate": 0.01})
    output = guarded("check", "gate.yaml", status=3).stdout
    assert "The baseline's own noise is the limit" in output


def test_bands_and_order_need_no_baseline(kaligen):
    write_profile()
    write_profile("short.yaml", **SHORT)
    sources, band = ["game.yaml", "short.yaml"], {"source": "game", "win_rate": [0.7, 1]}
    write_gate(sources=sources, tolerance={}, ordered={"margin": 0.05}, expect=[band])
    assert [each["check"] for each in check(kaligen)["checks"]] == ["expect", "ordered"]
    band["source"] = "short.yaml"
    write_gate(sources=sources[::-1], tolerance={}, ordered={"margin": 0.05}, expect=[band])
    assert [each["check"] for each in failures(check(kaligen, status=1))] == ["expect", "ordered"]


def test_an_order_fails_when_the_gap_is_less_than_the_margin(kaligen):
    write_profile()
    write_profile("twin.yaml")
    write_gate(sources=["game.yaml", "twin.yaml"], tolerance={}, ordered={"margin": 0.1})
    assert "must be 10 or more lower" in failures(check(kaligen, status=1))[0]["message"]


def test_an_update_that_breaks_a_band_writes_nothing(guarded):
    before = BASELINE.read_bytes()
    write_profile(**SHORT)
    write_gate(expect=[{"source": "game.yaml", "win_rate": [0.8, 1]}])
    result = record(guarded, status=1)
    assert "Since the baseline: max_moves 30 -> 4." in failures(result)[0]["message"]
    assert BASELINE.read_bytes() == before


def test_an_update_prints_what_it_accepted_and_only_touches_what_it_is_told(kaligen):
    write_profile()
    write_profile("other.yaml")
    write_gate(sources=["game.yaml", "other.yaml"])
    record(kaligen)
    before = read(BASELINE)["recorded"]
    write_profile(**SHORT)
    write_profile("other.yaml", **SHORT)
    output = kaligen("check", "gate.yaml", "--update-baseline", "--only", "other.yaml").stdout
    after = read(BASELINE)["recorded"]
    assert "other: max_moves 30 -> 4" in output
    assert re.search(r"other, greedy +win rate +[\d.]+% +[\d.]+%", output)
    assert after["game.yaml"] == before["game.yaml"]
    assert after["other.yaml"]["settings"]["max_moves"] == 4
    assert [each["source"] for each in failures(check(kaligen, status=1))] == ["game"]


def test_recording_repeats_exactly_and_shares_no_games_with_the_check(kaligen):
    write_profile(**SHORT)
    write_gate(tolerance={"mean_score": 5000})
    record(kaligen)
    first = BASELINE.read_bytes()
    record(kaligen, "--jobs", 1)
    assert BASELINE.read_bytes() == first
    (look,) = check(kaligen)["checks"]
    assert look["games"] == read(BASELINE)["recorded"]["game.yaml"]["players"]["greedy"]["games"]
    assert abs(look["value"] - look["against"]) > 0.5


def without(*path):
    def damage():
        data = inner = read(BASELINE)
        for key in path[:-1]:
            inner = inner[key]
        del inner[path[-1]]
        write(BASELINE, data)

    return damage


def rewritten(change):
    return lambda: BASELINE.write_text(change(BASELINE.read_text("utf-8")), encoding="utf-8")


def new_source():
    write_profile("new one.yaml")
    write_gate(sources=["game.yaml", "new one.yaml"])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (BASELINE.unlink, "there is no baseline"),
        (rewritten(lambda text: text[:300]), "cannot be used"),
        (rewritten(lambda text: ""), "empty"),
        (rewritten(lambda text: "<<<<<<< HEAD\n" + text), "cannot be used"),
        (rewritten(lambda text: re.sub(r'"value": [\d.]+', '"value": 7', text)), "0 to 1"),
        (rewritten(lambda text: re.sub(r'"error": [\d.]+', '"error": 0', text)), "standard error"),
        (rewritten(lambda text: text.replace("baseline/1", "baseline/2")), "newer format"),
        (rewritten(lambda text: text.replace('moves": 30', 'moves": "n/a"')), "max_moves"),
        (without("recorded", "game.yaml", "settings"), "settings"),
        (new_source, 'lacks the source "new one.yaml"'),
        (lambda: write_gate(players=["greedy", "random"]), 'lacks the player "random"'),
        (lambda: write_gate(tolerance={"score_p50": 500}), "lacks score_p50"),
    ],
)
def test_a_baseline_that_will_not_do_comes_with_the_command_that_mends_it(guarded, damage, cause):
    damage()
    message = guarded("check", "gate.yaml", status=2).stderr
    assert cause in message
    guarded(*shlex.split(message.rpartition("with: kaligen ")[2]))
    check(guarded)


def test_a_baseline_saved_by_another_tool_shows_no_changes(guarded):
    quoted = re.sub(r'(?<=": )([\d.]+)(?=,?\n)', r'"\1"', BASELINE.read_text("utf-8"))
    BASELINE.write_text(quoted.replace("furnishing", "Furnishing"), "utf-16", newline="\r\n")
    assert not check(guarded)["changes"].get("game", {}).get("settings")


def test_an_update_does_not_replace_a_level_in_the_baseline_s_place(guarded):
    guarded("generate", "game.yaml", "--count", 1, "--out", "boss.json")
    write_gate(baseline="boss.json")
    assert "--force" in guarded("check", "gate.yaml", "--update-baseline", status=2).stderr
    assert "board" in read("boss.json")


def test_a_tolerance_that_cannot_be_recorded_is_refused(kaligen):
    write_profile(**SHORT)
    write_gate(tolerance={"win_rate": 0.00001})
    message = kaligen("check", "gate.yaml", "--update-baseline", status=2).stderr
    assert "tolerance.win_rate: too fine" in message and not BASELINE.exists()
