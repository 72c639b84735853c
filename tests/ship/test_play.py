"""Each build plays as `Game` does, and hints as `expert` does."""

import json
import platform
import random
from collections import Counter
from functools import cache

import pytest

from kaligen import Rules
from kaligen.engine.level import MAX_SEED, MAX_SIDE, MIN_SIDE, RULE_SETTINGS
from kaligen.engine.notation import square_name
from kaligen.players import load_player, player
from kaligen.players.games import choose_action
from kaligen.players.guidance import guide_for
from kaligen.ship.engine.portable.hints import SEARCH_NODES
from tests.engine.test_against_naive import made_up_level
from tests.ship.drivers import Command, Script, driver, require, start
from tests.support import read_cases


def test_the_whole_conformance_kit_passes(engine, kaligen, tmp_path):
    kaligen("conformance", "--out", "kit")
    texts = [(tmp_path / "kit" / name).read_bytes() for name in ("cases.jsonl", "illegal.jsonl")]
    cases = [json.loads(line) for text in texts for line in text.splitlines()]
    script = []
    for case in cases:
        script += [start(case["level"], case["seed"]), Command("result")]
        script += [
            it for move in case["moves"] for it in (Command("play", move), Command("result"))
        ]
    answers = iter(engine(script))
    for case in cases:
        assert next(answers) == "ok"
        case["result"], case["trace"] = next(answers), []
        for _ in case["moves"]:
            step, case["result"] = next(answers), next(answers)
            case["trace"] += [case["result"]] * ("error" not in step)
    (tmp_path / "ours.jsonl").write_text("\n".join(map(json.dumps, cases)), encoding="utf-8")
    assert not kaligen("conformance", "--check", "ours.jsonl").stderr


@cache
def random_games():
    """A game on every size of board, each under rules of its own."""
    script, rng, greedy = Script(), random.Random(1), load_player("greedy")
    sides, seen, varied = range(MIN_SIDE, MAX_SIDE + 1), Counter(), set()
    for width, height in ((width, height) for width in sides for height in sides):
        level = made_up_level(width, height, rng) | {"seed": rng.randint(0, MAX_SEED)}
        script.add("start", json.dumps(level), rng.choice([-1, 0, MAX_SEED, rng.getrandbits(32)]))
        script.add("actions")
        while script.add("result")["status"] == "playing":
            if rng.random() < 0.1:
                script.add("copy", seed=rng.choice([-1, rng.getrandbits(32)]))
            script.add("destinations", square_name(rng.randrange(height), rng.randrange(width)))
            # Random moves alone would hardly ever complete anything.
            game, is_random = script.game, rng.random() < 0.3
            action = rng.choice(game.legal_actions()) if is_random else choose_action(greedy, game)
            step = script.add("play", action)
            script.add("look")
            seen.update([*step["scored"], *(key for key, value in step.items() if value)])
        script.add("actions")
        seen[script.game.status] += 1
        varied |= {
            key
            for key, rule in RULE_SETTINGS.items()
            if getattr(script.game.level.rules, rule.name) != getattr(Rules(), rule.name)
        }
    assert seen.keys() >= {"won", "stuck", "timeout", "removed", "spawnCleared", "chain", "spawn"}
    assert varied == set(RULE_SETTINGS)
    return script


def test_random_games_agree_with_python_at_every_step(engine):
    random_games().check(engine(random_games().commands))


@cache
def hinted_games():
    """Where few pieces spawn the expert searches, and a hint's search is the shorter."""
    script, rng, expert = Script(), random.Random(2), load_player("expert")
    levels = [
        level | {"rules": {"spawn": {"rate": rate}, "max_moves": limit}}
        for level, (rate, limit) in zip(
            read_cases("medium"),
            [(3, 500), (4.5, 500), (3, 22), (2, 26), (1, 500), (0.25, 500), (0, 500), (0, 40)],
            strict=False,
        )
    ]
    levels += [made_up_level(*size, rng) for size in [(4, 4), (5, 8), (8, 6)] * 2]
    # Python would take long to compile its search for large boards too.
    for size in [(5, 9), (12, 7), (16, 16)]:
        levels.append(made_up_level(*size, rng) | {"rules": {"max_moves": 20}})

    def shorter(*arguments, **keywords):
        return guide_for(*arguments, **keywords)._replace(nodes=SEARCH_NODES)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(player, "guide_for", shorter)
        for level in levels:
            script.add("start", json.dumps(level))
            while script.game.status == "playing" and script.game.moves < 30:
                action = script.expect(Command("hint"), choose_action(expert, script.game))
                # Another stream of spawns makes no difference to a fair player.
                script.add("copy", seed=rng.getrandbits(32))
                script.add("play", script.expect(Command("hint"), action))
            if script.game.status != "playing":
                script.expect(Command("hint"), {"error": "illegal-action"})
    return script


def test_a_hint_is_the_experts_choice_whatever_is_to_spawn(engine):
    hinted_games().check(engine(hinted_games().commands))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="this is no x86-64 machine")
def test_the_object_for_this_machine_runs_on_the_plainest_cpu(c, c_folder):
    require("qemu-x86_64")
    plainest = driver("qemu-x86_64", "-cpu", "Opteron_G1", c_folder / "driver")
    # A hint runs nearly all of the code. One in twenty will do, since emulation is slow.
    commands = hinted_games().commands
    script = [it for n, it in enumerate(commands) if it.name != "hint" or n % 20 == 1]
    assert plainest(script) == c(script)
