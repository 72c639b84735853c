"""Whatever a file holds, it is read soundly or refused with a message."""

import copy
import json
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kaligen.balance.calibrate.file import games_and_wins, read_attempts
from kaligen.engine.game import Game
from kaligen.engine.notation import parse_action, square_name
from kaligen.errors import InputError
from kaligen.formats.flags import parse_vary, parse_win_rate
from kaligen.formats.level_data import level_to_data
from kaligen.formats.level_reading import level_from_data, load_levels
from kaligen.formats.profile import Profile, load_profile
from kaligen.formats.settings import parse_settings
from kaligen.store.levels import write_levels
from kaligen.validation import validate
from tests.formats.examples import DRAWN, FULL, GAMES, PACK, PROFILE, WON

FILES = {
    "p.yaml": PROFILE,
    "l.yaml": DRAWN,
    "l.json": FULL,
    "l.jsonl": PACK,
    "r.json": WON,
    "r.jsonl": GAMES,
}
SPLINTERS = [
    *"[]{},:\"'#&*!|>-?%.\t\n \\\0",
    *[
        "&a ",
        "*a",
        "<<: ",
        "---\n",
        "null",
        "1e999",
        "9" * 5000,
        "\\ud800",
        "/*",
        "\u2028",
        "\ufeff",
    ],
]
splinters = st.sampled_from([text.encode() for text in SPLINTERS]) | st.binary(max_size=3)
damage = st.lists(
    st.tuples(st.integers(0, 997), st.integers(0, 6), splinters), min_size=1, max_size=3
)
texts = st.text() | st.sampled_from([*SPLINTERS, "<<", "010", "1e3", "~", "no", "a \n\tb\t\n"])
scalars = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | texts
)
data = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=8
)


def damaged(text, edits):
    content = text.encode()
    for thousandths, length, splinter in edits:
        start = len(content) * thousandths // 997
        content = content[:start] + splinter + content[start + length :]
    return content


def paths(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths(value[key], (*path, key))


def with_value(document, path, value):
    document = place = copy.deepcopy(document)
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    return document


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=150)
@given(edits=damage)
def test_damaged_files(folder, name, edits):
    (folder / name).write_bytes(damaged(FILES[name], edits))
    (result,) = validate(str(folder / name))
    assert result.count or result.problems
    assert all(str(problem).isprintable() and problem.message for problem in result.problems)


@given(edits=damage)
def test_damaged_tables(folder, edits):
    (folder / "t.csv").write_bytes(damaged('title\nlevel,wins,attempts\n"a,b",2,9\nc,3,4\n', edits))
    with suppress(InputError):
        games, wins = games_and_wins(read_attempts(folder / "t.csv").sums)
        assert all(0 <= won <= played for played, won in zip(games, wins, strict=True))


@settings(max_examples=300)
@given(path=st.sampled_from([*paths(json.loads(FULL))][1:]), value=data)
def test_the_quick_way_and_the_model_agree(folder, path, value):
    document = with_value(json.loads(FULL), path, value)
    (folder / "level.json").write_text(json.dumps(document), encoding="utf-8")

    def outcome(read):
        try:
            level = read()
        except InputError as error:
            return sorted((problem.key, problem.message) for problem in error.problems)
        Game(level).legal_actions()
        return json.dumps(level_to_data(level))

    quick = outcome(lambda: load_levels(folder / "level.json")[0])
    assert quick == outcome(lambda: level_from_data(json.loads(json.dumps(document))))


@settings(max_examples=150)
@given(meta=data)
def test_meta_is_untouched_from_json_to_yaml_and_back(meta):
    meta = json.loads(json.dumps(meta))
    levels = [replace(level_from_data(json.loads(FULL)), meta=meta)]
    with tempfile.TemporaryDirectory() as folder:
        for name in ("a.json", "b.yaml", "c.jsonl"):
            write_levels(levels, Path(folder, name))
            levels = load_levels(Path(folder, name))
            assert json.dumps(levels[0].meta) == json.dumps(meta)


@given(key=st.sampled_from([*Profile().settings(), "name", "board", "extends"]), value=data)
def test_any_value_for_any_setting(folder, key, value):
    (folder / "p.json").write_text(json.dumps({key: value}), encoding="utf-8")
    with suppress(InputError):
        profile = load_profile(folder / "p.json")
        assert profile.with_settings(profile.settings()) == profile


@given(key=st.sampled_from(["spawn.rate=", "board=", "name=", ""]), edits=damage)
def test_damaged_flags(key, edits):
    text = key + damaged("[1, 2]", edits).decode("utf-8", "surrogateescape")
    for parse, argument in ((parse_settings, [text]), (parse_vary, [text]), (parse_win_rate, text)):
        try:
            parse(argument)
        except InputError as error:
            assert str(error).isprintable()


@settings(max_examples=300)
@given(
    text=st.text("abfAFz0159- \n", max_size=8)
    | st.from_regex(r"[a-gA-G]\d-[a-g]\d", fullmatch=True)
    | texts
)
def test_any_text_as_an_action(text):
    game = Game(level_from_data(json.loads(FULL)))
    legal, before = game.legal_actions(), game.result()
    try:
        game.play(text)
    except InputError:
        assert text not in legal
        assert game.result() == before
    else:
        assert "-".join(square_name(*place) for place in parse_action(text)) in legal
