"""Running a script of commands on a built engine, and on `Game` for what it should answer.

| Command | Answer |
|---|---|
| `start`, `copy` | "ok" |
| `play` | The step, as JavaScript gives it, but without its action |
| `result`, `hint`, `actions`, `destinations` | As the method gives it |
| `look` | The chain, the locked squares and what the targets ask for |

A command that is refused is answered by its `error` and `message`.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from kaligen import Game, IllegalActionError, InputError, InvalidActionError
from kaligen.engine.notation import square_name
from kaligen.formats.level_reading import level_from_data
from kaligen.ship.engine.templates import STACK_BYTES

HERE = Path(__file__).parent
STRICT = ("-Wall", "-Wextra", "-Werror")
_CODES = {IllegalActionError: "illegal-action", InvalidActionError: "invalid-action"}


class Command(NamedTuple):
    name: str
    text: str | bytes = ""
    seed: int = -1

    def line(self):
        text = self.text if isinstance(self.text, bytes) else self.text.encode()
        return f"{self.name} {self.seed} {text.hex()}\n"


def start(level, seed=-1):
    return Command("start", json.dumps(level), seed)


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            if os.environ.get("KALIGEN_REQUIRE_ENGINE_TOOLS") == "1":
                pytest.fail(f"{program} is not on PATH, and KALIGEN_REQUIRE_ENGINE_TOOLS=1 is set")
            pytest.skip(f"{program} is not on PATH")


def run(*words, cwd=None, given=None):
    done = subprocess.run(
        [*map(str, words)], cwd=cwd, input=given, capture_output=True, encoding="utf-8", timeout=600
    )
    assert done.returncode == 0, f"status {done.returncode}: {done.stdout[-999:]}{done.stderr}"
    return done.stdout


def driver(*words):
    def answers(script, *more):
        lines = run(*words, *more, given="".join(command.line() for command in script))
        return [*map(json.loads, lines.splitlines())]

    return answers


def node_driver(folder):
    return driver("node", shutil.copy(HERE / "driver.mjs", folder))


def c_driver(folder, compiler, *emulator):
    options = ("-static",) * bool(emulator) + (*STRICT, f"-DSTACK_BYTES={STACK_BYTES}", "-I.")
    run(compiler, *options, HERE / "driver.c", "kali.o", "-o", "driver", cwd=folder)
    return driver(*emulator, folder / "driver")


class Script:
    """Commands, each with the answer of Python's `Game`."""

    def __init__(self):
        self.commands, self.expected, self.game = [], [], None

    def add(self, name, text="", seed=-1):
        try:
            answer = self._answer(name, text, None if seed == -1 else seed)
        except InputError as error:
            answer = {"error": _CODES.get(type(error), "bad-argument")}
        return self.expect(Command(name, text, seed), answer)

    def expect(self, command, answer):
        self.commands.append(command)
        self.expected.append(answer)
        return answer

    def check(self, answers):
        for command, expected, answer in zip(self.commands, self.expected, answers, strict=True):
            is_refusal = isinstance(answer, dict) and "error" in answer
            assert ({"error": answer["error"]} if is_refusal else answer) == expected, command

    def _answer(self, name, text, seed):
        game = self.game
        match name:
            case "start":
                self.game = Game(level_from_data(json.loads(text)), seed)
            case "copy":
                self.game = game.copy(seed)
            case "play":
                return _played(game, text)
            case "result":
                return game.result()
            case "look":
                return {"chain": game.chain, "locked": [*game.locked()], "asks": _asks(game)}
            case "actions":
                return game.legal_actions()
            case "destinations":
                return [*game.destinations(text)]
        return "ok"


def _asks(game):
    squares = sorted(square for target in game.targets for square in target.squares())
    return {square_name(row, column): kind for row, column, kind in squares}


def _played(game, action):
    before, step = _asks(game), game.play(action)
    after = _asks(game)
    return {
        "path": [*step.path],
        "cleared": [*step.cleared],
        "removed": [*step.removed],
        "spawned": step.spawned,
        "spawnCleared": [*step.spawn_cleared],
        "finished": [square for square in before if square not in after],
        "points": step.points,
        "link": step.link,
        "scored": {cause.replace("_m", "M"): it for cause, it in step.scored.items()},
    }
