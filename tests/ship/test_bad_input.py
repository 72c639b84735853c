"""Bad levels and actions are refused, with the game unchanged and nothing touched out of bounds."""

import copy
import json
import random
from collections import Counter
from functools import cache

import pytest

from kaligen import Game, InputError
from kaligen.engine.level import MAX_SEED
from kaligen.formats.level_reading import level_from_data
from kaligen.ship.engine.templates import EXAMPLE_LEVEL
from kaligen.version import ENGINE_VERSION
from tests.engine.test_against_naive import made_up_level
from tests.ship.drivers import Command, Script, start

ODD_VALUES = [
    *(None, True, [], {}, [[]], "", "x", "\u00e9", "flat", "a0", "p16", "q1", "z99", "C" * 300),
    *(-1, 0, 1, 0.5, 2.0, 2.01, 2.0005, 1000, 1001, 10**6 + 1, 10**8 + 1, 10**9, 10**9 + 1),
    *(2**32 - 1, 2**32, 2**63, 2**64 + 1, 1e308, 1e-4),
]
PIECES_OF_TEXT = [
    *'abpqzAP01679-- \t"\\{}[],:.eE+',
    *("special", "10", "16", "17", "99", "\u2013", "\u2014", "\u2015", "\U0001f9f5", "%s", "\\u"),
]


def with_rules(**rules):
    return EXAMPLE_LEVEL | {"rules": rules}


def with_targets(*targets):
    return EXAMPLE_LEVEL | {"targets": [{"at": at, "pattern": it.split()} for at, it in targets]}


UNSOUND = [
    (7, "the level: expected an object"),
    (EXAMPLE_LEVEL | {"id": 1}, 'unknown key; found "id"'),
    ({}, "board: expected a list of rows"),
    (EXAMPLE_LEVEL | {"format": "kali-replay/1"}, "format: expected"),
    (EXAMPLE_LEVEL | {"seed": -1}, "seed: expected"),
    (EXAMPLE_LEVEL | {"board": ["." * 17] * 6}, "4 to 16 rows and columns"),
    (EXAMPLE_LEVEL | {"board": ["." * 6] * 17}, "4 to 16 rows and columns"),
    (EXAMPLE_LEVEL | {"board": ["......"] * 5 + ["....."]}, "ragged"),
    (EXAMPLE_LEVEL | {"board": ["......"] * 5 + ["..Q..."]}, 'found "..Q..."'),
    (EXAMPLE_LEVEL | {"board": ["CC...."] * 2 + ["......"] * 4}, "already complete"),
    (EXAMPLE_LEVEL | {"board": ["....._"] * 6}, "covers a gap"),
    (with_targets(), "1 to 16 targets"),
    (with_targets(("f4", "CH HC")), "leaves the board"),
    (with_targets(("e4", "CH HC"), ("d3", "CH HC")), "overlaps"),
    (with_targets(("d4", "CHC H.C")), "4 or 6 squares"),
    (with_targets(("d4", "C.H H.C")), "must join"),
    (with_rules(spawn={"rate": 2.0005}), "rules.spawn.rate: expected"),
    (with_rules(spawn={"weights": {"C": 0}}), "not all of them 0"),
    (with_rules(score={"tip": 1}), 'unknown key; found "tip"'),
    (with_rules(score={"move": 1e-308}), "rules.score.move: expected"),
    (with_rules(max_moves=0), "rules.max_moves: expected"),
]


def test_a_refusal_names_its_cause(engine):
    newer = EXAMPLE_LEVEL | {"rules": {"gravity": 1}, "format": "kali-level/12"}
    cases = [
        *((start(level), "bad-level", cause) for level, cause in UNSOUND),
        (start(newer), "newer-format", 'found "kali-level/12"'),
        (start(EXAMPLE_LEVEL, MAX_SEED + 1), "bad-argument", "seed"),
        (start(EXAMPLE_LEVEL, -2), "bad-argument", "seed"),
        (Command("play", "c3e5"), "invalid-action", "write a move as c3-e5"),
        (Command("play", "special"), "illegal-action", "no special move is in hand"),
        (Command("play", "f2-g2"), "illegal-action", "off the board"),
        (Command("play", "a6-b6"), "illegal-action", "no piece"),
        (Command("play", "f2-f4"), "illegal-action", "not empty"),
        (Command("play", "a1-f6"), "illegal-action", "no clear path"),
    ]
    look = Command("result")
    _, before, *answers, after = engine([start(EXAMPLE_LEVEL), look, *(c[0] for c in cases), look])
    for (command, code, cause), answer in zip(cases, answers, strict=True):
        assert answer["error"] == code and cause in answer["message"], command
    assert after == before


def garbled(text, rng):
    letters = list(text)
    for _ in range(rng.randint(1, 3)):
        at = rng.randint(0, len(letters))
        letters[at : at + rng.randint(0, 1)] = rng.choices(PIECES_OF_TEXT, k=rng.randint(0, 1))
    return "".join(letters)


@cache
def fuzzed_actions():
    script, rng = Script(), random.Random(3)
    for size in [(4, 4), (8, 8), (9, 5), (16, 16), (4, 16)] * 4:
        script.add("start", json.dumps(made_up_level(*size, rng)))
        for _ in range(150):
            squares = [f"{rng.choice('abcdehipqz')}{rng.randint(0, size[1] + 2)}" for _ in "ab"]
            action = rng.choice(["-".join(squares)] * 4 + ["special"])
            if rng.random() < 0.1:
                action = rng.choice(script.game.legal_actions() or [action])
            script.add("play", garbled(action, rng) if rng.random() < 0.5 else action)
            script.add("destinations", garbled(squares[0], rng))
        script.add("play", "a" * 100_000)
        script.add("result")
    errors = Counter(it.get("error") for it in script.expected if isinstance(it, dict))
    assert min(errors[code] for code in (None, "invalid-action", "illegal-action")) > 100
    return script


def test_fuzzed_actions_are_judged_as_python_judges_them(engine):
    fuzzed_actions().check(engine(fuzzed_actions().commands))


def places(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from places(value)


def damaged(level, rng):
    level = copy.deepcopy(level)
    parent, key = rng.choice([*places(level)])
    value, way = parent[key], rng.random()
    if way < 0.15:
        del parent[key]
    elif way < 0.3 and isinstance(value, list):
        value += value[-1:] * rng.choice([1, 2, 17])
    elif way < 0.8 and isinstance(value, str):
        at = rng.randrange(len(value))
        parent[key] = value[:at] + rng.choice([*"CHSPEcx._19ap", "", ".."]) + value[at + 1 :]
    else:
        parent[key] = rng.choice(ODD_VALUES)
    text = json.dumps(level, indent=rng.choice([None, 1]))
    return rng.choice([text] * 6 + [garbled(text, rng), text[: rng.randrange(len(text))]])


@cache
def fuzzed_levels():
    """Each level's text, with its game in Python if that takes it."""
    rng, cases = random.Random(4), []
    for _ in range(50):
        level = made_up_level(rng.choice([4, 7, 16]), rng.choice([4, 8, 16]), rng) | {"seed": 1}
        for text in (damaged(level, rng) for _ in range(30)):
            try:
                cases.append((text, Game(level_from_data(json.loads(text)))))
            except (InputError, json.JSONDecodeError):
                cases.append((text, None))
    return cases


def test_a_fuzzed_level_is_taken_only_if_python_takes_it_and_then_plays_alike(engine):
    script, results = [start(EXAMPLE_LEVEL), Command("result")], []
    for text, game in fuzzed_levels():
        twin = game and game.copy()
        action = twin.legal_actions()[-1:] if twin else []
        script += [Command("start", text), Command("result")]
        script += [Command("play", "".join(action)), Command("result")]
        results.append(twin and [twin.result(), [*map(twin.play, action), twin.result()][-1]])
    answers, taken = engine(script), 0
    for index, expected in enumerate(results):
        before, answer, first, _, second = answers[4 * index + 1 : 4 * index + 6]
        if answer == "ok":
            assert [first, second] == expected, fuzzed_levels()[index][0]
            taken += 1
        else:
            assert answer["error"] == "bad-level" and answer["message"] and first == before
    # Python also takes some forms that `pack` never writes, such as a number in quotes.
    assert 200 < 0.85 * sum(map(bool, results)) < taken < len(results) - 300


def test_whatever_pack_writes_is_taken(engine, kaligen, tmp_path):
    notes = {"name": '"\\', "title": "\u00c9t\u00e9", "meta": {"board": [{"}": "x" * 70_000}]}}
    rates = (with_rules(spawn={"rate": rate}) | notes for rate in (2.01, 0.001, 1000))
    for name, level in zip("abc", rates, strict=True):
        (tmp_path / "in").mkdir(exist_ok=True)
        (tmp_path / "in" / f"{name}.json").write_text(json.dumps(level | {"name": name}), "utf-8")
    kaligen("generate", "hard", "--count", 3, "--out", "made.jsonl")
    kaligen("pack", "in", "made.jsonl", "--out", "full.jsonl")
    kaligen("pack", "full.jsonl", "--ship", "--out", "shipped")
    texts = (tmp_path / "full.jsonl").read_text("utf-8").splitlines()
    texts += [path.read_text("utf-8") for path in (tmp_path / "shipped").glob("[a-z].json")]
    script = Script()
    for text in texts:
        script.add("start", text)
        script.add("play", script.add("actions")[0])
    assert len(texts) == 9
    script.check(engine(script.commands))


@pytest.mark.parametrize("fence", ["before", "after"])
def test_c_stays_within_the_bytes_that_it_is_given(c, fence):
    rng, text = random.Random(5), json.dumps(with_rules(spawn={"rate": 2.5e-1})).encode()
    cut = [text[:end] + tail for end in range(len(text)) for tail in (b"", b"\\", b"1e", b"\xe2")]
    noise = [bytes(rng.choices(range(1, 256), k=rng.randrange(9))) for _ in range(2000)]
    deep = [b"[" * 100_000, b'{"meta":' * 5000, b'{"seed":1e' + b"9" * 9000 + b"}"]
    script = [
        Command(name, it)
        for it in (*cut, *noise, *deep, *(b"a1\xe2\x80"[:end] for end in range(5)))
        for name in ("start", "play")
    ]
    saved = Command(
        "start", b"\xef\xbb\xbf" + text.replace(b", ", b",\r\n\t").replace(b"/", b"\\/")
    )
    first, *answers = c([saved, *script], fence)
    assert first == "ok"
    assert {answer["error"] for answer in answers} == {"bad-level", "invalid-action"}
    fuzzed_actions().check(c(fuzzed_actions().commands, fence))
    assert "ok" in c([Command("start", text) for text, _ in fuzzed_levels()], fence)


def test_c_refuses_null_pointers_and_damaged_games(c):
    _, actions, codes = c([start(EXAMPLE_LEVEL), Command("actions"), Command("misuse")])
    assert codes == {
        "damaged games taken": 0,
        "blank": [-2] * 6,
        "null": [-1] * 10,
        "message ends": 1,
        "negative capacity": len(actions),
        "version": [ENGINE_VERSION] * 2,
    }
