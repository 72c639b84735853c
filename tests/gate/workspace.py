"""Small, quick sources for the gate's tests, which do not depend on the built-in profiles."""

import json
from pathlib import Path

# The move limit decides most games here, so the win rate follows it whatever the weights are.
GAME = {
    "board": {"width": 6, "height": 6, "pieces": 10},
    "targets": {"count": 1, "six_square_share": 0},
    "knots": {"density": 0},
    "spawn": {"rate": 1},
    "max_moves": 30,
}
SHORT = {"max_moves": 4}


def write(name, data):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(json.dumps(data), encoding="utf-8")


def read(name):
    return json.loads(Path(name).read_text(encoding="utf-8"))


def write_profile(path="game.yaml", **changes):
    write(path, GAME | changes)


def write_gate(**keys):
    gate = {"sources": ["game.yaml"], "players": ["greedy"], "tolerance": {"win_rate": 0.1}}
    write("gate.yaml", gate | keys)


def one_move_level(name, seed=0):
    """Won at once by d1-b2."""
    return {
        "name": name,
        "seed": seed,
        "board": ["CH.C..", "H.....", "......", "......", "......", "....SP"],
        "targets": [{"at": "a1", "pattern": ["CH", "HC"]}],
        "rules": {"spawn": {"rate": 0}, "max_moves": 5},
    }


def spoil(level):
    """Without the piece that the target needs, and with no spawns, it cannot be won."""
    level["board"][0] = "CH.S.."


def write_pack(levels, name="pack.jsonl"):
    Path(name).write_text("".join(json.dumps(each) + "\n" for each in levels), encoding="utf-8")


def read_pack(name="pack.jsonl"):
    return [json.loads(line) for line in Path(name).read_text(encoding="utf-8").splitlines()]


def check(kaligen, *flags, status=0):
    return json.loads(kaligen("check", "gate.yaml", "--json", *flags, status=status).stdout)


def record(kaligen, *flags, status=0):
    return check(kaligen, "--update-baseline", *flags, status=status)


def failures(result):
    return [each for each in result["checks"] if each["verdict"] == "fail"]
