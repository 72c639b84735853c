"""The files that a game's programmer gets, used as their README says."""

import json
import re
import shutil

import pytest

from benchmarks.engine import leak
from kaligen import Game
from kaligen.formats.level_reading import level_from_data
from kaligen.ship.engine.javascript import javascript_module
from kaligen.ship.engine.portable.interface import FUNCTIONS
from kaligen.ship.engine.templates import EXAMPLE_LEVEL
from kaligen.version import ENGINE_VERSION
from tests.ship.drivers import STRICT, require, run
from tests.support import ROOT

PRELUDE = f"""
import * as kali from "./kali.mjs";
const level = {json.dumps(EXAMPLE_LEVEL)}, game = new kali.Game(level);
"""


def block(page, language):
    return re.search(f"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)[1]


def evaluated(folder, code):
    """What the code returns."""
    script = f"{PRELUDE} console.log(JSON.stringify((() => {{ {code} }})()));"
    return json.loads(run("node", "--input-type=module", cwd=folder, given=script))


def test_the_module_is_small_and_stands_alone(js_folder):
    text = (js_folder / "kali.mjs").read_text(encoding="utf-8")
    assert len(text.encode()) <= 300_000 and text == javascript_module()
    assert not re.search(r"\b(import|require|fetch)\b", re.sub(r'"[^"]{999,}"', "", text))
    assert evaluated(js_folder, "return kali.ENGINE_VERSION") == ENGINE_VERSION


def test_the_examples_for_javascript_run_and_the_folder_is_a_package(js_folder, tmp_path):
    shutil.copytree(js_folder, tmp_path / "node_modules" / "kali-engine")
    example = block(js_folder / "README.md", "js").replace("./kali.mjs", "kali-engine")
    printed = run("node", "--input-type=module", cwd=tmp_path, given=example)
    assert "status: 'won'" in printed and printed.endswith("The score holds.\n")
    example = f"const level = {json.dumps(EXAMPLE_LEVEL)};{block(ROOT / 'docs/shipping.md', 'js')}"
    assert "'won'" in run("node", "--input-type=module", cwd=js_folder, given=example)


def test_the_types_fit_what_the_module_has_and_gives(js_folder, tmp_path):
    require("tsc")
    found = evaluated(
        js_folder,
        """const keys = (names) => Object.fromEntries(names.map((name) => [name, 0]));
        const members = Object.getOwnPropertyNames(kali.Game.prototype).slice(1), given = {};
        const steps = [game.play("f2-d2")];
        for (const name of members) {
          const argument = { destinations: "d2", play: game.hint() }[name], it = game.copy();
          const isMethod = typeof game[name] === "function";
          const type = isMethod ? `ReturnType<kali.Game["${name}"]>` : `kali.Game["${name}"]`;
          if (name !== "copy") given[type] = isMethod ? it[name](argument) : it[name];
        }
        while (game.status === "playing") steps.push(game.play(game.hint()));
        return {
          ...given,
          "kali.Step[]": steps,
          "Record<keyof kali.Game, 0>": keys(members),
          "Record<keyof typeof kali, 0>": keys(Object.keys(kali)),
        };""",
    )
    shutil.copytree(js_folder, tmp_path, dirs_exist_ok=True)
    lines = [f"const v{n}: {kind} = {json.dumps(found[kind])};" for n, kind in enumerate(found)]
    lines.append(
        "(error: unknown) => error instanceof kali.KaliError && error.code === 'bad-level';"
    )
    (tmp_path / "use.mts").write_text(PRELUDE + "\n".join(lines), encoding="utf-8")
    options = "--noEmit --strict --target es2022 --lib es2022 --module node16"
    assert len(found) > 15 and not run("tsc", *options.split(), "use.mts", cwd=tmp_path)


def test_games_in_javascript_share_nothing(js_folder):
    first, twin, other = evaluated(
        js_folder,
        """game.play(" F2 \u2013 d2");
        const twin = game.copy(), other = new kali.Game(level, 4294967295n);
        level.targets[0].at = "a1";
        [game.history, game.board, game.targets, game.targets[0].pattern].map((it) => it.pop());
        twin.play(twin.legalActions()[0]);
        other.play("f2-d2");
        return [game, twin, other].map((it) => [it.result(), it.history, it.targets]);""",
    )
    for (result, history, targets), seed in ((first, None), (twin, None), (other, 2**32 - 1)):
        game = Game(level_from_data(EXAMPLE_LEVEL), seed)
        for action in history:
            game.play(action)
        assert (result, targets) == (game.result(), EXAMPLE_LEVEL["targets"])
    assert (first[1], len(twin[1])) == (["f2-d2"], 2)


def test_values_that_only_javascript_has_are_refused(js_folder):
    codes = evaluated(
        js_folder,
        """const ring = {}, start = JSON.stringify(game.result());
        ring.rules = ring;
        const odd = [NaN, 0.5, -1n, true, "", "f2-d2\\0", "\\ud800", [], ["f2-d2"], ring];
        odd.push(Symbol(), () => 1);
        const large = { ...level, board: Array(1e5).fill("....") };
        const codes = (call, values) => [...new Set(values.map((value) => {
          try { call(value); } catch (it) { return it instanceof kali.KaliError && it.code; }
        }))];
        return [
          codes((it) => new kali.Game(it), [...odd, undefined, null, large, { seed: 1n }]),
          codes((it) => new kali.Game(level, it), [...odd, "7", 2 ** 32]),
          codes((it) => game.copy(it), odd),
          codes((it) => game.play(it), [...odd, undefined, null]),
          codes((it) => game.destinations(it), [...odd, undefined, null]),
          JSON.stringify(game.result()) === start,
        ];""",
    )
    expected = ("bad-level", "bad-argument", "bad-argument", "invalid-action", "bad-argument")
    assert codes == [*([code] for code in expected), True]


def test_javascript_names_what_was_given_by_mistake(js_folder):
    mistakes = {
        "new kali.Game(JSON.stringify(level))": "found text: read it with JSON.parse",
        "new kali.Game(Promise.resolve(level))": "found a promise",
        "new kali.Game([level])": "found a list of levels",
        "new kali.Game({ levels: [level] })": "found a list of levels",
        "new kali.Game({ level, moves: [] })": "found a replay",
        "new kali.Game(level, { seed: 1 })": "found an object",
        "game.play(['f2', 'd2'])": "a list cannot be played",
        "game.destinations(3)": "3 is not a square",
    }
    tries = "".join(f"try {{ {it}; }} catch (it) {{ said.push(it.message); }}" for it in mistakes)
    messages = evaluated(js_folder, f"const said = []; {tries} return said;")
    for message, cause in zip(messages, mistakes.values(), strict=True):
        assert cause in message


def test_games_leave_no_memory_behind(js_folder):
    # One game's state has thousands of bytes.
    assert leak(js_folder, games=4000) < 100 * 4000


def test_the_example_for_c_runs_and_the_object_suits_a_shared_library(c_folder, tmp_path):
    shutil.copytree(c_folder, tmp_path, dirs_exist_ok=True)
    printed = run("sh", "-ec", block(c_folder / "README.md", "sh"), cwd=tmp_path)
    assert "a1-f6 is refused: no clear path" in printed
    assert f"Engine {ENGINE_VERSION}: won with" in printed
    library = ("-shared", "-Wl,-z,defs,-z,text,--fatal-warnings", "-o", "libkali.so")
    run("gcc", *STRICT, "-std=c99", "-pedantic", "-fsyntax-only", "example.c", cwd=tmp_path)
    run("gcc", *library, "kali.o", cwd=tmp_path)


def test_the_object_is_small_has_no_state_and_needs_no_allocator(c_folder):
    symbols = [line.split()[:2] for line in run("nm", "-P", c_folder / "kali.o").splitlines()]
    named = {kind: {name for name, it in symbols if it == kind} for _, kind in symbols}
    assert named.pop("T") == {f"kali_{name}" for name in FUNCTIONS}
    assert named.pop("U") <= {"memcpy", "memmove", "memset"}
    assert named.keys() <= {"t", "r"} and (c_folder / "kali.o").stat().st_size < 600_000
    assert run("size", c_folder / "kali.o").splitlines()[1].split()[1:3] == ["0", "0"]


def test_the_api_page_states_every_public_name(js_folder, c_folder):
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    header = (c_folder / "kali.h").read_text(encoding="utf-8")
    types = (js_folder / "kali.d.mts").read_text(encoding="utf-8")
    stated = set(re.findall(r"\w+", page[page.index("## The engine in a game") :]))
    names = {
        *re.findall(r"\b(?:kali_|KALI_(?!H\b)|Kali(?=[A-Z][a-z]+\b))\w+", header),
        *re.findall(r"^ +(?:u?int\d+_t|char) (?!opaque)(\w+)", header, re.MULTILINE),
        *re.findall(r"^  (?:readonly )?(?!constructor)(\w+)\??[:(]", types, re.MULTILINE),
    }
    assert len(names) > 60 and names - stated == set()
    for prototype in re.findall(r"^int32_t (kali_.*);", header, re.MULTILINE):
        assert prototype in page


@pytest.mark.usefixtures("c_folder")
def test_the_command_replaces_only_its_own_files(kaligen, write, tmp_path):
    told = json.loads(kaligen("engine", "--for", "c", "--out", "kali", "--json").stdout)
    assert told["engine"] == ENGINE_VERSION
    assert sorted(told["files"]) == ["README.md", "example.c", "kali.h", "kali.o"]
    kaligen("engine", "--for", "c", "--out", "kali")
    mine = write("kali/example.c", "mine")
    assert "example.c" in kaligen("engine", "--for", "c", "--out", "kali", status=2).stderr
    assert mine.read_text(encoding="utf-8") == "mine"
