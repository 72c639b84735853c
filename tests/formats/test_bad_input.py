"""Each fault gets a message with its file, line, key and cause."""

import json
import tracemalloc

import pytest

from kaligen.balance.calibrate.file import read_attempts
from kaligen.formats import limits
from kaligen.formats.level_reading import load_levels
from kaligen.formats.profile import load_profile
from kaligen.formats.replay import load_replays
from tests.formats.examples import DRAWN, FULL, PACK, PROFILE, WON, edited, level_data, lines


@pytest.mark.parametrize(
    ("text", "start", "cause"),
    [
        (
            "spawn:\n  rate: 1\n  rate: 2",
            "line 3: spawn.rate",
            "duplicate key, first given on line 2",
        ),
        ("max_moves: 1\nMax Moves: 2", "line 2: Max Moves", "duplicate key"),
        ("spawn.rate: 1\nspawn: {rate: 2}", "line 1: spawn.rate", "duplicate key"),
        ("knots:\n  Density: 6", "line 2: knots.density", "Did you mean 6% (0.06)?"),
        ("knots:\n  density: 106%", "line 2: knots.density", "found 106%"),
        ("score:\n  target4: 1,000", "line 2: score.target4", "Write 1000 or 1"),
        ("score:\n  target4: 1.000", "line 2: score.target4", "Write 1000 or 1"),
        ("score: {target4: 1,000}", "line 1: score.000", "a comma always separates"),
        ("spawn:\n  rate: [1,5, 2,5]", "line 2: spawn.rate", "a comma always separates"),
        ("spawn:\n  rate: .nan", "line 2: spawn.rate", "found .nan; allowed: a number from 0 to"),
        ("spawn:\n  rate: 1e999", "line 2: spawn.rate", "found 1e999"),
        ("spawn:\n  rate: 2.0001", "line 2: spawn.rate", "at most 3 decimal places"),
        ("spawn:\n  rate: 6%", "line 2: spawn.rate", "found 6%"),
        ("spawn:\n  rate:", "line 2: spawn.rate", "found nothing"),
        ("spawn.rate: -1", "line 1: spawn.rate", "negative"),
        ("spawn:\n  weights: {C: 0, H: 0, S: 0, P: 0}", "line 2: spawn.weights", "all four at 0"),
        ("targets:\n  count: [3, 2]", "line 2: targets.count", "ends swapped: write [2, 3]"),
        ("targets:\n  count: 2.5", "line 2: targets.count", "a whole number from 1 to 16"),
        ("targets:\n  count: true", "line 2: targets.count", "found true"),
        ("max_moves: [1, 2]", "line 1: max_moves", "found [1, 2]"),
        ("score: {move: 1e10}", "line 1: score.move", "to 1000000000"),
        ("theme: tayloring", "line 1: theme", "Did you mean tailoring?"),
        ("\nknots:\n  densty: 0", "line 3: knots.densty", "unknown key. Did you mean density?"),
        ("density: 0", "line 1: density", "Did you mean knots.density?"),
        ("board: {width:8}", "line 1: board.width:8", "space after the colon"),
        ("spawn: {}\nweights: {}", "line 2: weights", "Did you mean spawn.weights?"),
        ("seed: 7", "line 1: seed", "unknown key"),
        ("board: [8, 8]", "line 1: board", "width, height"),
        ("board: 8", "line 1: board", "a mapping with the keys width, height, pieces"),
        ("spawn:\n\trate: 2", "line 2", "tab as indentation"),
        ("", "line 1", "empty"),
        ("---\n# nothing\n", "line 1", "empty"),
        ("name: a\n---\nname: b", "line 3", "second document"),
        ("name: [a\nb: c", "line 2", "not valid YAML"),
        ("name: *a", "line 1: name", "no finished anchor"),
        ("name: a\x07", "line 1", "control character \\x07"),
        ("name: !!python/object/apply:os.getcwd []", "line 1: name", "tags are not allowed"),
        ("format: kali-profile/2\nwarp: 9", "line 1: format", "newer format version"),
        (DRAWN, "line 1", "found a level where a profile belongs"),
        (FULL, "line 1", "found a level where a profile belongs"),
    ],
)
def test_bad_profile(write, refusal, text, start, cause):
    message = refusal(load_profile, write("p.yaml", text))
    assert message.startswith(f"p.yaml, {start}: ")
    assert cause in message


@pytest.mark.parametrize(
    ("name", "old", "new", "start", "cause"),
    [
        ("l.yaml", "P P C . . C", "P P C . .", "line 6: board[2]", "ragged"),
        ("l.yaml", "S . . . . C", "S . Q . . C", "line 9: board[5]", "unknown letter 'Q'"),
        ("l.yaml", "S . . . . C", "S S . . . C", "line 4: board", "already complete"),
        ("l.yaml", "e4", "f4", "line 12: targets[1].at", "leaves the board"),
        ("l.yaml", "e4", "4e", "line 12: targets[1].at", "a square such as c3"),
        (
            "l.yaml",
            "rules",
            "  - {at: d3, pattern: [PP, PP]}\nrules",
            "line 14: targets[2].at",
            "overlap",
        ),
        ("l.yaml", "board: |", "bord: |", "line 4: bord", "Did you mean board?"),
        ("l.yaml", "board: |", f"board: {'. ' * 36}\nx-board: |", "line 4: board", "with |"),
        ("l.yaml", "{rate: 2.5}", "{rate: [1, 2]}", "line 15: rules.spawn.rate", "found [1, 2]"),
        (
            "l.yaml",
            "{rate: 2.5}",
            "{weights: {}}",
            "line 15: rules.spawn.weights",
            "every weight is 0",
        ),
        ("l.yaml", "seed: 7", "seed: 4294967296", "line 2: seed", "to 4294967295"),
        ("l.yaml", DRAWN, PROFILE, "line 1", "found a profile where a level belongs"),
        ("l.json", '"PPC..C"', '"PPC..CC"', "line 9: board[2]", "ragged"),
        ("l.json", '"seed": 7,', '"seed": 7,\n"seed": 8,', "line 5: seed", "first given on line 4"),
        ("l.json", '"seed": 7', '"seed": true', "line 4: seed", "found true"),
        ("l.json", '"clears": 8', '"clears": true', "line 19: rules.special.clears", "found true"),
        ("l.json", "2.5", "NaN", "line 17: rules.spawn.rate", "found nan"),
        ("l.json", "2.5", "2,5", "line 17", "a comma always separates"),
        ("l.json", "1.5]", "1e999]", "line 36: meta", "no infinity"),
        ("l.json", "900, 1500", "1500, 900", "line 33: measured.ranks", "rise"),
        ("l.json", '"seed": 7,', '"seed": 7', "line 5", "not valid JSON"),
        ("l.json", "level/1", "level/3", "line 2: format", "Upgrade kaligen"),
        ("l.json", FULL, WON, "line 1", "found a replay where a level belongs"),
        ("l.jsonl", PACK, "\n" + PACK[:-40], "line 3", "truncated"),
        ("l.jsonl", '"second"', '"café"', "line 2: name", "the other is in l.jsonl, line 1"),
        ("l.jsonl", PACK, "\n \n", "line 1", "empty"),
        ("l.jsonl", PACK, "\x89PNG\n\0\0", "line 1", "not valid JSON"),
    ],
)
def test_bad_level(write, refusal, name, old, new, start, cause):
    clean = {"l.yaml": DRAWN, "l.json": FULL, "l.jsonl": PACK}[name]
    message = refusal(load_levels, write(name, edited(clean, old, new)))
    assert message.startswith(f"{name}, {start}: ")
    assert cause in message


def test_a_pack_cut_anywhere_is_called_truncated(write, refusal):
    first, second = PACK.encode().splitlines(keepends=True)[::-1]
    for length in range(1, len(second) - 1):
        message = refusal(load_levels, write("cut.jsonl", first + second[:length]))
        assert message.startswith("cut.jsonl, line 2: ")
        assert "truncated" in message


def test_bad_replay(write, refusal):
    message = refusal(load_replays, write("r.json", edited(WON, "b1-e5", "b1e5")))
    assert message.startswith("r.json, line 26: moves[2]: 'b1e5' is not an action")
    message = refusal(load_replays, write("r.json", edited(WON, '"e4"', '"f6"')))
    assert message.startswith("r.json, line 17: level.targets[1].at: the target at f6 leaves")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: the file is empty"),
        ("level,attempts,wins\n", "no rows"),
        ("title\nlevel;attempts\na;1", "line 2: found no column"),
        ("level,attempts,wins,Wins\na,3,1,2", "line 1: wins: duplicate column"),
        ("level,attempts,wins\na,1,000,2", "line 2: found 4 cells under a header of 3"),
        ("level;wins;attempts\n\na;1,000;9000", "line 3: wins: found 1,000, which is ambiguous"),
        ("level,attempts,wins\na,3", "line 2: wins: found nothing"),
    ],
)
def test_bad_table(write, refusal, text, message):
    assert message in refusal(read_attempts, write("t.csv", text))


def test_what_is_not_a_readable_file(write, refusal):
    write("folder/notes.txt", "")
    assert refusal(load_levels, "missing.json") == "missing.json: no such file"
    assert "holds no levels" in refusal(load_levels, "folder")
    assert "found a folder" in refusal(load_profile, "folder")
    assert "binary data" in refusal(load_profile, write("p.yaml", b"PK\3\4\0\0"))
    assert "damaged or truncated" in refusal(
        load_profile, write("p.yaml", PROFILE.encode("utf-16")[:-1])
    )
    for load in (load_profile, load_levels, load_replays):
        assert refusal(load, "x" * 5000).startswith("x")


def test_a_message_cannot_drive_the_terminal(write, refusal):
    message = refusal(load_levels, write("l.json", json.dumps(level_data(**{"\x1b[2J\n": 1}))))
    assert "\\x1b[2J\\n" in message
    assert message.isprintable()


def aliases(leaf):
    rows = [f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    return "\n".join([f"x-0: &a0 {leaf}", *rows])


PAST_THE_LIMITS = {
    "aliases.yaml": lambda: aliases("[]"),
    "long-aliases.yaml": lambda: aliases("x" * 100_000),
    "deep.yaml": lambda: "meta: " + "[" * 500_000,
    "deep.json": lambda: '{"meta": ' + "[" * 500_000,
    "deep-meta.json": lambda: json.dumps(level_data(meta=json.loads("[" * 60 + "]" * 60))),
    "wide.yaml": lambda: "meta: [" + "1," * limits.MAX_YAML_VALUES + "]",
    "large.yaml": lambda: "#" * (limits.MAX_YAML_BYTES + 1),
    "large.json": lambda: " " * (limits.MAX_DOCUMENT_BYTES + 1),
    "long-line.jsonl": lambda: "x" * (limits.MAX_DOCUMENT_BYTES + 1),
    "lists.json": lambda: "[" + "[]," * limits.MAX_JSON_BRACKETS + "[]]",
    "keys.json": lambda: "{" + '"a":1,' * limits.MAX_JSON_KEYS + '"a":1}',
    "values.json": lambda: "[" + "1," * limits.MAX_JSON_VALUES + "1,1]",
    "ranks.json": lambda: lines(level_data(measured={"ranks": [1] * (limits.MAX_LIST_LENGTH + 1)})),
    "blank.jsonl": lambda: "\n" * (limits.MAX_LINES + 1),
    "many.jsonl": lambda: "{}\n" * (limits.MAX_LEVELS + 1),
}


@pytest.mark.parametrize("name", PAST_THE_LIMITS)
def test_past_a_limit(write, refusal, name):
    assert "the limit of" in refusal(load_levels, write(name, PAST_THE_LIMITS[name]()))


def test_aliases_are_refused_before_they_expand(write, refusal):
    path = write("p.yaml", aliases("[]"))
    tracemalloc.start()
    refusal(load_profile, path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * limits.MEGABYTE


def test_a_long_chain_of_extends(write, refusal):
    for number in range(limits.MAX_EXTENDS + 2):
        write(f"{number}.yaml", f"extends: {number + 1}.yaml")
    assert "the limit of" in refusal(load_profile, "0.yaml")


def test_too_many_levels_over_several_files(write, refusal, monkeypatch):
    monkeypatch.setattr("kaligen.formats.level_reading.MAX_LEVELS", 1)
    write("set/a.jsonl", lines(level_data(name="a")))
    write("set/b.jsonl", lines(level_data(name="b")))
    assert "the limit of 1" in refusal(load_levels, "set")
