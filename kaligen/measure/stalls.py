"""Telling a game that ran into a meant move limit from one in which the bot got nowhere."""

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.state import TIMEOUT
from kaligen.players.games import GameRows

IDLE_MOVES = 30
"""A game that times out has *stalled* if it was idle for this many moves."""


def stalled(rows: GameRows) -> NDArray[np.bool_]:
    stalls: NDArray[np.bool_] = (rows["status"] == TIMEOUT) & (rows["idle"] >= IDLE_MOVES)
    return stalls
