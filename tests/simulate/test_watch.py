"""`simulate --watch`. The tests save files between the events that they draw from it."""

import json
from pathlib import Path

import pytest

from kaligen.generate.loading import load_sources
from kaligen.players import load_players
from kaligen.simulate import watch
from kaligen.simulate.frame import simulate_games
from kaligen.simulate.watch import WatchLimits
from kaligen.simulate.watch_events import Loaded, Refused, Searched, Sharpened, Unchanged
from kaligen.workers import LocalWorkers
from tests.support import read_cases

LEVEL = read_cases("medium")[0]


def save(name, text):
    """As many editors do."""
    Path("draft.tmp").write_text(text, encoding="utf-8")
    Path("draft.tmp").replace(name)


def with_rate(rate):
    rules = LEVEL["rules"]
    return json.dumps({**LEVEL, "rules": {**rules, "spawn": {**rules["spawn"], "rate": rate}}})


def until(events, kind, is_it=lambda event: True):
    return next(event for event in events if isinstance(event, kind) and is_it(event))


def sharpest(events):
    return until(events, Sharpened, lambda event: event.is_last)


@pytest.fixture
def watching(simulate, monkeypatch):
    monkeypatch.setattr(watch, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(watch, "RETRY_SECONDS", 0)
    real_wait = watch.WatchedFiles.wait

    def wait(files, seconds=None):
        saved = real_wait(files, 5 if seconds is None else seconds)
        assert saved or seconds is not None, "the save was not noticed"
        return saved

    monkeypatch.setattr(watch.WatchedFiles, "wait", wait)
    with LocalWorkers(1) as workers:

        def start(spec, **limits):
            def load():
                return watch.Watched(load_sources([spec]), load_players("casual"))

            folders = [Path(spec)] * Path(spec).is_dir()
            return watch.Watch(load, folders, 0, WatchLimits(**limits), workers).events()

        yield start


def test_figures_sharpen_to_a_runs_and_each_save_gives_its_change(watching):
    save("boss.json", with_rate(2))
    events = watching("boss.json", games=400)
    loaded, rough, searched = next(events), next(events), next(events)
    assert loaded.boards[0].board == tuple(LEVEL["board"]) and not rough.changes
    assert searched.solutions[0].verdict == "solved"
    before = sharpest(events).win_rates["casual"]
    assert before.width < rough.win_rates["casual"].width
    assert before.value == (simulate_games("boss.json", "casual", games=400).status == "won").mean()

    save("boss.json", with_rate(5))
    after = sharpest(events)
    change = after.changes["casual"]
    assert change.value == pytest.approx(after.win_rates["casual"].value - before.value)
    assert change.high < 0
    assert not Path("reports").exists()


def test_a_save_stops_the_work_and_a_half_typed_file_stops_nothing(watching):
    save("boss.json", with_rate(2))
    events = watching("boss.json", games=10**9, precision=0.0001)
    until(events, Searched)
    save("boss.json", with_rate(2)[:70])
    assert "boss.json, line 1" in next(events).message
    save("boss.json", '{"format": "kali-profile/1"}')
    assert "it was a level" in next(events).message
    Path("boss.json").unlink()
    assert "no such file" in next(events).message
    save("boss.json", with_rate(5))
    assert isinstance(next(events), Loaded)
    assert next(events).changes["casual"].value < 0
    save("boss.json", with_rate(5) + "\n\n")
    assert until(events, Loaded | Unchanged) == Unchanged()


def test_the_files_that_a_profile_extends_are_watched_even_before_they_exist(watching):
    save("child.yaml", "extends: parent.yaml")
    events = watching("child.yaml", count=20, solve=False)
    assert isinstance(next(events), Refused)
    save("parent.yaml", "extends: mine.yaml")
    assert sharpest(events).games == 20
    save("mine.yaml", Path("mine.yaml").read_text().replace("rate: 2", "rate: 6"))
    assert next(events).settings == {"spawn.rate": (2, 6)}
    assert sharpest(events).changes["casual"].value < 0


def test_a_level_that_joins_a_folder_is_the_one_drawn(watching):
    Path("drawn").mkdir()
    first, second = read_cases("light")[:2]
    save("drawn/a.json", json.dumps(first))
    events = watching("drawn", games=5, solve=False)
    sharpest(events)
    save("drawn/b.json", json.dumps(second))
    assert [level.name for level in next(events).boards] == [second["name"]]
    assert sharpest(events).games == 10


@pytest.mark.parametrize("as_json", [False, True])
def test_the_command_prints_until_it_is_interrupted(simulate, kaligen, monkeypatch, as_json):
    saves = [with_rate(5), "{"]

    def wait(files, seconds=None):
        if seconds == watch.SETTLE_SECONDS:
            return False
        if not saves:
            raise KeyboardInterrupt
        save("boss.json", saves.pop(0))
        return True

    monkeypatch.setattr(watch.WatchedFiles, "wait", wait)
    save("boss.json", with_rate(2))
    flags = "--watch", "--players", "casual", "--games", 200, *["--json"] * as_json
    result = kaligen("simulate", "boss.json", *flags, status=130)
    assert "--resume" not in result.stderr and not Path("reports").exists()
    if as_json:
        events = [json.loads(line) for line in result.stdout.splitlines()]
        assert {each["event"] for each in events} == {"loaded", "figures", "verdicts", "error"}
        assert [each for each in events if each.get("last")][-1]["results"][0]["change_high"] < 0
    else:
        for words in ("a   b   c", "solved", "boss is now harder for casual", "Error: boss.json"):
            assert words in result.stdout


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["mine.yaml", "--out", "run"], "--out has no use"),
        (["mine.yaml", "--players", "gredy"], "greedy"),
        (["mine.yaml", "--games", 0], "games"),
        (["absent.yaml"], "no such file"),
    ],
)
def test_what_no_save_could_mend_ends_it(simulate, kaligen, flags, cause):
    assert cause in kaligen("simulate", "--watch", *flags, status=2).stderr
