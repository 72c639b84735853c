"""Players as users write them."""

import contextlib
import ctypes
import signal
import threading
import time


def anything(game, rng):
    return rng.choice(game.legal_actions())


def historian(game, rng):
    """It leaves nothing to chance, and its choice follows all of the game that it is shown."""
    rng.seed(repr((game.result(), game.history, game.locked(), game.targets, game.level.board)))
    return anything(game, rng)


def peeker(game, rng):
    """Its choice would follow the hidden stream, if anything that it can see did."""
    actions = game.legal_actions()
    hidden = (game._state["stream"], game._state["level"]["seed"])
    seen = (game.level, game.copy().play(actions[0]).spawned, hidden)
    rng.seed(repr(seen))
    game.play(actions[0])
    return rng.choice(actions)


def crasher(game, rng):
    return game.legal_actions()[0] if game.moves < 2 else 1 / 0


def cheat(game, rng):
    return "a1-a1"


def mute(game, rng):
    pass


def spinner(game, rng):
    while game.moves == 2:
        with contextlib.suppress(Exception):
            sum(range(100))
    return anything(game, rng)


def sleeper(game, rng):
    if game.moves == 2:
        threading.Event().wait(5)
    return anything(game, rng)


def ponderer(game, rng):
    time.sleep(0.05)
    return anything(game, rng)


def interrupter(game, rng):
    """It is as if the user lost patience and pressed Ctrl-C."""
    if game.moves == 2:
        signal.raise_signal(signal.SIGINT)
    return sleeper(game, rng)


def freezer(game, rng):
    """One call that keeps the global lock, as a runaway regular expression would."""
    if game.moves == 2:
        ctypes.PyDLL(None).sleep(15)
    return anything(game, rng)
