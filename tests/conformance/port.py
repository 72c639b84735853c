"""The naive twin as a studio's port would run the kit, with or without a bug."""

from tests.support import ROOT

SOURCE = (ROOT / "tests" / "engine" / "naive.py").read_text(encoding="utf-8")


def engine(old="", new=""):
    assert not old or SOURCE.count(old) == 1, f"naive.py has {SOURCE.count(old)} of: {old}"
    names = {}
    exec(SOURCE.replace(old, new), names)
    return names["NaiveGame"]


def run(game_class, line):
    """The line with the port's own trace and result."""
    game, trace = game_class(line["level"], line["seed"]), []
    for action in line["moves"]:
        if action not in game.legal_actions():
            break
        game.play(action)
        trace.append(game.result())
    return line | {"trace": trace, "result": game.result()}
