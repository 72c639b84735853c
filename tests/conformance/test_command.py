import json
from itertools import permutations
from pathlib import Path

import pytest

from kaligen.formats.replay import load_replays
from tests.conformance import bugs, port
from tests.support import ROOT, run_in_process

SAMPLE = ROOT / "tests" / "samples" / "conformance" / "cases.jsonl"


def read(*paths):
    return [json.loads(line) for path in paths for line in Path(path).read_bytes().splitlines()]


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    run_in_process("conformance", "--out", folder)
    return folder


@pytest.fixture(scope="module")
def lines(kit):
    return {it["level"]["name"]: it for it in read(kit / "cases.jsonl", kit / "illegal.jsonl")}


@pytest.fixture
def check(kaligen, write):
    def run(lines, *flags, status):
        path = write("theirs.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
        return kaligen("conformance", "--check", path, *flags, status=status).output

    return run


def test_a_sound_port_passes(kaligen, kit, lines, check):
    twin = port.engine()
    printed = check([port.run(twin, line) for line in lines.values()], status=0)
    assert f"agrees on {len(lines)} replays" in printed and "Not checked" not in printed
    for given, absent in permutations(("cases.jsonl", "illegal.jsonl")):
        printed = kaligen("conformance", "--check", kit / given, status=1).stdout
        assert f"all of the kit's {absent}" in printed
    kaligen("validate", kit)
    page = (kit / "README.md").read_text(encoding="utf-8")
    assert all(f"`{name}`" in page for name in lines)


def test_a_difference_names_the_action_the_field_the_boards_and_the_rule(lines, check):
    faulty = port.engine(bugs.NOT_ALL_KNOTS, "True")
    theirs = [port.run(faulty, line) for line in lines.values()]
    printed = check(theirs, status=1)
    assert "knots-alone-never-clear: action 1, d3-d2: board differs on a1, b1, a2 and b2" in printed
    assert "1    c c . .    c c . .    . . . ." in printed
    assert "A window of nothing but knots is never complete." in printed
    first = json.loads(check(theirs, "--json", status=1))["differences"][0]
    assert (first["action"], first["field"], first["sections"]) == (1, "board", ["What clears"])


@pytest.mark.parametrize(
    ("name", "change", "status", "message"),
    [
        ("a-flat-chain", lambda trace: trace[:2], 1, "action 3, c4-h2: it is legal"),
        ("a-flat-chain", lambda trace: [trace[0], trace[0]], 1, "action 2, b4-e2: it is legal"),
        (
            "a-flat-chain",
            lambda trace: [trace[0] | {"score": 5}],
            1,
            "score is 5, and should be 30",
        ),
        ("a-flat-chain", lambda trace: [trace[0] | {"board": ["CC"]}], 1, "6 rows of 8 letters"),
        (
            "a-flat-chain",
            lambda trace: [{"board": it["board"]} for it in trace],
            0,
            "leave them out",
        ),
        ("a-flat-chain", lambda trace: [{}] * 4, 2, "at least its board"),
        ("a-flat-chain", lambda trace: [trace[0], *trace], 2, "none for the start"),
        ("a-flat-chain", lambda trace: None, 2, "trace: missing"),
        ("a-move-after-a-timeout", lambda trace: trace * 2, 0, "agrees"),
        ("a-move-after-a-timeout", lambda trace: [*trace, trace[0] | {"moves": 2}], 1, "is over"),
    ],
)
def test_traces_as_ports_write_them(lines, check, name, change, status, message):
    line = lines[name] | {"trace": change(lines[name]["trace"])}
    assert message in check([line], "--level", name, status=status)


def test_a_case_that_is_left_out_or_cut_short_fails(lines, check):
    theirs = dict(lines)
    del theirs["a-refill"]
    theirs["a-timeout"] = lines["a-timeout"] | {"moves": [], "trace": [], "result": {"moves": 0}}
    assert "2 cases of the kit, a-refill and a-timeout" in check(theirs.values(), status=1)


def test_a_source_adds_won_and_lost_games(kaligen, write, lines, check):
    profile = "{board: {width: 5, height: 5, pieces: 6}, targets: {count: 1}, spawn: {rate: 3}}"
    arguments = ["conformance", write("p.yaml", profile), "--count=2", "--out=kit"]
    result = json.loads(kaligen(*arguments, "--json", "--jobs=1").stdout)
    kaligen(*arguments, "--jobs=2")
    games = [line for line in read("kit/cases.jsonl") if line["level"]["name"] not in lines]
    names = [f"p-000{number}-{status}" for number in (1, 2) for status in ("won", "stuck")]
    assert [game["level"]["name"] for game in games] == names
    assert [game["result"]["status"] for game in games] == ["won", "stuck"] * 2
    assert (result["won"], result["lost"]) == (2, 2)
    assert [port.run(port.engine(), game) for game in games] == games
    faulty = port.engine(bugs.STUCK, "False")
    assert "see: The end" in check([port.run(faulty, game) for game in games], status=1)

    hopeless = kaligen(*arguments, "--set=max_moves=1", "--force")
    assert "no won game was found on p-0001 and p-0002" in hopeless.stderr


@pytest.mark.parametrize(
    "arguments", ["", "--out=a --check=b", "easy --check=b", "--out=a --level=1", "--check=none"]
)
def test_bad_input_writes_nothing(kaligen, tmp_path, arguments):
    kaligen("conformance", *arguments.split(), status=2)
    assert not list(tmp_path.iterdir())


def test_a_stored_trace_still_opens_and_passes(kaligen):
    assert [len(replay.trace) for replay in load_replays(SAMPLE)] == [2, 1]
    kaligen("conformance", "--check", SAMPLE, "--level=1:2")


def test_an_earlier_kit_passes_with_a_warning_but_one_new_case_cannot_be_left_out(check, lines):
    earlier = ROOT / "tests" / "release" / "workspace-bc84d5a" / "kit"
    printed = check(read(earlier / "cases.jsonl", earlier / "illegal.jsonl"), status=0)
    assert "the-rate-is-rounded" in printed
    check([line for name, line in lines.items() if name != "the-rate-is-rounded"], status=1)
