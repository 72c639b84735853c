"""Files that every later release must open, with the same meaning. Never edit them."""

from dataclasses import replace

from kaligen.engine.level import Level, Rules, Target
from kaligen.formats.level_data import content_hash, is_stale
from kaligen.formats.level_reading import load_levels
from kaligen.formats.profile import load_profile
from kaligen.formats.recordings import latest_copies
from kaligen.formats.replay import load_replays, play_replay
from tests.formats.examples import SAMPLES

LEVEL = Level(
    name="café",
    seed=7,
    spawns="fixed",
    board=("SHCC..", "PPC..C", "......", "SS..CH", "S....C", "h....."),
    targets=(Target("e4", ("CH", "HC")),),
    rules=Rules(spawn_rate=2.5, max_moves=80),
)


def test_profile():
    profile = load_profile(SAMPLES / "profile" / "workshop.yaml")
    assert (profile.name, profile.board.width, profile.knots.on_targets) == ("café", (7, 8), True)
    assert profile.rules() == Rules(2.5, (40, 20, 20, 10, 10), 1200, 2400, 90, 200, 50, 500, 6, 300)
    assert profile.settings_hash == "fca091b07f1465c8"


def test_levels():
    assert load_levels(SAMPLES / "level" / "drawn.yaml") == [LEVEL]
    (full,) = load_levels(SAMPLES / "level" / "full.json")
    assert replace(full, origin=None, measured=None, meta=None) == LEVEL
    assert full.meta == {"Chapter": "010", "tags": ["boss", None, 1.5]}
    assert (content_hash(full), is_stale(full)) == ("0845e985ceacfa17", False)
    second = replace(LEVEL, name="second", seed=8, theme="tailoring")
    assert load_levels(SAMPLES / "level" / "pack.jsonl") == [full, second]


def test_replays():
    (won,) = load_replays(SAMPLES / "replay" / "won.json")
    assert (won.level, won.seed, won.player, won.game, won.used_hint) == (
        LEVEL,
        9,
        "casual",
        3,
        True,
    )
    first, second = load_replays(SAMPLES / "replay" / "games.jsonl")
    assert first == won
    assert (won.result["score"], second.used_undo, second.from_move) == (1960, True, 0)
    for replay in (first, second):
        assert play_replay(replay).result() == replay.result


def test_a_playtests_results():
    early, late, other = load_replays(SAMPLES / "replay" / "playtest.jsonl")
    assert (late.level, late.player, late.times) == (LEVEL, "tester", (4.2, 11))
    assert (late.rating, late.note) == ("too easy", "=1+1 <b>é</b>\nA second line")
    for order in ([early, late, other], [late, early, other, late]):
        assert latest_copies(order) == [late, other]
