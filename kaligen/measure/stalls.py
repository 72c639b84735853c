"""Telling a stall, in which the bot got nowhere, from a game that simply ran out of moves."""

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.state import TIMEOUT
from kaligen.players.games import GameRows

IDLE_MOVES = 30
"""A game that times out has *stalled* if it went this many moves without progress."""


def stalled(rows: GameRows) -> NDArray[np.bool_]:
    stalls: NDArray[np.bool_] = (rows["status"] == TIMEOUT) & (rows["idle"] >= IDLE_MOVES)
    return stalls
